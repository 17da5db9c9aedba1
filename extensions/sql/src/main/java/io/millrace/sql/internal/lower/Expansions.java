package io.millrace.sql.internal.lower;

import io.millrace.EventStream;
import io.millrace.process.Change;
import io.millrace.sql.internal.code.Field;
import io.millrace.sql.internal.plan.Plans;
import io.millrace.sql.internal.plan.Positions;
import io.millrace.sql.internal.plan.Unnest;
import io.millrace.sql.internal.plan.WindowScan;
import io.millrace.sql.internal.row.Types;
import io.millrace.windowing.Windows;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.calcite.rel.SingleRel;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.calcite.util.Util;
import org.jspecify.annotations.Nullable;

/**
 * Lowers the nodes that make several rows of one: windows that no aggregate takes in, and {@code
 * UNNEST}.
 */
record Expansions(Lowering lowering) {
  private static final long MAX_CLOCK_CHANGE_MILLIS = Duration.ofHours(2).toMillis();

  Relation windows(WindowScan scan, ImmutableBitSet needed) {
    ImmutableBitSet passed =
        needed.intersect(ImmutableBitSet.range(scan.getInput().getRowType().getFieldCount()));
    return windows(scan, needed, lowering.lower(scan.getInput(), passed.set(scan.time())));
  }

  Relation windows(WindowScan scan, ImmutableBitSet needed, Relation rows) {
    if (!(scan.windows() instanceof Windows.Fixed windows)) {
      throw Positions.refuse(
          scan,
          "Sessions can only be aggregated, over a column with a watermark. Group them by window_start, window_end and their PARTITION BY columns, and filter on the window's columns in HAVING");
    }
    int width = scan.getInput().getRowType().getFieldCount();
    List<Integer> kept = needed.intersect(ImmutableBitSet.range(width)).set(scan.time()).asList();
    RowFeed input = OldClocks.guarded(rows, scan).pick(kept).select();
    int time = kept.indexOf(scan.time());
    Field timeField = input.fields().get(time);
    Field.Lead lead =
        timeField.time() == null
            ? null
            : new Field.Lead(timeField.time().least(), timeField.time().most(), true);
    long longest = longestMillis(windows);
    List<Field> bounds = windowFields(scan, timeField.meaning());
    List<Field> added =
        lead == null
            ? bounds
            : List.of(
                bounds.get(0).withTime(lead.plus(1 - longest, 0)),
                bounds.get(1).withTime(lead.plus(1, longest)),
                bounds.get(2).withTime(lead.plus(0, longest - 1)));
    return expand(
        scan,
        input,
        kept,
        added,
        row -> {
          List<Object[]> all = new ArrayList<>();
          if (row[time] instanceof Long millis) {
            for (long window = windows.firstWindow(millis);
                window <= windows.lastWindow(millis);
                window++) {
              all.add(
                  new Object[] {
                    windows.startMillis(window),
                    windows.endMillis(window),
                    windows.endMillis(window) - 1
                  });
            }
          }
          return all;
        });
  }

  Relation unnest(Unnest unnest, ImmutableBitSet needed) {
    int width = unnest.getInput().getRowType().getFieldCount();
    ImmutableBitSet passed = needed.intersect(ImmutableBitSet.range(width));
    Relation rows =
        lowering.lower(unnest.getInput(), passed.union(Plans.refs(List.of(unnest.items()))));
    RowFeed input =
        rows.project(
                Stream.concat(passed.asList().stream().map(rows::column), Stream.of(unnest.items()))
                    .toList())
            .select();
    int list = passed.cardinality();
    List<Field> added =
        Util.skip(unnest.getRowType().getFieldList(), width).stream()
            .map(
                field ->
                    new Field(
                        Types.nullable(field.getType()),
                        "part "
                            + (field.getIndex() - width)
                            + " of "
                            + input.fields().get(list).meaning(),
                        null,
                        null))
            .toList();
    RelDataType itemType = unnest.items().getType().getComponentType();
    boolean ofRows = itemType != null && itemType.isStruct();
    boolean numbered = unnest.isNumbered();
    boolean keepsEmpty = unnest.keepsEmpty();
    return expand(
        unnest,
        input,
        Stream.concat(passed.asList().stream(), Stream.of(-1)).toList(),
        added,
        row -> {
          List<Object[]> all = new ArrayList<>();
          for (Object item : itemsOf(row[list])) {
            Object[] parts =
                item instanceof Map.Entry<?, ?> entry
                    ? new Object[] {entry.getKey(), entry.getValue()}
                    : ofRows && item != null ? (Object[]) item : new Object[] {item};
            Object[] columns = Arrays.copyOf(parts, added.size());
            if (numbered) {
              columns[columns.length - 1] = all.size() + 1;
            }
            all.add(columns);
          }
          return all.isEmpty() && keepsEmpty ? List.<Object[]>of(new Object[added.size()]) : all;
        });
  }

  /** The start, the end and the last millisecond. */
  static List<Field> windowFields(WindowScan scan, String time) {
    RelDataType type = Util.last(scan.getRowType().getFieldList()).getType();
    return Stream.of("start", "end", "time")
        .map(
            part ->
                new Field(
                    type, "window_%s(%s, %s)".formatted(part, time, scan.windows()), null, null))
        .toList();
  }

  static long longestMillis(Windows.Fixed windows) {
    if (windows instanceof Windows.Calendar calendar) {
      return MAX_CLOCK_CHANGE_MILLIS
          + (calendar.unit() == ChronoUnit.MONTHS
                  ? Duration.ofDays(31)
                  : calendar.unit().getDuration())
              .toMillis();
    }
    return windows instanceof Windows.Zoned zoned
        ? MAX_CLOCK_CHANGE_MILLIS + zoned.local().sizeMillis()
        : ((Windows.Hopping) windows).sizeMillis();
  }

  private Relation expand(
      SingleRel node,
      RowFeed input,
      List<Integer> kept,
      List<Field> added,
      Function<Object[], List<Object[]>> more) {
    List<Field> fields = Stream.concat(input.fields().stream(), added.stream()).toList();
    Function<Object @Nullable [], List<Object[]>> rows =
        row ->
            row == null
                ? List.of()
                : Util.transform(more.apply(row), columns -> Pairing.concat(row, columns));
    EventStream<Object, ?> stream =
        input.appends()
            ? input.rows().flatMapValues(rows)
            : input
                .changes()
                .flatMapValues(
                    change -> paired(rows.apply(change.before()), rows.apply(change.after())));
    int width = node.getInput().getRowType().getFieldCount();
    List<Integer> columns =
        Stream.concat(kept.stream(), IntStream.range(width, width + added.size()).boxed()).toList();
    // How many rows each one makes decides what later state holds, even if it stores none of them.
    String selection =
        input.appends()
            ? input.selection()
            : Codecs.shorten(
                input.selection()
                    + " for each "
                    + added.get(0).meaning()
                    + (node instanceof Unnest unnest && unnest.keepsEmpty() ? " or none" : ""));
    return Relation.spread(
        lowering.query,
        input.with(stream, fields).identified(null).selected(selection),
        columns,
        node.getRowType());
  }

  /** In pairs, so that a row that stays in its window changes there in one step. */
  static List<Change<Object[]>> paired(List<Object[]> before, List<Object[]> after) {
    int count = Math.max(before.size(), after.size());
    List<Change<Object[]>> changes = new ArrayList<>(count);
    for (int i = 0; i < count; i++) {
      changes.add(
          new Change<>(
              i < before.size() ? before.get(i) : null, i < after.size() ? after.get(i) : null));
    }
    return changes;
  }

  private static Collection<?> itemsOf(@Nullable Object value) {
    if (value instanceof Map<?, ?> map) {
      return map.entrySet();
    }
    return value == null ? List.of() : (List<?>) value;
  }
}
