package io.millrace.internal.operator;

import io.millrace.state.Codec;
import io.millrace.windowing.Aggregator;
import org.jspecify.annotations.Nullable;

/**
 * How records reach one input of a keyed operator. Compared by identity.
 *
 * <p>The engine encodes keys, turns away null keys and late records, routes each record to the task
 * that owns its key, and gives the operator a value that nobody else holds.
 */
public final class Input<V> {
  /** Judges a record that is older than the watermark; one that is not is never late. */
  @FunctionalInterface
  public interface Lateness {
    Lateness NEVER = (time, watermark) -> false;
    Lateness IF_OLDER = (time, watermark) -> true;

    boolean isLate(long time, long watermark);
  }

  /**
   * Lets senders fold the records of one key and bucket into an accumulator. A partial carries the
   * latest time of its records.
   *
   * @param bucketOf maps a time to a number that is equal for times that may be merged
   */
  public record Partials<V, A>(
      Aggregator<? super V, A, ?> aggregator, java.util.function.LongUnaryOperator bucketOf) {}

  private final @Nullable Codec<V> codec;
  private final @Nullable Partials<V, ?> partials;
  private final Lateness lateness;
  private final boolean table;
  private boolean awaitsLoad;
  private boolean startsTime;
  private boolean outbound;

  private Input(
      @Nullable Codec<V> codec,
      @Nullable Partials<V, ?> partials,
      Lateness lateness,
      boolean table) {
    this.codec = codec;
    this.partials = partials;
    this.lateness = lateness;
    this.table = table;
  }

  /** Events. Tombstones are left out. */
  public static <V> Input<V> stream(Codec<V> codec, Lateness lateness) {
    return new Input<>(codec, null, lateness, false);
  }

  /** Events that may arrive as partial aggregates, and so need no codec of their own. */
  public static <V> Input<V> folded(
      @Nullable Codec<V> codec, Partials<V, ?> partials, Lateness lateness) {
    return new Input<>(codec, partials, lateness, false);
  }

  /** A table's changes, deletes included. They are never late. */
  public static <V> Input<V> table(Codec<V> codec) {
    return new Input<>(codec, null, Lateness.NEVER, true);
  }

  /**
   * A table whose watermark stays unknown until its sources have been read to where they ended at
   * the start, also if those are streams.
   */
  public static <V> Input<V> loadedTable(Codec<V> codec) {
    Input<V> input = table(codec);
    input.awaitsLoad = true;
    return input;
  }

  /**
   * Events that are given a time of the operator's own. They stay in their task, without a key or a
   * copy, and bring no watermark.
   */
  public static <V> Input<V> startingTime() {
    Input<V> input = new Input<>(null, null, Lateness.NEVER, false);
    input.startsTime = true;
    return input;
  }

  /**
   * Records for a sink connector, which always go through the exchange topic, whatever their key.
   */
  public static <V> Input<V> outbound(Codec<V> codec) {
    Input<V> input = table(codec);
    input.outbound = true;
    return input;
  }

  public boolean isOutbound() {
    return outbound;
  }

  public boolean startsTime() {

    return startsTime;
  }

  public boolean awaitsLoad() {
    return awaitsLoad;
  }

  public @Nullable Codec<V> codec() {
    return codec;
  }

  public @Nullable Partials<V, ?> partials() {
    return partials;
  }

  public boolean isTable() {
    return table;
  }

  public boolean isLate(long time, long watermark) {
    return time < watermark && lateness.isLate(time, watermark);
  }
}
