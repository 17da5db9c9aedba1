package io.millrace.internal.operator;

import static java.util.Objects.requireNonNull;

import io.millrace.internal.wire.Stamp;
import io.millrace.joins.internal.Both;
import io.millrace.joins.internal.LayoutCodec;
import io.millrace.joins.internal.Reference;
import io.millrace.state.Codec;
import io.millrace.state.internal.Cell;
import io.millrace.state.internal.Key;
import io.millrace.state.internal.StateMap;
import io.millrace.windowing.Aggregator;
import java.util.Objects;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * The two operators that aggregate a table by another key. Between them a change is a pair: the row
 * to retract, and the row to add. Within one group both travel as one record, so no commit can fall
 * between them.
 */
public final class Regroup {
  private Regroup() {}

  /** By the table's key: remembers each row and its group, and emits changes by group. */
  public static final class Split<K, V, G> extends RowOperator {
    private final StateMap<Reference<V>> rows;

    /** The function gives a row's encoded group, or null if it is in none. */
    public Split(
        OperatorContext context,
        Codec<K> keys,
        Input<V> input,
        BiFunction<K, V, @Nullable Key> groupOf,
        Codec<G> groups,
        Receiver<G, Both<V, V>> out) {
      super(context);
      rows = context.store().map(1, Reference.codec(requireNonNull(input.codec())));
      context.bind(
          input,
          (key, row, stamp) -> {
            Key group = row == null ? null : groupOf.apply(keys.decode(key.bytes()), row);
            Cell<Reference<V>> cell = rows.cell(key);
            Reference<V> before = cell.value();
            rows.set(cell, group == null ? null : new Reference<>(group, row));
            Stamp bare = context.stampAt(stamp.time());
            V retracted = before == null ? null : before.value();
            if (before != null && !Objects.equals(before.key(), group)) {
              G left = groups.decode(requireNonNull(before.key()).bytes());
              out.accept(left, new Both<>(retracted, null), bare);
              retracted = null;
            }
            if (group != null) {
              out.accept(groups.decode(group.bytes()), new Both<>(retracted, row), bare);
            }
          });
    }

    @Override
    StateMap<?> rows() {
      return rows;
    }
  }

  /** By group: applies changes. A group that loses its last row is deleted. */
  public static final class Fold<G, V, A, R> extends RunningTable<G, Fold.Group<A>, R> {
    record Group<A>(long size, A accumulator) {}

    private final Aggregator<? super V, A, R> aggregator;

    public Fold(
        OperatorContext context,
        Codec<G> groups,
        Input<Both<V, V>> changes,
        Aggregator<? super V, A, R> aggregator,
        Receiver<G, R> out) {
      super(context, groups, groupCodec(aggregator.codec()), out);
      this.aggregator = aggregator;
      context.bind(
          changes, (key, change, stamp) -> apply(key, requireNonNull(change), stamp.time()));
    }

    @Override
    public boolean wantsPrefetch() {
      return rows.wantsPrefetch();
    }

    @Override
    public void prefetch(Arrivals arrivals) {
      rows.prefetch(arrivals.keys());
    }

    @Override
    R result(Group<A> group) {
      return aggregator.finish(group.accumulator());
    }

    private void apply(Key key, Both<V, V> change, long time) {
      Cell<Group<A>> cell = rows.cell(key);
      Group<A> group = cell.value();
      V retracted = change.left();
      if (retracted != null) {
        long size = requireNonNull(group, "a row left a group that it was not in").size() - 1;
        group =
            size == 0
                ? null
                : new Group<>(size, aggregator.retract(group.accumulator(), retracted));
      }
      V added = change.right();
      if (added != null) {
        group =
            group == null
                ? new Group<>(1, aggregator.add(null, added))
                : new Group<>(group.size() + 1, aggregator.add(group.accumulator(), added));
      }
      update(cell, group, time);
    }

    public static <A, R> Readout<R> readout(Aggregator<?, A, R> aggregator) {
      return Readout.Rows.of(
          groupCodec(aggregator.codec()),
          group -> aggregator.finish(group.accumulator()),
          aggregator.resultCodec());
    }

    private static <A> Codec<Group<A>> groupCodec(Codec<A> accumulators) {
      return new LayoutCodec<>(
          "a group of " + accumulators.format(),
          false,
          (group, out) ->
              out.writeUnsigned(group.size()).writeRaw(accumulators.encode(group.accumulator())),
          in -> new Group<>(in.readUnsigned(), accumulators.decode(in.readRest())));
    }
  }
}
