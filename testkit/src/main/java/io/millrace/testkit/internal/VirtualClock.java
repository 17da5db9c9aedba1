package io.millrace.testkit.internal;

import java.time.Instant;
import java.time.InstantSource;

/** A clock that moves only when it is told to. One thread owns it. */
public final class VirtualClock implements InstantSource {
  private long millis;

  public VirtualClock(Instant start) {
    this.millis = start.toEpochMilli();
  }

  public void advance(long byMillis) {
    millis += byMillis;
  }

  @Override
  public long millis() {
    return millis;
  }

  @Override
  public Instant instant() {
    return Instant.ofEpochMilli(millis);
  }
}
