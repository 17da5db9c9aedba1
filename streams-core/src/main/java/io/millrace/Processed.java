package io.millrace;

import io.millrace.internal.operator.CustomLogic;
import io.millrace.internal.operator.Step;
import io.millrace.process.SideOutput;
import io.millrace.state.Codec;
import java.util.Set;

/** The streams that come out of {@link EventStream#process}. */
public final class Processed<K, R> {
  private final Flow<K, Object> all;
  private final Codec<R> results;
  private final Set<SideOutput<?>> sidesRead;

  Processed(Flow<K, Object> all, Codec<R> results, Set<SideOutput<?>> sidesRead) {
    this.all = all;
    this.results = results;
    this.sidesRead = sidesRead;
  }

  /** What the processor emits to no side output. */
  @SuppressWarnings("unchecked") // The context takes nothing else.
  public EventStream<K, R> results() {
    Step<K, Object, K, R> step =
        (key, value, stamp, next) -> {
          if (!(value instanceof CustomLogic.Aside)) {
            next.accept(key, (R) value, stamp);
          }
        };
    return new EventStream<>(all.changeValues("results", step).withValueCodec(results));
  }

  /** What it emits to this side output. Emitting to one that is never asked for is a failure. */
  @SuppressWarnings("unchecked") // The context takes only the side output's own type.
  public <T> EventStream<K, T> side(SideOutput<T> side) {
    Step<K, Object, K, T> step =
        (key, value, stamp, next) -> {
          if (value instanceof CustomLogic.Aside aside && aside.side().equals(side)) {
            next.accept(key, (T) aside.value(), stamp);
          }
        };
    Flow<K, T> flow = all.changeValues("side output '" + side.name() + "'", step);
    sidesRead.add(side);
    return new EventStream<>(flow.withValueCodec(side.codec()));
  }
}
