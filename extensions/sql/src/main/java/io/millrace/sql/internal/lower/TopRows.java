package io.millrace.sql.internal.lower;

import static java.util.Objects.requireNonNull;

import io.millrace.process.Change;
import io.millrace.process.KeyValue;
import io.millrace.process.KeyedState;
import io.millrace.process.MapState;
import io.millrace.process.ProcessContext;
import io.millrace.process.Processor;
import io.millrace.process.ValueState;
import io.millrace.sql.internal.row.Packed;
import io.millrace.sql.internal.row.PackedRows;
import io.millrace.sql.internal.row.ValueFormat;
import io.millrace.state.Codec;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.util.Util;
import org.jspecify.annotations.Nullable;

/**
 * Keeps each key's first rows in an order. They lie in one value. The others are forgotten, or if
 * rows may be retracted, wait in sorted map state. So a row costs in proportion to the limit.
 */
final class TopRows implements Processor<Object, Change<Object[]>, Change<Object[]>> {
  private record Counted(Object[] row, long count) {}

  private final Order order;
  private final SqlKind ranking;
  private final int limit;
  private final boolean numbered;
  private final ValueFormat format;
  private final KeyedState<ValueState<PackedRows>> top;
  private final @Nullable KeyedState<MapState<byte[], Counted>> others;

  /** If it is numbered, a result is followed by its rank. */
  TopRows(
      RowFeed input, String meaning, Order order, SqlKind ranking, int limit, boolean numbered) {
    this.order = order;
    this.ranking = ranking;
    this.limit = limit;
    this.numbered = numbered;
    this.format = ValueFormat.ofRow(input.types());
    this.top =
        KeyedState.value(
            "top", PackedRows.codec("SQL " + meaning + " of " + Codecs.describe(input), format));
    Codec<Counted> counted =
        Packed.immutable(
            "SQL counted rows",
            (out, entry) -> {
              format.writeColumns(out, entry.row());
              out.putLong(entry.count());
            },
            in -> new Counted(format.readColumns(in), in.getLong()));
    this.others = input.appends() ? null : KeyedState.map("others", Codec.bytes(), counted);
  }

  KeyedState<?>[] states() {
    return others == null ? new KeyedState<?>[] {top} : new KeyedState<?>[] {top, others};
  }

  @Override
  public void onRecord(
      Object key, Change<Object[]> change, ProcessContext<Change<Object[]>> context) {
    ValueState<PackedRows> state = context.state(top);
    List<Object[]> before = state.get().map(PackedRows::rows).orElse(List.of());
    MapState<byte[], Counted> waiting = others == null ? null : context.state(others);
    List<Object[]> after = change.after() == null ? before : add(before, change.after(), waiting);
    after =
        change.before() == null ? after : remove(after, change.before(), requireNonNull(waiting));
    if (after.equals(before)) {
      return;
    }
    if (after.isEmpty()) {
      state.clear();
    } else {
      state.set(new PackedRows(format, after));
    }
    context.defer(later -> emitChangesSince(before, later));
  }

  private void emitChangesSince(List<Object[]> before, ProcessContext<Change<Object[]>> context) {
    Optional<PackedRows> kept = context.state(top).get();
    List<Object[]> after = kept.map(PackedRows::rows).orElse(List.of());
    kept.ifPresent(PackedRows::pack);
    if (numbered) {
      emitByPlace(before, after, context);
    } else {
      emitDifference(before, after, context);
    }
  }

  /** Each row followed by its rank. */
  List<Object[]> withRanks(List<Object[]> rows) {
    List<Object[]> ranked = new ArrayList<>(rows.size());
    long rank = 0;
    for (int i = 0; i < rows.size(); i++) {
      rank = nextRank(rows, i, rank);
      ranked.add(Pairing.concat(rows.get(i), new Object[] {rank}));
    }
    return ranked;
  }

  /** The list is not changed. Rows that no longer rank go to the others, if those are kept. */
  List<Object[]> add(
      List<Object[]> rows, Object[] row, @Nullable MapState<byte[], Counted> waiting) {
    if (ranking == SqlKind.ROW_NUMBER
        && rows.size() == limit
        && order.compare(row, rows.get(limit - 1)) >= 0) {
      count(waiting, row, 1);
      return rows;
    }
    int found = Collections.binarySearch(rows, row, order);
    List<Object[]> more = new ArrayList<>(rows.size() + 1);
    more.addAll(rows);
    more.add(found < 0 ? ~found : found, row);
    for (int kept = ranked(more); more.size() > kept; ) {
      count(waiting, more.remove(more.size() - 1), 1);
    }
    return more;
  }

  private List<Object[]> remove(
      List<Object[]> rows, Object[] row, MapState<byte[], Counted> waiting) {
    int found = Collections.binarySearch(rows, row, order);
    if (found < 0) {
      count(waiting, row, -1);
      return rows;
    }
    List<Object[]> rest = new ArrayList<>(rows);
    rest.remove(found);
    while (ranking != SqlKind.ROW_NUMBER || rest.size() < limit) {
      Iterator<KeyValue<byte[], Counted>> next = waiting.iterator();
      if (!next.hasNext()) {
        break;
      }
      rest.add(next.next().value().row());
      if (ranked(rest) < rest.size()) {
        rest.remove(rest.size() - 1);
        break;
      }
      count(waiting, Util.last(rest), -1);
    }
    return rest;
  }

  private void count(@Nullable MapState<byte[], Counted> waiting, Object[] row, int by) {
    if (waiting != null) {
      byte[] place = order.bytesOf(row);
      long count = waiting.get(place).map(Counted::count).orElse(0L) + by;
      if (count > 0) {
        waiting.put(place, new Counted(row, count));
      } else {
        waiting.remove(place);
      }
    }
  }

  /** How many of the rows rank within the limit. */
  private int ranked(List<Object[]> rows) {
    long rank = 0;
    for (int i = 0; i < rows.size(); i++) {
      rank = nextRank(rows, i, rank);
      if (rank > limit) {
        return i;
      }
    }
    return rows.size();
  }

  private long nextRank(List<Object[]> rows, int index, long previous) {
    if (ranking != SqlKind.ROW_NUMBER
        && index > 0
        && order.compareFields(rows.get(index - 1), rows.get(index)) == 0) {
      return previous;
    }
    return ranking == SqlKind.DENSE_RANK ? previous + 1 : index + 1;
  }

  private void emitByPlace(
      List<Object[]> before, List<Object[]> after, ProcessContext<Change<Object[]>> context) {
    long oldRank = 0;
    long newRank = 0;
    for (int i = 0; i < Math.max(before.size(), after.size()); i++) {
      Object[] gone = i < before.size() ? before.get(i) : null;
      Object[] come = i < after.size() ? after.get(i) : null;
      oldRank = gone == null ? 0 : nextRank(before, i, oldRank);
      newRank = come == null ? 0 : nextRank(after, i, newRank);
      if (gone == null
          || come == null
          || oldRank != newRank
          || (gone != come && order.compare(gone, come) != 0)) {
        context.emit(
            new Change<>(
                gone == null ? null : Pairing.concat(gone, new Object[] {oldRank}),
                come == null ? null : Pairing.concat(come, new Object[] {newRank})));
      }
    }
  }

  private void emitDifference(
      List<Object[]> before, List<Object[]> after, ProcessContext<Change<Object[]>> context) {
    List<Object[]> gone = new ArrayList<>();
    List<Object[]> come = new ArrayList<>();
    for (int i = 0, j = 0; i < before.size() || j < after.size(); ) {
      int side =
          i == before.size()
              ? 1
              : j == after.size() ? -1 : order.compare(before.get(i), after.get(j));
      if (side < 0) {
        gone.add(before.get(i));
      } else if (side > 0) {
        come.add(after.get(j));
      }
      i += side <= 0 ? 1 : 0;
      j += side >= 0 ? 1 : 0;
    }
    Expansions.paired(gone, come).forEach(context::emit);
  }
}
