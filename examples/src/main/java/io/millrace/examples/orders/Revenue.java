package io.millrace.examples.orders;

import io.millrace.windowing.WindowResult;
import java.time.Instant;

/** A value of the topic {@code region-revenue}: what a region sold in one minute. */
public record Revenue(Instant start, Instant end, long cents) {
  static Revenue of(WindowResult<Long> minute) {
    return new Revenue(minute.start(), minute.end(), minute.value());
  }
}
