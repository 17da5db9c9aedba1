package io.millrace.joins.internal;

import io.millrace.state.Codec;
import io.millrace.state.internal.Key;
import java.util.List;

/** What a left row asks of the task that owns its foreign key. */
public record Subscription(Key leftKey, Action action) {
  /** The order is part of the stored format. */
  public enum Action {
    /** Answer now, and whenever the right row changes. */
    START,
    /** Answer once more: the left row has changed, but not its foreign key. */
    REPEAT,
    STOP
  }

  private static final List<Action> ACTIONS = List.of(Action.values());

  public static final Codec<Subscription> CODEC =
      new LayoutCodec<>(
          "a subscription",
          true,
          (subscription, out) ->
              out.writeByte(ACTIONS.indexOf(subscription.action()))
                  .writeRaw(subscription.leftKey().bytes()),
          in -> {
            Action action = ACTIONS.get(in.readBelow(ACTIONS.size()));
            return new Subscription(Key.of(in.readRest()), action);
          });
}
