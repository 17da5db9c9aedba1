package io.millrace.windowing;

import io.millrace.state.Codec;
import io.millrace.windowing.internal.WindowCodecs;
import java.time.Instant;

/**
 * What one key's records in one window came to. The key and the start name the row: a later result
 * with both the same replaces it.
 *
 * @param start the window's first instant
 * @param end the first instant after it
 * @param value null only in a retraction
 */
public record WindowResult<R>(Instant start, Instant end, R value) {
  /**
   * Whether this deletes its row. That happens only to a session that has become part of another,
   * and never in append mode.
   */
  public boolean retracted() {
    return value == null;
  }

  /**
   * The codec that results have unless they are given another. Its bytes are a version (1), the
   * start and the end as big-endian epoch milliseconds, then 1 and the value, or 0 for a
   * retraction.
   */
  public static <R> Codec<WindowResult<R>> codec(Codec<R> valueCodec) {
    return WindowCodecs.windowResults(valueCodec);
  }
}
