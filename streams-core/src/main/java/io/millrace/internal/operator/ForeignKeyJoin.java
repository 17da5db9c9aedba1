package io.millrace.internal.operator;

import static java.util.Objects.requireNonNull;

import io.millrace.internal.wire.Stamp;
import io.millrace.internal.wire.Watermarks;
import io.millrace.joins.internal.Answerer;
import io.millrace.joins.internal.Reference;
import io.millrace.joins.internal.Resolver;
import io.millrace.joins.internal.Subscriber;
import io.millrace.joins.internal.Subscription;
import io.millrace.state.Codec;
import io.millrace.state.internal.Key;
import io.millrace.state.internal.StateMap;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** The three operators of a foreign-key join. Keys that they pass each other stay encoded. */
public final class ForeignKeyJoin {
  /** What {@link Subscribe} emits: either a left row to resolve against, or a subscription. */
  public record Message<L>(
      @Nullable Reference<L> row, @Nullable Key to, @Nullable Subscription subscription) {}

  private ForeignKeyJoin() {}

  /** Emits each left row, and after it what the row asks of its foreign keys. */
  public static final class Subscribe<K, L> extends RowOperator {
    private final Subscriber subscriber;

    /** The function gives a row's encoded foreign key, or null if it has none. */
    public Subscribe(
        OperatorContext context,
        Codec<K> keys,
        Input<L> input,
        BiFunction<K, L, @Nullable Key> foreignKeyOf,
        Receiver<K, Message<L>> out) {
      super(context);
      subscriber = new Subscriber(context.store());
      context.bind(
          input,
          (encoded, row, stamp) -> {
            K key = keys.decode(encoded.bytes());
            Key foreignKey = row == null ? null : foreignKeyOf.apply(key, row);
            Stamp bare = context.stampAt(stamp.time());
            out.accept(key, new Message<>(new Reference<>(foreignKey, row), null, null), bare);
            subscriber.update(
                encoded,
                foreignKey,
                (to, subscription) -> out.accept(key, new Message<>(null, to, subscription), bare));
          });
    }

    @Override
    StateMap<?> rows() {
      return subscriber.rows();
    }
  }

  /** Emits right rows, each under the left key that refers to it. */
  public static final class Answer<K, R> extends RowOperator {
    private final Answerer<R> answerer;

    public Answer(
        OperatorContext context,
        Codec<K> leftKeys,
        Input<Subscription> subscriptions,
        Input<R> rights,
        Receiver<K, Reference<R>> out) {
      super(context);
      answerer =
          new Answerer<>(
              context.store(),
              requireNonNull(rights.codec()),
              context::shouldYield,
              (leftKey, answer, time) ->
                  out.accept(leftKeys.decode(leftKey.bytes()), answer, context.stampAt(time)));
      context.bind(
          subscriptions,
          (key, subscription, stamp) ->
              answerer.subscribe(key, requireNonNull(subscription), stamp.time()));
      context.bind(rights, (key, row, stamp) -> answerer.update(key, row, stamp.time()));
    }

    @Override
    public boolean wantsPrefetch() {
      return super.wantsPrefetch() || answerer.subscribers().wantsPrefetch();
    }

    @Override
    public void prefetch(Arrivals arrivals) {
      super.prefetch(arrivals);
      answerer.subscribers().prefetch(arrivals.keys());
    }

    @Override
    public boolean advance() {
      return answerer.advance();
    }

    @Override
    public long outputWatermark() {
      return answerer.hasFanOuts() ? Watermarks.UNKNOWN : context.watermark();
    }

    @Override
    StateMap<?> rows() {
      return answerer.rows();
    }
  }

  /** Emits the join's rows. */
  public static final class Resolve<K, L, R, O> extends RowOperator {
    private final Resolver<L, R> resolver;

    public Resolve(
        OperatorContext context,
        Join<K, L, R, O> join,
        Input<Reference<L>> lefts,
        Input<Reference<R>> answers,
        Receiver<K, O> out) {
      super(context);
      resolver =
          new Resolver<>(
              context.store(),
              join.kind(),
              join.lefts(),
              (key, row, time) ->
                  out.accept(
                      join.keys().decode(key.bytes()),
                      row == null ? null : join.apply(row.left(), row.right()),
                      context.stampAt(time)));
      context.bind(
          lefts, (key, left, stamp) -> resolver.update(key, requireNonNull(left), stamp.time()));
      context.bind(
          answers,
          (key, right, stamp) -> resolver.answer(key, requireNonNull(right), stamp.time()));
    }

    @Override
    StateMap<?> rows() {
      return resolver.rows();
    }
  }
}
