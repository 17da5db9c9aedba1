package io.millrace.internal.operator;

import static java.util.Objects.requireNonNull;

import io.millrace.internal.wire.Stamp;
import io.millrace.process.Async;
import io.millrace.state.Codec;
import io.millrace.state.internal.Key;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.CompletionStage;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** {@code mapAsync}: hands records to the worker's pool, and holds time back while they wait. */
public final class MapAsync<K, V, R> implements Operator {
  /** What all tasks' instances share. */
  public record Spec<K, V, R>(
      String label,
      Codec<K> keys,
      Codec<V> values,
      Input<V> input,
      Async limits,
      BiFunction<? super K, ? super V, ? extends CompletionStage<? extends R>> function) {}

  private final class Pending extends CallPool.Call<R> {
    final long watermarkAtArrival = context.watermark();
    private final V value;

    Pending(Key key, V value, Stamp stamp) {
      super(key, stamp, weigher.weigh(value));
      this.value = value;
    }

    @Override
    CompletionStage<? extends R> start() {
      // A copy, since a try that fails may have changed it.
      return spec.function().apply(spec.keys().decode(key.bytes()), spec.values().copy(value));
    }

    @Override
    void emit(@Nullable R result) {
      unfinished.computeIfPresent(watermarkAtArrival, (at, count) -> count == 1 ? null : count - 1);
      out.accept(spec.keys().decode(key.bytes()), result, stamp);
    }
  }

  private final OperatorContext context;
  private final Spec<K, V, R> spec;
  private final Receiver<K, R> out;
  private final CallPool pool;
  private final Weigher<V> weigher;

  /** How many calls are unfinished, by the watermark at which their records came. */
  private final NavigableMap<Long, Integer> unfinished = new TreeMap<>();

  public MapAsync(OperatorContext context, Spec<K, V, R> spec, Receiver<K, R> out) {
    this.context = context;
    this.spec = spec;
    this.out = out;
    this.pool = context.calls().pool(spec.label(), spec.limits(), context.headroom().workerBytes());
    this.weigher = new Weigher<>(spec.values());
    context.bind(
        spec.input(),
        (key, value, stamp) -> {
          Pending call = new Pending(key, requireNonNull(value), stamp);
          unfinished.merge(call.watermarkAtArrival, 1, Integer::sum);
          pool.add(call);
        });
  }

  /**
   * The worker waits for calls before it seals, so those left here were made by the seal itself,
   * from a table's changes, or else tasks are leaving.
   */
  @Override
  public void flush() {
    while (!pool.isEmpty()) {
      context.calls().work();
    }
  }

  @Override
  public long promise() {
    return unfinished.isEmpty() ? context.watermark() : unfinished.firstKey();
  }
}
