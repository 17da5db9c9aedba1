package io.millrace.internal.operator;

import java.util.function.Consumer;

/** Passes on the values that user code has made of one record, up to a limit. */
public final class FanOut {
  /** The worker cannot yield between them, so more are taken for an iterator that never ends. */
  private static final int MAX_VALUES = 20_000_000;

  private FanOut() {}

  public static <T> void forEach(Iterable<? extends T> values, Consumer<T> taker) {
    int count = 0;
    for (T value : values) {
      if (++count > MAX_VALUES) {
        throw new OperatorFailure.Refused(
            "it has made over 20,000,000 values of one record, which is the limit");
      }
      taker.accept(value);
    }
  }
}
