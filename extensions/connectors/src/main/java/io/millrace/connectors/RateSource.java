package io.millrace.connectors;

import io.millrace.connect.Guarantee;
import io.millrace.connect.SourceBatch;
import io.millrace.connect.SourceConnector;
import io.millrace.connect.Split;
import io.millrace.connect.SplitReader;
import io.millrace.state.Codec;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.concurrent.TimeUnit;

/**
 * Numbered ticks at a steady rate, for trying things out. It is exactly once: each number comes
 * once, and after a pause the ticks that were missed come at full speed, with their own times.
 *
 * <pre>{@code
 * topology.stream(
 *     Source.from("ticks", RateSource.perSecond(100)).eventTime(Tick::time, Duration.ZERO));
 * }</pre>
 */
public final class RateSource implements SourceConnector<RateSource.Tick, String, RateSource.Tick> {
  /** The time at which a tick was due, and its number, from 0. */
  public record Tick(Instant time, long value) {}

  private static final double MIN_RATE = 1e-6;
  private static final double MAX_RATE = 1e9;
  private static final int TICK_BYTES = 32;
  private static final Codec<Tick> CODEC = Codec.json(Tick.class);

  private final double perSecond;

  private RateSource(double perSecond) {
    this.perSecond = perSecond;
  }

  /** So many ticks a second, which one task makes. */
  public static RateSource perSecond(double ticks) {
    if (!(ticks >= MIN_RATE && ticks <= MAX_RATE)) {
      throw new IllegalArgumentException(
          "The rate must be between a millionth and a billion a second, not " + ticks);
    }
    return new RateSource(ticks);
  }

  @Override
  public String description() {
    return BigDecimal.valueOf(perSecond).stripTrailingZeros().toPlainString() + " ticks a second";
  }

  @Override
  public Guarantee guarantee() {
    return Guarantee.EXACTLY_ONCE;
  }

  @Override
  public boolean isBounded() {
    return false;
  }

  @Override
  public List<Split> splits() {
    return List.of(new Split("ticks"));
  }

  /** A tick's mark is its time in epoch nanoseconds, so a new rate holds from the last tick on. */
  @Override
  public SplitReader<Tick> open(Split split, Split.Position after, InstantSource clock) {
    boolean first = after.number() == 0;
    long baseNanos = first ? nanos(clock) : after.mark();
    long baseValue = first ? 0 : after.number() - 1;
    return new SplitReader<>() {
      private long value = after.number();

      @Override
      public Next read(SourceBatch<Tick> batch) {
        long now = nanos(clock);
        for (; !batch.isFull(); value++) {
          long due = baseNanos + (long) ((value - baseValue) * 1e9 / perSecond);
          if (due > now) {
            return Next.CAUGHT_UP;
          }
          batch.add(
              new Tick(Instant.ofEpochMilli(due / 1_000_000), value), TICK_BYTES, value + 1, due);
        }
        return Next.MORE;
      }
    };
  }

  @Override
  public Codec<String> keyCodec() {
    return Codec.string();
  }

  @Override
  public Codec<Tick> valueCodec() {
    return CODEC;
  }

  @Override
  public Tick value(Tick tick) {
    return tick;
  }

  private static long nanos(InstantSource clock) {
    return TimeUnit.MILLISECONDS.toNanos(clock.millis());
  }
}
