package io.millrace.internal.exchange;

import static java.util.Objects.requireNonNull;

import io.millrace.internal.operator.Input;
import io.millrace.internal.operator.Weigher;
import io.millrace.internal.wire.ExchangeEntry;
import io.millrace.internal.wire.Stamp;
import io.millrace.internal.wire.Watermarks;
import io.millrace.state.Codec;
import io.millrace.state.internal.Key;
import io.millrace.windowing.Aggregator;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Folds the records that a worker sends to other workers into partial aggregates. That worker owns
 * it.
 */
final class Combiner<V, A> {
  // Partials lie outside the cache, so their number, growth and bytes are bounded.
  private static final int MAX_PARTIALS = 16 << 10;
  private static final int MAX_RECORDS = 128 << 10;

  private record Slot(Key key, long bucket) {}

  private static final class Partial<A> {
    @Nullable A accumulator;
    long latestTime = Long.MIN_VALUE;
    long lowestWatermark = Long.MAX_VALUE;
    long latestWritten = Watermarks.UNKNOWN;
  }

  private final Exchange exchange;
  private final int input;
  private final @Nullable Codec<V> valueCodec;
  private final Aggregator<? super V, A, ?> aggregator;
  private final java.util.function.LongUnaryOperator bucketOf;
  private final Map<Slot, Partial<A>> partials = new LinkedHashMap<>();
  private final Weigher<A> weigher;
  private final long maxBytes;
  private int records;

  Combiner(
      Exchange exchange,
      int input,
      @Nullable Codec<V> valueCodec,
      Input.Partials<V, A> spec,
      long maxBytes) {
    this.exchange = exchange;
    this.input = input;
    this.valueCodec = valueCodec;
    this.aggregator = spec.aggregator();
    this.bucketOf = spec.bucketOf();
    this.weigher = new Weigher<>(aggregator.codec());
    this.maxBytes = maxBytes;
  }

  /** Whether a mutable value is better folded at once than copied: it can't be, or that is free. */
  boolean prefersPartials() {
    return valueCodec == null || aggregator.codec().isImmutable();
  }

  /** An accumulator of this value alone, which shares nothing with it. */
  A partialOf(V value) {
    return aggregator.codec().copy(aggregator.add(null, value));
  }

  void add(Key key, V value, boolean shareable, Stamp stamp) {
    Partial<A> partial =
        partials.computeIfAbsent(
            new Slot(key, bucketOf.applyAsLong(stamp.time())), unused -> new Partial<>());
    if (shareable) {
      partial.accumulator = aggregator.add(partial.accumulator, value);
    } else if (prefersPartials()) {
      partial.accumulator = aggregator.merge(partial.accumulator, partialOf(value));
    } else {
      partial.accumulator =
          aggregator.add(partial.accumulator, requireNonNull(valueCodec).copy(value));
    }
    partial.latestTime = Math.max(partial.latestTime, stamp.time());
    partial.lowestWatermark = Math.min(partial.lowestWatermark, stamp.watermark());
    partial.latestWritten = Math.max(partial.latestWritten, stamp.written());
    if (++records == MAX_RECORDS
        || partials.size() == MAX_PARTIALS
        || partials.size() * weigher.weigh(partial.accumulator) > maxBytes) {
      flush();
    }
  }

  void flush() {
    partials.forEach(
        (slot, partial) -> {
          Stamp stamp =
              new Stamp(partial.latestTime, partial.lowestWatermark, null, partial.latestWritten);
          try {
            byte[] bytes = aggregator.codec().encode(requireNonNull(partial.accumulator));
            exchange.send(
                slot.key().partition(exchange.width()),
                new ExchangeEntry(input, true, slot.key().bytes(), bytes, stamp));
          } catch (Throwable e) {
            exchange.cannotSend(slot.key(), stamp, e);
          }
        });
    partials.clear();
    records = 0;
  }
}
