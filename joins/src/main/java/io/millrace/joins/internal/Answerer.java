package io.millrace.joins.internal;

import io.millrace.state.Codec;
import io.millrace.state.internal.Key;
import io.millrace.state.internal.StateCursor;
import io.millrace.state.internal.StateMap;
import io.millrace.state.internal.Store;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The second stage of a foreign-key join, by right key: keeps the right rows and who refers to
 * them, and sends each of those the row whenever it changes. An answer always holds the current
 * row, and one key's answers keep their order. The task's worker owns it.
 */
public final class Answerer<R> {
  /** Takes a right row for a left key. The row belongs to the join. */
  @FunctionalInterface
  public interface Output<R> {
    void accept(Key leftKey, Reference<R> answer, long time);
  }

  /** A change that subscribers from this left key on have not been told of. */
  private record FanOut(long time, Key from) {}

  private static final Codec<FanOut> FAN_OUT =
      new LayoutCodec<>(
          "a fan-out",
          true,
          (fanOut, out) -> out.writeSigned(fanOut.time()).writeRaw(fanOut.from().bytes()),
          in -> new FanOut(in.readSigned(), Key.of(in.readRest())));

  private final StateMap<R> rows;
  private final Referrers subscribers;
  private final StateMap<FanOut> fanOuts;
  private final BooleanSupplier shouldYield;
  private final Output<R> out;
  private boolean hasFanOuts;

  public Answerer(Store store, Codec<R> rowCodec, BooleanSupplier shouldYield, Output<R> out) {
    this.rows = store.map(1, rowCodec);
    this.subscribers = new Referrers(store, 2);
    this.fanOuts = store.map(4, FAN_OUT);
    this.shouldYield = shouldYield;
    this.out = out;
    this.hasFanOuts = fanOuts.scan(Key.EMPTY, null).next();
  }

  public StateMap<?> rows() {
    return rows;
  }

  public StateMap<?> subscribers() {
    return subscribers.pages();
  }

  public boolean hasFanOuts() {
    return hasFanOuts;
  }

  public void subscribe(Key key, Subscription subscription, long time) {
    Key leftKey = subscription.leftKey();
    if (subscription.action() == Subscription.Action.STOP) {
      subscribers.remove(key, leftKey);
      return;
    }
    if (subscription.action() == Subscription.Action.START) {
      subscribers.add(key, leftKey);
    }
    out.accept(leftKey, new Reference<>(key, rows.get(key)), time);
  }

  /** Sets a right row; null deletes it. A fan-out that is under way for it starts again. */
  public void update(Key key, @Nullable R row, long time) {
    if (row != null) {
      rows.put(key, row);
    } else if (rows.get(key) != null) {
      rows.delete(key);
    } else {
      return;
    }
    if (subscribers.hasAny(key)) {
      fanOuts.put(key, new FanOut(time, Key.EMPTY));
      hasFanOuts = true;
    }
  }

  /** Tells subscribers of the changes so far. Returns false if it has to go on later. */
  public boolean advance() {
    if (hasFanOuts) {
      StateCursor<FanOut> open = fanOuts.scan(Key.EMPTY, null);
      for (boolean first = true; open.next(); first = false) {
        if ((!first && shouldYield.getAsBoolean()) || !fanOut(open.key(), open.value())) {
          return false;
        }
      }
      hasFanOuts = false;
    }
    return true;
  }

  private boolean fanOut(Key key, FanOut fanOut) {
    Reference<R> answer = new Reference<>(key, rows.get(key));
    Key stop =
        subscribers.forEach(
            key, fanOut.from(), shouldYield, leftKey -> out.accept(leftKey, answer, fanOut.time()));
    fanOuts.set(fanOuts.cell(key), stop == null ? null : new FanOut(fanOut.time(), stop));
    return stop == null;
  }
}
