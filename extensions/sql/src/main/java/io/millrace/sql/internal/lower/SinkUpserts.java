package io.millrace.sql.internal.lower;

import static java.util.Objects.requireNonNull;

import io.millrace.EventStream;
import io.millrace.process.Change;
import io.millrace.process.KeyValue;
import io.millrace.process.KeyedState;
import io.millrace.process.MapState;
import io.millrace.process.Processor;
import io.millrace.process.ValueState;
import io.millrace.sql.internal.row.Packed;
import io.millrace.sql.internal.row.Types;
import io.millrace.sql.internal.row.ValueFormat;
import io.millrace.state.Codec;
import io.millrace.windowing.Aggregator;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** Makes changes fit for a sink that holds one row for each key. */
final class SinkUpserts {
  private SinkUpserts() {}

  /**
   * For keys whose changes come from several tasks, so that a new row may arrive before the old
   * one's retraction. A row that is shown stays until it is retracted, and the others wait.
   */
  static EventStream<Object, Change<Object[]>> oneForEachKey(RowFeed keyed, String name) {
    ValueFormat format = ValueFormat.ofRow(keyed.types());
    KeyedState<ValueState<Object[]>> shown = KeyedState.value("shown", Codecs.rows(keyed));
    KeyedState<MapState<Object[], Long>> waiting =
        KeyedState.map(
            "waiting",
            Codecs.rows(keyed),
            Codecs.counts("by " + requireNonNull(keyed.keying()).fields()));
    Processor<Object, Change<Object[]>, Change<Object[]>> processor =
        (key, change, context) -> {
          Object[] before = context.state(shown).get().orElse(null);
          MapState<Object[], Long> others = context.state(waiting);
          if (before != null && format.compare(before, change.before()) != 0) {
            count(others, change.after(), 1);
            count(others, change.before(), -1);
            return;
          }
          Object[] after = change.after();
          Iterator<KeyValue<Object[], Long>> next =
              after == null ? others.iterator() : Collections.emptyIterator();
          if (next.hasNext()) {
            after = next.next().key();
            count(others, after, -1);
          }
          if (after == null) {
            context.state(shown).clear();
          } else {
            context.state(shown).set(after);
          }
          if (format.compare(before, after) != 0) {
            context.emit(new Change<>(before, after));
          }
        };
    return keyed
        .changes()
        .process(name, Codecs.changes(keyed), processor, shown, waiting)
        .results();
  }

  /** For rows without a key. Each is followed by which copy of that row it is, from 1. */
  static EventStream<Object, Change<Object[]>> numbered(RowFeed rows, String name) {
    KeyedState<ValueState<Long>> copies =
        KeyedState.value("copies", Codecs.counts("of " + Codecs.describe(rows)));
    Processor<Object, Change<Object[]>, Change<Object[]>> processor =
        (key, change, context) -> {
          ValueState<Long> state = context.state(copies);
          long count = state.get().orElse(0L);
          if (change.before() == null) {
            state.set(count + 1);
            context.emit(
                new Change<>(
                    null,
                    Pairing.concat(requireNonNull(change.after()), new Object[] {count + 1})));
          } else if (change.after() == null && count > 0) {
            if (count == 1) {
              state.clear();
            } else {
              state.set(count - 1);
            }
            context.emit(new Change<>(Pairing.concat(change.before(), new Object[] {count}), null));
          }
        };
    return rows.keyBy(RowFeed.first(rows.fields().size()))
        .changes()
        .process(name, Codecs.changes(rows), processor, copies)
        .results();
  }

  /**
   * For rows that end in their position. At each commit with a change it gives them all, in order,
   * and deletes the positions that have been vacated.
   */
  static EventStream<Object, Change<Object[]>> allInOrder(RowFeed rows, String name) {
    int position = rows.fields().size() - 1;
    ValueFormat format = ValueFormat.ofRow(rows.types());
    Codec<NavigableMap<Long, Change<Object[]>>> codec =
        new Packed<>(
            "SQL positions " + rows.types().stream().map(Types::name).toList(),
            (out, all) -> {
              out.putLong(all.size());
              all.forEach((place, change) -> Codecs.write(out.putLong(place), format, change));
            },
            in -> {
              NavigableMap<Long, Change<Object[]>> all = new TreeMap<>();
              LongStream.range(0, in.getLong())
                  .forEach(unused -> all.put(in.getLong(), Codecs.read(in, format)));
              return all;
            },
            TreeMap::new);
    Aggregator<
            Change<Object[]>,
            NavigableMap<Long, Change<Object[]>>,
            NavigableMap<Long, Change<Object[]>>>
        latest =
            Aggregator.of(
                codec,
                TreeMap::new,
                (all, change) -> {
                  Object[] row =
                      change.after() == null ? requireNonNull(change.before()) : change.after();
                  all.put(
                      (Long) row[position],
                      change.after() == null ? change : new Change<>(null, row));
                  return all;
                });
    return rows.keyBy(List.of())
        .changes()
        .aggregate(name, latest)
        .toStream()
        .flatMapValues(NavigableMap::values);
  }

  private static void count(MapState<Object[], Long> rows, Object @Nullable [] row, int by) {
    if (row != null) {
      long count = rows.get(row).orElse(0L) + by;
      if (count > 0) {
        rows.put(row, count);
      } else {
        rows.remove(row);
      }
    }
  }
}
