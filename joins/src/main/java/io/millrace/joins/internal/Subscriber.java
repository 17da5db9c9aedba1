package io.millrace.joins.internal;

import io.millrace.joins.internal.Subscription.Action;
import io.millrace.state.Codec;
import io.millrace.state.internal.Cell;
import io.millrace.state.internal.Key;
import io.millrace.state.internal.StateMap;
import io.millrace.state.internal.Store;
import java.util.Arrays;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The first stage of a foreign-key join, by left key: remembers what each left row refers to, and
 * turns its changes into subscriptions. {@link Answerer} and {@link Resolver} follow. The task's
 * worker owns it.
 */
public final class Subscriber {
  private final StateMap<byte[]> foreignKeys;

  public Subscriber(Store store) {
    foreignKeys = store.map(1, Codec.bytes());
  }

  public StateMap<?> rows() {
    return foreignKeys;
  }

  /** Notes a left row's foreign key, if it has one, and gives what to send to which key. */
  public void update(Key leftKey, @Nullable Key foreignKey, BiConsumer<Key, Subscription> out) {
    Cell<byte[]> cell = foreignKeys.cell(leftKey);
    byte[] before = cell.value();
    byte[] after = foreignKey == null ? null : foreignKey.bytes();
    boolean moved = !Arrays.equals(before, after);
    if (moved || after == null) {
      foreignKeys.set(cell, after);
    }
    if (moved && before != null) {
      out.accept(Key.of(before), new Subscription(leftKey, Action.STOP));
    }
    if (foreignKey != null) {
      out.accept(foreignKey, new Subscription(leftKey, moved ? Action.START : Action.REPEAT));
    }
  }
}
