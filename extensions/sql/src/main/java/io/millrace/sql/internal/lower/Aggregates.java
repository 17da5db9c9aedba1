package io.millrace.sql.internal.lower;

import static java.util.Objects.requireNonNull;

import io.millrace.Table;
import io.millrace.sql.internal.code.Field;
import io.millrace.sql.internal.plan.Plans;
import io.millrace.sql.internal.plan.Positions;
import io.millrace.sql.internal.plan.WindowScan;
import io.millrace.sql.internal.row.Types;
import io.millrace.windowing.Windows;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.util.ImmutableBitSet;
import org.jspecify.annotations.Nullable;

/**
 * Lowers one {@code GROUP BY} to the cheapest operator that fits: windows, a mergeable running
 * aggregate, or a {@link Grouping}. Keys and calls are laid out in the order of their meanings, so
 * that reordering a select list leaves the state as it is.
 */
final class Aggregates {

  private final Lowering lowering;
  private final Query query;
  private final Aggregate node;
  private final boolean early;

  // In terms of the columns of the first node below that is no filter or projection.
  private RelNode source;
  private final List<RexNode> columns;
  private final List<RexNode> conditions = new ArrayList<>();

  private final List<RexNode> keys = new ArrayList<>();
  private final List<AggregateCalls.Plain> calls = new ArrayList<>();

  /** If it is early, windows show their rows before they are final. */
  Aggregates(Lowering lowering, Aggregate node, boolean early) {
    this.lowering = lowering;
    this.query = lowering.query;
    this.node = node;
    this.early = early;
    this.source = node.getInput();
    this.columns = new ArrayList<>(Types.REX.identityProjects(source.getRowType()));
  }

  Relation lower() {
    if (node.getGroupType() != Aggregate.Group.SIMPLE) {
      throw Positions.refuse(
          node, "These grouping sets are not supported. Write them with UNION ALL");
    }
    WindowScan scan = descendToWindows();
    List<RexNode> groups = node.getGroupSet().asList().stream().map(columns::get).toList();
    List<AggregateCalls.Plain> given =
        node.getAggCallList().stream()
            .map(call -> AggregateCalls.plain(node, call, columns))
            .toList();
    int width = scan == null ? Integer.MAX_VALUE : scan.getInput().getRowType().getFieldCount();
    groups.stream()
        .distinct()
        .filter(key -> !(key instanceof RexInputRef ref && ref.getIndex() >= width))
        .forEach(keys::add);
    calls.addAll(given);
    ImmutableBitSet used =
        Plans.refs(
            Stream.of(keys.stream(), conditions.stream(), arguments(given))
                .flatMap(each -> each)
                .toList());

    Relation input = scan == null ? lowering.lower(source, used) : null;
    RowFeed results = null;
    if (scan != null
        && used.length() <= width
        && groups.stream().anyMatch(key -> !keys.contains(key))) {
      input = lowering.lower(scan.getInput(), used.set(scan.time()));
      results = overWindows(scan, input);
    }
    if (results == null) {
      keys.clear();
      groups.stream().distinct().forEach(keys::add);
      input =
          scan == null
              ? requireNonNull(input)
              : overRowsOfWindows(scan, input, used.union(Plans.refs(groups)));
      results = overRows(input.filter(conditions));
    }

    List<RexNode> output = new ArrayList<>();
    for (RexNode key : groups) {
      output.add(
          Relation.ref(
              results,
              keys.contains(key)
                  ? keys.indexOf(key)
                  : keys.size() + calls.size() + ((RexInputRef) key).getIndex() - width));
    }
    for (int i = 0; i < given.size(); i++) {
      RexNode result =
          given
              .get(i)
              .finish()
              .apply(Relation.ref(results, keys.size() + calls.indexOf(given.get(i))));
      output.add(Lowering.cast(result, node.getAggCallList().get(i).getType()));
    }
    return new Relation(query, results, live(results, scan), output);
  }

  private Relation overRowsOfWindows(
      WindowScan scan, @Nullable Relation lowered, ImmutableBitSet used) {
    return lowered == null
        ? lowering.lower(scan, used)
        : new Expansions(lowering).windows(scan, used, lowered);
  }

  /** A session whose rows all fail the filter has no result. */
  private List<RexNode> live(RowFeed results, @Nullable WindowScan scan) {
    if (scan == null || scan.windows() instanceof Windows.Fixed || conditions.isEmpty()) {
      return List.of();
    }
    return List.of(Relation.ref(results, results.fields().size() - 1));
  }

  /** Looks through filters and projections, if there are windows below them. */
  private @Nullable WindowScan descendToWindows() {
    RelNode below = source;
    while (below instanceof Filter
        || (below instanceof Project project && !project.containsOver())) {
      below = below.getInput(0);
    }
    if (!(below instanceof WindowScan scan)) {
      return null;
    }
    for (; !source.equals(scan); source = source.getInput(0)) {
      if (source instanceof Project project) {
        columns.replaceAll(column -> Plans.substitute(column, project.getProjects()::get));
        conditions.replaceAll(condition -> Plans.substitute(condition, project.getProjects()::get));
      } else {
        conditions.add(0, ((Filter) source).getCondition());
      }
    }
    return scan;
  }

  /** A row updates one pane or session. Null if the engine's windows cannot do it. */
  private @Nullable RowFeed overWindows(WindowScan scan, Relation input) {
    RexNode time = input.column(scan.time());
    Field.Lead lead = input.lead(time);
    boolean sessions = !(scan.windows() instanceof Windows.Fixed);
    boolean canShift = sessions || scan.windows() instanceof Windows.Hopping;
    if (lead == null || !input.feed().appends() || (!canShift && lead.least() != 0)) {
      return null;
    }
    if (sessions
        && !Set.copyOf(keys)
            .equals(
                scan.sessionKeys().stream()
                    .map(i -> RexInputRef.of(i, scan.getRowType()))
                    .collect(Collectors.toSet()))) {
      return null;
    }
    // Rows that fail the filter still hold their session together.
    RexNode live =
        sessions && !conditions.isEmpty()
            ? RexUtil.composeConjunction(Types.REX, conditions)
            : null;
    Prepared prepared =
        prepare(
            live == null ? OldClocks.guarded(input.filter(conditions), scan) : input,
            live,
            lead.isExact() ? null : time,
            true);
    RowFeed rows =
        lead.isExact()
            ? prepared.rows()
            : prepared.rows().timedBy(prepared.rows().fields().size() - 1);
    List<Field> bounds = Expansions.windowFields(scan, input.meaning(time));
    return new WindowedGroups(query, node, early)
        .aggregate(
            rows.keyBy(RowFeed.first(keys.size())),
            prepared.folds(input.meaning(time)),
            prepared.results(),
            scan.windows(),
            lead.least(),
            bounds);
  }

  private RowFeed overRows(Relation input) {
    boolean closes =
        input.feed().appends()
            && keys.stream().map(input::lead).anyMatch(lead -> lead != null && lead.ofWindow());
    Prepared prepared =
        prepare(input, keys.isEmpty() ? Types.REX.makeLiteral(true) : null, null, closes);
    RowFeed rows = prepared.rows();
    List<Integer> key = RowFeed.first(keys.size());
    if (closes) {
      int closing = rows.closingField(key).orElseThrow();
      return new WindowedGroups(query, node, early)
          .byClosingKey(rows.timedBy(closing).keyBy(key), prepared.folds(""), prepared.results());
    }
    if (keys.isEmpty()) {
      // A row of nulls, so that the one group exists before any input.
      RowFeed seed =
          query.constant(
              "seed", List.<Object[]>of(new Object[rows.fields().size()]), rows.fields());
      rows =
          rows.with(
                  rows.appends()
                      ? rows.stream().merge(seed.stream())
                      : rows.changes().merge(seed.changes()),
                  rows.fields())
              .keyed(null);
    }
    rows = rows.keyBy(key);
    Folds folds = prepared.folds("");
    String why =
        Positions.place(
            node,
            "The rows of this aggregate are never final. For final rows, group by a window over a column with a watermark");
    RowFeed results;
    if (rows.appends()
        && !calls.isEmpty()
        && calls.stream().noneMatch(AggregateCalls.Plain::distinct)) {
      Table<Object, Totals> table =
          rows.rows().aggregate(query.name("aggregate"), folds.aggregator());
      results =
          RowFeed.ofTable(
              RowFeed.Form.REPLACE,
              table,
              WindowedGroups.readers(
                  RowFeed.untimed(prepared.results()), folds, value -> (Totals) value),
              why);
    } else {
      List<Field> fields = prepared.results();
      Grouping grouping = new Grouping(folds, keys.size(), !rows.appends(), fields);
      var changes =
          rows.changes()
              .process(query.name("aggregate"), Codecs.results(fields), grouping, grouping.states())
              .results();
      results =
          RowFeed.of(
              changes,
              IntStream.range(0, fields.size())
                  .mapToObj(
                      i ->
                          i < keys.size()
                              ? fields.get(i)
                              : fields
                                  .get(i)
                                  .withReader(
                                      (k, row, about) -> Folds.defined(((Object[]) row)[i])))
                  .toList(),
              rows.appends() && calls.isEmpty() ? "" : why);
    }
    return results.keyed(rows.keying()).identified(new RowFeed.Identity(key, true));
  }

  /** Rows of the keys, the arguments, and perhaps a mark of being live and a time. */
  private record Prepared(
      RowFeed rows, List<Folds.Call> calls, int live, boolean holdsSets, List<Field> results) {
    Folds folds(String time) {
      String meaning =
          results.stream()
              .map(field -> field.meaning() + " " + Types.name(field.type()))
              .collect(Collectors.joining(", ", "(", ")"));
      return new Folds(
          calls,
          live,
          holdsSets,
          meaning + rows.selection() + (time.isEmpty() ? "" : " by " + time));
    }
  }

  private Prepared prepare(
      Relation input, @Nullable RexNode live, @Nullable RexNode time, boolean holdsSets) {
    Function<AggregateCalls.Plain, String> meaning =
        call ->
            Codecs.shorten(
                "%s(%s%s)%s"
                    .formatted(
                        call.kind(),
                        call.distinct() ? "DISTINCT " : "",
                        call.argument() == null ? "*" : input.meaning(call.argument()),
                        call.settings()));
    keys.sort(Comparator.comparing(input::meaning));
    calls.sort(Comparator.comparing(meaning));
    List<RexNode> fields = new ArrayList<>(keys);
    List<Folds.Call> folded = new ArrayList<>();
    for (AggregateCalls.Plain call : calls) {
      RexNode argument =
          call.argument() == null || live == null || live.isAlwaysTrue()
              ? call.argument()
              : AggregateCalls.onlyIf(live, call.argument());
      if (argument != null && !fields.contains(argument)) {
        fields.add(argument);
      }
      folded.add(
          new Folds.Call(
              call.kind(),
              fields.indexOf(argument),
              call.distinct(),
              argument == null ? call.type() : argument.getType(),
              call.type(),
              call.gathered()));
    }
    int liveField = live == null ? -1 : fields.size();
    if (live != null) {
      fields.add(AggregateCalls.onlyIf(live, Types.REX.makeLiteral(true)));
    }
    if (time != null) {
      fields.add(time);
    }
    RowFeed rows = input.project(fields).select();
    List<Field> results = new ArrayList<>(rows.fields().subList(0, keys.size()));
    calls.forEach(call -> results.add(new Field(call.type(), meaning.apply(call), null, null)));
    return new Prepared(rows, folded, liveField, holdsSets, results);
  }

  private static Stream<RexNode> arguments(List<AggregateCalls.Plain> calls) {
    return calls.stream().map(AggregateCalls.Plain::argument).filter(Objects::nonNull);
  }
}
