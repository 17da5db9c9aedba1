package io.millrace;

import static java.util.Objects.requireNonNull;

import io.millrace.internal.graph.Node;
import io.millrace.internal.graph.OperatorNode;
import io.millrace.internal.graph.StepNode;
import io.millrace.internal.operator.CompleteTable;
import io.millrace.internal.operator.Input;
import io.millrace.internal.operator.OperatorSpec;
import io.millrace.internal.operator.Ordered;
import io.millrace.internal.operator.Trait;
import io.millrace.internal.wire.Stamp;
import io.millrace.internal.wire.Watermarks;
import io.millrace.state.Codec;
import io.millrace.status.BadRecordException;
import io.millrace.windowing.Windows;
import java.time.Instant;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;

/** Adds the operators that concern time and output modes to a topology. */
final class TimeOperators {

  private TimeOperators() {}

  static Input.Lateness lateness(Windows windows) {
    if (windows instanceof Windows.Fixed fixed) {
      return fixed::isLate;
    }
    return windows instanceof Windows.Count ? Input.Lateness.NEVER : Input.Lateness.IF_OLDER;
  }

  /** The records that are on time. The others are counted, and make the stream given to use. */
  static <K, V> Flow<K, V> divertLate(
      Flow<K, V> flow, Input.Lateness lateness, Consumer<EventStream<K, V>> use) {
    Predicate<Stamp> isLate =
        stamp ->
            stamp.time() < stamp.watermark() && lateness.isLate(stamp.time(), stamp.watermark());
    Flow<K, V> late =
        flow.step(
            "late",
            StepNode.Keeps.BOTH,
            StepNode.Timing.TAKES_LATE,
            task ->
                (key, value, stamp, next) -> {
                  if (value != null && isLate.test(stamp)) {
                    task.countLate();
                    next.accept(key, value, stamp);
                  }
                });
    use.accept(
        new EventStream<>(late.withKeyCodec(flow.keyCodec()).withValueCodec(flow.valueCodec())));
    return flow.select(
        "on time",
        (key, value, stamp, next) -> {
          if (!isLate.test(stamp)) {
            next.accept(key, value, stamp);
          }
        });
  }

  static <K, V> Flow<K, V> postpone(Flow<K, V> flow, Function<? super V, Instant> timeOf) {
    return flow.select(
        "postpone",
        StepNode.Timing.POSTPONES,
        (key, value, stamp, next) -> {
          long time = value == null ? stamp.time() : timeOf.apply(value).toEpochMilli();
          if (time >= Watermarks.TIME_LIMIT) {
            throw new BadRecordException("its new time is over 35,000 years after 1970");
          }
          next.accept(key, value, time <= stamp.time() ? stamp : stamp.withTime(time));
        });
  }

  static <K, V> Flow<K, V> ordered(Flow<K, V> flow, String name) {
    String label = OperatorNode.label("ordered", name);
    requireEventTime(flow, label + " waits for the watermark", "");
    Codec<K> keys = flow.requireKeyCodec(label);
    Codec<V> values = flow.requireValueCodec(label);
    Input<V> input = Input.stream(values, Input.Lateness.IF_OLDER);
    OperatorSpec<K, V> spec =
        new OperatorSpec<>(
            "ordered",
            "",
            List.of(values),
            true,
            (context, out) -> new Ordered<>(context, keys, values, input, out));
    return flow.operator(
        name, keys, input, spec.with(Trait.PASSES_RECORDS, Trait.ORDERS_BY_TIME), values);
  }

  /** A table's rows in an output mode. */
  static <K, V> Flow<K, V> rows(Flow<K, V> table, OutputMode mode) {
    Node<?, ?> maker = table.node();
    while (maker instanceof StepNode) {
      maker = maker.parents().get(0);
    }
    if (requireNonNull(mode) == OutputMode.UPDATE) {
      return table;
    }
    if (mode == OutputMode.COMPLETE && maker instanceof OperatorNode<?, ?> operator) {
      return complete(table, operator.name() + "-complete");
    }
    table
        .graph()
        .mistake(
            maker.label()
                + (mode == OutputMode.APPEND
                    ? " has rows that are never final, so APPEND would emit none. Use OutputMode.UPDATE, or aggregate over window(...)"
                    : " is not the result of an operator, as COMPLETE needs. Use OutputMode.UPDATE"));
    return table;
  }

  static void requireEventTime(Flow<?, ?> flow, String why, String otherFix) {
    if (!flow.node().hasEventTime()) {
      flow.graph()
          .mistake(
              why
                  + ", and its input has none. Add eventTime(...) to each of its sources"
                  + otherFix);
    }
  }

  private static <K, V> Flow<K, V> complete(Flow<K, V> table, String name) {
    String label = OperatorNode.label("complete output", name);
    Codec<K> keys = table.requireKeyCodec(label);
    Codec<V> values = table.requireValueCodec(label);
    Input<V> input = Input.table(values);
    OperatorSpec<K, V> spec =
        new OperatorSpec<>(
            "complete output",
            "",
            List.of(values),
            false,
            (context, out) -> new CompleteTable<>(context, keys, values, input, out));
    return table.operator(name, keys, input, spec.with(Trait.COMPLETE), values);
  }
}
