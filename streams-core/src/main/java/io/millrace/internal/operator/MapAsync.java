package io.millrace.internal.operator;

import static java.util.Objects.requireNonNull;

import io.millrace.internal.wire.Stamp;
import io.millrace.internal.wire.Watermarks;
import io.millrace.joins.internal.LayoutCodec;
import io.millrace.process.Async;
import io.millrace.state.Codec;
import io.millrace.state.CodecUnavailableException;
import io.millrace.state.internal.ByteReader;
import io.millrace.state.internal.ByteWriter;
import io.millrace.state.internal.Key;
import io.millrace.state.internal.Placement;
import io.millrace.state.internal.StateCursor;
import io.millrace.state.internal.StateMap;
import io.millrace.status.BadRecordException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * {@code mapAsync}: hands records to the worker's pool, and holds time back while they wait.
 *
 * <p>A seal stores the records whose calls are unfinished, so neither a commit nor a rebalance
 * waits for a call. The task's next owner makes those calls again.
 */
public final class MapAsync<K, V, R> implements Operator {
  /** A task goes on with its other keys until so many records wait, or what its pool takes. */
  private static final int MAX_WAITING = 1000;

  /** What all tasks' instances share. */
  public record Spec<K, V, R>(
      String label,
      Codec<K> keys,
      Codec<V> values,
      Input<V> input,
      Async limits,
      BiFunction<? super K, ? super V, ? extends CompletionStage<? extends R>> function,
      Async.@Nullable Fallback<? super K, ? super V, ? extends R> fallback) {}

  /** A record as it is stored, under its key and its number among that key's calls. */
  @SuppressWarnings("ArrayRecordComponent")
  private record Stored(byte[] value, Stamp stamp, long watermark) {}

  private static final Codec<Stored> STORED =
      new LayoutCodec<>(
          "an unfinished call",
          true,
          (call, out) -> {
            call.stamp().write(out.writeBytes(call.value()));
            out.writeSigned(call.stamp().written()).writeSigned(call.watermark());
          },
          in ->
              new Stored(
                  in.readBytes(), Stamp.read(in).writtenAt(in.readSigned()), in.readSigned()));

  private final class Pending extends CallPool.Call<R> {
    final long number;
    final V value;
    final Stamp stamp;
    final Arrival arrival;

    Pending(Key key, long number, V value, Stamp stamp, Arrival arrival) {
      super(key, weigher.weigh(value));
      this.number = number;
      this.value = value;
      this.stamp = stamp;
      this.arrival = arrival;
    }

    Key slot() {
      return new ByteWriter().writeBytes(key.bytes()).writeOrdered(number).toKey();
    }

    @Override
    CompletionStage<? extends R> start() {
      // A copy, since a try that fails may have changed it.
      return spec.function().apply(spec.keys().decode(key.bytes()), spec.values().copy(value));
    }

    @Override
    void emit(@Nullable R result) {
      forget();
      out.accept(spec.keys().decode(key.bytes()), result, stamp);
    }

    @Override
    void fail(Throwable failure) {
      R substitute;
      try {
        if (spec.fallback() == null
            || failure instanceof BadRecordException
            || failure instanceof CodecUnavailableException) {
          throw failure;
        }
        substitute =
            spec.fallback()
                .apply(spec.keys().decode(key.bytes()), spec.values().copy(value), failure);
      } catch (Throwable e) {
        forget();
        context.fail(key, stamp, () -> spec.values().withoutConversion().encode(value), e);
        return;
      }
      emit(substitute);
    }

    void store() {
      byte[] encoded = context.encode(spec.input(), value, stamp);
      Stamp bare = stamp.withoutContent().writtenAt(stamp.written());
      stored.put(slot(), new Stored(encoded, bare, arrival.watermark()));
    }

    private void forget() {
      unfinished.remove(this);
      unfinishedBytes -= bytes;
      if (!unstored.remove(this)) {
        stored.delete(slot());
      }
    }
  }

  private final OperatorContext context;
  private final Spec<K, V, R> spec;
  private final Receiver<K, R> out;
  private final CallPool pool;
  private final Weigher<V> weigher;
  private final StateMap<Stored> stored;

  /** In the order of their arrival, so the first holds time back furthest. */
  private final Set<Pending> unfinished = new LinkedHashSet<>();

  private final Set<Pending> unstored = new LinkedHashSet<>();
  private long unfinishedBytes;

  public MapAsync(OperatorContext context, Spec<K, V, R> spec, Receiver<K, R> out) {
    this.context = context;
    this.spec = spec;
    this.out = out;
    this.pool = context.calls().pool(spec.label(), spec.limits(), context.headroom().workerBytes());
    this.weigher = new Weigher<>(spec.values());
    this.stored = context.store().map(1, STORED, Placement.KEY_FIRST);
    context.bind(spec.input(), (key, value, stamp) -> take(key, requireNonNull(value), stamp));
    resume();
  }

  private void take(Key key, V value, Stamp stamp) {
    long number = pool.lastOf(key) instanceof MapAsync<?, ?, ?>.Pending last ? last.number + 1 : 0;
    Arrival now = new Arrival(context.watermark(), context.clock(), context.nowMillis());
    Pending call = new Pending(key, number, value, stamp.detached(), now);
    unstored.add(call);
    add(call);
    pool.awaitRoom(context.mustHoldNothing());
  }

  private void add(Pending call) {
    unfinished.add(call);
    unfinishedBytes += call.bytes;
    pool.add(call);
  }

  /** Takes up the calls that the task's earlier owner left. */
  private void resume() {
    List<Pending> found = new ArrayList<>();
    List<Key> skipped = new ArrayList<>();
    for (StateCursor<Stored> cursor = stored.scan(Key.EMPTY, null); cursor.next(); ) {
      ByteReader slot = new ByteReader(cursor.key().bytes());
      Key key = Key.of(slot.readBytes());
      Stored call = cursor.value();
      if (context.takeIfBlamed(key, call.stamp(), call.value())) {
        skipped.add(cursor.key());
      } else {
        V value = context.store().decode(spec.values(), call.value());
        long watermark = Math.min(call.watermark(), context.watermark());
        Arrival earlier = new Arrival(watermark, Watermarks.UNKNOWN, Long.MIN_VALUE);
        found.add(new Pending(key, slot.readOrdered(), value, call.stamp(), earlier));
      }
    }
    skipped.forEach(stored::delete);
    // Stable, and a key's watermarks only rise.
    found.sort(Comparator.comparingLong(call -> call.arrival.watermark()));
    found.forEach(this::add);
  }

  @Override
  public void flush() {
    while (context.mustHoldNothing() && !unfinished.isEmpty()) {
      context.calls().work();
    }
    for (Pending call : unstored) {
      // Its record has come since the last seal, so a replay meets it at the port.
      context.perform(call.key, OperatorFailure.Work.INPUT, call.stamp, Stream::empty, call::store);
    }
    unstored.clear();
  }

  @Override
  public boolean isBacklogged() {
    return unfinished.size() >= MAX_WAITING + pool.capacity()
        || unfinishedBytes >= context.headroom().taskBytes();
  }

  @Override
  public @Nullable Arrival oldestUnfinished() {
    return unfinished.isEmpty() ? null : unfinished.iterator().next().arrival;
  }

  @Override
  public long outputWatermark() {
    Arrival oldest = oldestUnfinished();
    return oldest == null ? context.watermark() : oldest.watermark();
  }

  @Override
  public void close() {
    pool.cancel(unfinished::contains);
  }
}
