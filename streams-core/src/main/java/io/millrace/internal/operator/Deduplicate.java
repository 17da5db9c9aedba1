package io.millrace.internal.operator;

import static java.util.Objects.requireNonNull;

import io.millrace.state.Codec;
import io.millrace.state.internal.Key;
import java.util.function.Function;

/**
 * Passes on a record unless its id is remembered. A record is held against the id's deadline, and
 * not against whether that has been cleared away yet, which is a matter of tuning.
 */
public final class Deduplicate<K, V> implements Operator {
  private final OperatorContext context;
  private final boolean inEventTime;
  private final Deadlines seen;

  /**
   * Makes one task's instance.
   *
   * @param keepMillis an id is forgotten this long after the record that passed
   */
  public Deduplicate(
      OperatorContext context,
      Codec<K> keyCodec,
      Input<V> input,
      Function<V, byte[]> idOf,
      boolean inEventTime,
      long keepMillis,
      Receiver<K, V> out) {
    this.context = context;
    this.inEventTime = inEventTime;
    this.seen = new Deadlines(context.store(), 1, Slots::ownerOf);
    context.bind(
        input,
        (key, value, stamp) -> {
          Key slot = Slots.of(key, idOf.apply(requireNonNull(value)));
          long time = inEventTime ? stamp.time() : context.nowMillis();
          long due = seen.dueOf(slot);
          if (due == Deadlines.NONE || due <= time) {
            seen.set(slot, time + keepMillis, time);
            out.accept(keyCodec.decode(key.bytes()), value, stamp);
          }
        });
  }

  @Override
  public boolean advance() {
    long time = inEventTime ? context.watermark() : context.nowMillis();
    return seen.takeUpTo(time, context, (slot, due, eventTime) -> {});
  }

  @Override
  public long promise() {
    return context.watermark();
  }
}
