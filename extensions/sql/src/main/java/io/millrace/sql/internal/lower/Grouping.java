package io.millrace.sql.internal.lower;

import static java.util.Objects.requireNonNull;

import io.millrace.process.Change;
import io.millrace.process.KeyValue;
import io.millrace.process.KeyedState;
import io.millrace.process.MapState;
import io.millrace.process.ProcessContext;
import io.millrace.process.Processor;
import io.millrace.process.ValueState;
import io.millrace.sql.internal.code.Field;
import io.millrace.sql.internal.row.KeyCodec;
import io.millrace.sql.internal.row.Packed;
import io.millrace.sql.internal.row.Packer;
import io.millrace.sql.internal.row.ValueFormat;
import io.millrace.state.Codec;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * {@code GROUP BY} over rows that may be retracted, or with {@code DISTINCT}. Values that must be
 * remembered lie in sorted map state, so a row costs the same however large its group is.
 */
final class Grouping implements Processor<Object, Change<Object[]>, Change<Object[]>> {
  private record Counted(Object value, long count) {}

  private final Folds folds;
  private final int keys;
  private final boolean onlyAdds;
  private final KeyedState<ValueState<Totals>> totals;
  private final List<@Nullable KeyedState<MapState<byte[], Counted>>> values = new ArrayList<>();
  private final ValueFormat[] formats;
  private final ValueFormat results;

  /** A row starts with its keys. A result is those, and one column for each call. */
  Grouping(Folds folds, int keys, boolean retracts, List<Field> results) {
    this.folds = folds;
    this.keys = keys;
    this.onlyAdds = !retracts && folds.calls.isEmpty();
    this.totals = KeyedState.value("totals", folds.codec);
    this.results = ValueFormat.ofRow(results.stream().map(Field::type).toList());
    this.formats =
        folds.calls.stream()
            .map(call -> ValueFormat.of(call.argumentType()))
            .toArray(ValueFormat[]::new);
    for (int i = 0; i < formats.length; i++) {
      ValueFormat format = formats[i];
      Codec<Counted> codec =
          Packed.immutable(
              "SQL counted values",
              (out, entry) -> format.write(out.putLong(entry.count()), entry.value()),
              in -> {
                long count = in.getLong();
                return new Counted(requireNonNull(format.read(in)), count);
              });
      boolean remembers =
          folds.calls.get(i).distinct() || (retracts && folds.folds[i] instanceof Fold.Extreme);
      values.add(remembers ? KeyedState.map("values-" + i, Codec.bytes(), codec) : null);
    }
  }

  KeyedState<?>[] states() {
    return Stream.concat(Stream.of(totals), values.stream().filter(Objects::nonNull))
        .toArray(KeyedState<?>[]::new);
  }

  @Override
  public void onRecord(
      Object key, Change<Object[]> change, ProcessContext<Change<Object[]>> context) {
    ValueState<Totals> state = context.state(totals);
    Totals group = state.get().orElse(null);
    Object[] before = group == null ? null : result(key, group);
    group = group == null ? folds.create() : group;
    boolean hadRows = group.rows() > 0;
    apply(group, change.after(), 1, context);
    apply(group, hadRows ? change.before() : null, -1, context);
    // Without keys there is one group, which has a row even if it is empty.
    if (group.rows() > 0 || keys == 0) {
      state.set(group);
    } else {
      state.clear();
    }
    if (!onlyAdds) {
      context.defer(later -> emitChangeSince(before, key, later));
    } else if (before == null) {
      // A final row has its first record's time and origin, whatever else is in the commit.
      context.emit(new Change<>(null, result(key, group)));
    }
  }

  private void emitChangeSince(
      Object @Nullable [] before, Object key, ProcessContext<Change<Object[]>> context) {
    Object[] after = context.state(totals).get().map(group -> result(key, group)).orElse(null);
    if (isUndefined(before) || isUndefined(after) || results.compare(before, after) != 0) {
      context.emit(new Change<>(before, after));
    }
  }

  private void apply(Totals group, Object @Nullable [] row, int sign, ProcessContext<?> context) {
    if (row == null || !folds.counts(row)) {
      return;
    }
    group.numbers[0] += sign;
    for (int call = 0; call < formats.length; call++) {
      Object value = folds.arguments[call] < 0 ? null : row[folds.arguments[call]];
      KeyedState<MapState<byte[], Counted>> remembered = values.get(call);
      if (value != null && remembered == null) {
        folds.folds[call].add(group, value, sign);
      } else if (value != null) {
        remember(group, call, value, sign, context.state(requireNonNull(remembered)));
      }
    }
  }

  /** The fold hears only of a value's first coming and its last going. */
  private void remember(
      Totals group, int call, Object value, int sign, MapState<byte[], Counted> seen) {
    Fold fold = folds.folds[call];
    Packer order = new Packer();
    formats[call].write(order, value);
    if (fold instanceof Fold.Extreme extreme && extreme.greatest) {
      order.invertFrom(0);
    }
    byte[] place = order.toArray();
    long before = seen.get(place).map(Counted::count).orElse(0L);
    if (before + sign > 0) {
      seen.put(place, new Counted(value, before + sign));
      if (before == 0) {
        fold.add(group, value, 1);
      }
    } else if (before > 0) {
      seen.remove(place);
      fold.add(group, value, -1);
      if (fold instanceof Fold.Extreme extreme
          && extreme.format.compare(value, group.objects[extreme.slot]) == 0) {
        Iterator<KeyValue<byte[], Counted>> rest = seen.iterator();
        group.objects[extreme.slot] = rest.hasNext() ? rest.next().value().value() : null;
      }
    }
  }

  private Object[] result(Object key, Totals group) {
    Object[] row = new Object[keys + formats.length];
    for (int i = 0; i < row.length; i++) {
      row[i] = i < keys ? KeyCodec.column(key, i, keys) : folds.result(group, i - keys);
    }
    return row;
  }

  private static boolean isUndefined(Object @Nullable [] row) {
    for (int i = 0; row != null && i < row.length; i++) {
      if (row[i] instanceof Fold.Undefined) {
        return true;
      }
    }
    return false;
  }
}
