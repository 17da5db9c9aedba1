package io.millrace.windowing.internal;

import io.millrace.state.internal.Key;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Runs user code for one key as time moves, when no record is at hand to blame. The windows stay
 * sound if it leaves a piece of work out, and then lack only that part or row.
 */
@FunctionalInterface
public interface KeyWork {
  KeyWork PLAIN = (key, time, contents, work) -> work.run();

  /**
   * Runs one piece.
   *
   * @param time tells it from the key's other pieces
   * @param contents the encoded values or accumulators that it works on, as far as they are at hand
   */
  void run(Key key, long time, Supplier<Stream<byte[]>> contents, Runnable work);
}
