package io.millrace.internal.operator;

import static java.util.Objects.requireNonNull;

import io.millrace.state.Codec;
import io.millrace.state.internal.ByteWriter;
import io.millrace.state.internal.Key;
import java.util.function.Function;

/**
 * Passes on a record unless one with its id has passed close to it in time. A record is held
 * against those times, and not against whether they have been cleared away yet, which is a matter
 * of tuning.
 *
 * <p>Partitions may be far apart, so an id can have several times to remember. Its latest is under
 * the id itself. Any earlier ones are under the id and their stretch of time, which holds only one.
 */
public final class Deduplicate<K, V> implements Operator {

  /** What a record's time is. */
  public enum Clock {
    EVENT_TIME,
    WRITE_TIME,
    /** The same, for a key's records from several partitions, which a backlog must put in order. */
    WRITE_ORDER
  }

  private final OperatorContext context;
  private final boolean needsOrder;
  private final boolean inEventTime;
  private final long keepMillis;
  private final Deadlines latest;
  private final Deadlines earlier;

  /**
   * Makes one task's instance.
   *
   * @param keepMillis records that are this far apart are no copies
   */
  public Deduplicate(
      OperatorContext context,
      Codec<K> keyCodec,
      Input<V> input,
      Function<V, byte[]> idOf,
      Clock clock,
      long keepMillis,
      Receiver<K, V> out) {
    this.context = context;
    this.inEventTime = clock == Clock.EVENT_TIME;
    this.needsOrder = clock == Clock.WRITE_ORDER;
    this.keepMillis = keepMillis;
    this.latest = new Deadlines(context.store(), 1, Slots::ownerOf);
    this.earlier = new Deadlines(context.store(), 3, Slots::ownerOf);
    context.bind(
        input,
        (key, value, stamp) -> {
          Key id = Slots.of(key, idOf.apply(requireNonNull(value)));
          if (admit(id, inEventTime ? stamp.time() : context.writeTime(stamp.time()))) {
            out.accept(keyCodec.decode(key.bytes()), value, stamp);
          }
        });
  }

  private boolean admit(Key id, long time) {
    Deadlines.Deadline last = latest.of(id);
    if (last == null || last.due() <= time) {
      if (last != null && last.due() > passed()) {
        earlier.set(stretchOf(id, last.eventTime()), last.due(), last.eventTime());
      }
      latest.set(id, time + keepMillis, time);
      return true;
    }
    if (time > last.eventTime() - keepMillis) {
      return false;
    }
    for (long near = time - keepMillis; near <= time + keepMillis; near += keepMillis) {
      Deadlines.Deadline other = earlier.of(stretchOf(id, near));
      if (other != null && Math.abs(time - other.eventTime()) < keepMillis) {
        return false;
      }
    }
    earlier.set(stretchOf(id, time), time + keepMillis, time);
    return true;
  }

  private Key stretchOf(Key id, long time) {
    return new ByteWriter()
        .writeRaw(id.bytes())
        .writeOrdered(Math.floorDiv(time, keepMillis))
        .toKey();
  }

  /** No record that is older than this will come. */
  private long passed() {
    return inEventTime ? context.watermark() : context.clock();
  }

  @Override
  public boolean advance() {
    Deadlines.Action forget = (slot, due, time) -> {};
    return earlier.takeUpTo(passed(), context, forget)
        && latest.takeUpTo(passed(), context, forget);
  }

  @Override
  public boolean awaitsClock(long written) {
    return needsOrder;
  }

  @Override
  public long nextDeadline() {
    return inEventTime ? Deadlines.NONE : Math.min(earlier.earliest(), latest.earliest());
  }

  @Override
  public long outputWatermark() {
    return context.watermark();
  }
}
