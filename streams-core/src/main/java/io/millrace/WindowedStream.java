package io.millrace;

import static java.util.Objects.requireNonNull;

import io.millrace.internal.graph.OperatorNode;
import io.millrace.internal.operator.Input;
import io.millrace.internal.operator.OperatorSpec;
import io.millrace.internal.operator.Readout;
import io.millrace.internal.operator.Trait;
import io.millrace.internal.operator.WindowedAggregate;
import io.millrace.state.Codec;
import io.millrace.windowing.Aggregator;
import io.millrace.windowing.WindowResult;
import io.millrace.windowing.Windows;
import io.millrace.windowing.internal.OpenWindows;
import io.millrace.windowing.internal.Recipe;
import java.util.Map;
import java.util.function.BinaryOperator;
import java.util.function.Consumer;

/**
 * A stream's records, grouped by key and window, and waiting for an aggregate.
 *
 * <pre>{@code
 * cents.window(Windows.tumbling(Duration.ofMinutes(1)))
 *     .reduce("revenue", Long::sum)
 *     .toStream(OutputMode.APPEND)
 * }</pre>
 */
public final class WindowedStream<K, V> {
  private final Flow<K, V> flow;
  private final Windows windows;

  WindowedStream(Flow<K, V> flow, Windows windows) {
    this.flow = flow;
    this.windows = requireNonNull(windows, "windows");
  }

  /**
   * Sends late records to a stream of their own instead of the dead-letter topic.
   *
   * <pre>{@code
   * .onLate(late -> late.to(Sink.kafka("late-orders")))
   * }</pre>
   */
  public WindowedStream<K, V> onLate(Consumer<EventStream<K, V>> use) {
    return new WindowedStream<>(
        TimeOperators.divertLate(flow, TimeOperators.lateness(windows), use), windows);
  }

  /** Combines each window's values with a function, which must be associative. */
  public WindowedTable<K, V> reduce(String name, BinaryOperator<V> reducer) {
    Codec<V> values = flow.requireValueCodec(OperatorNode.label("windowed reduce", name));
    return aggregate("windowed reduce", name, Aggregator.reducing(values, reducer));
  }

  public WindowedTable<K, Long> count(String name) {
    return aggregate("windowed count", name, Aggregator.count());
  }

  /**
   * Folds each window's values. The values' codec is needed only for count windows, and for an
   * aggregator without a merge, which is also slower wherever windows overlap.
   */
  public <R> WindowedTable<K, R> aggregate(String name, Aggregator<? super V, ?, R> aggregator) {
    return aggregate("windowed aggregate", name, aggregator);
  }

  private <R> WindowedTable<K, R> aggregate(
      String kind, String name, Aggregator<? super V, ?, R> aggregator) {
    String label = OperatorNode.label(kind, name);
    Codec<V> values =
        Recipe.takesPartials(windows, aggregator)
            ? flow.valueCodec()
            : flow.requireValueCodec(label);
    Recipe<V, ?, R> recipe = Recipe.of(windows, aggregator, values);
    Codec<R> results = aggregator.resultCodec();
    return new WindowedTable<>(
        flow.graph(),
        label,
        mode ->
            operator(kind, name, recipe, mode)
                .withValueCodec(results == null ? null : WindowResult.codec(results)));
  }

  private <A, R> Flow<K, WindowResult<R>> operator(
      String kind, String name, Recipe<V, A, R> recipe, OutputMode mode) {
    String label = OperatorNode.label(kind, name);
    boolean byCount = windows instanceof Windows.Count;
    if (recipe.waitsForOrder()) {
      TimeOperators.requireEventTime(
          flow,
          label + " has sessions with a longest length or no merge, which wait for the watermark",
          "");
    } else if (mode != OutputMode.COMPLETE && !byCount) {
      // Any delay that we chose would turn some users' records into dead letters.
      TimeOperators.requireEventTime(
          flow,
          label + " would never close or delete a window without a watermark",
          ": eventTime(delay) alone takes Kafka's timestamps. To keep every window for good, use OutputMode.COMPLETE");
    }
    Codec<K> keys = flow.requireKeyCodec(label);
    Input.Lateness lateness = TimeOperators.lateness(windows);
    Input.Partials<V, A> partials =
        Recipe.takesPartials(windows, recipe.aggregator()) && !recipe.keepsValues()
            ? new Input.Partials<>(recipe.aggregator(), recipe.buckets())
            : null;
    Input<V> input =
        partials == null
            ? Input.stream(requireNonNull(recipe.values()), lateness)
            : Input.folded(recipe.values(), partials, lateness);
    WindowedAggregate.Spec<K, V, A, R> spec =
        new WindowedAggregate.Spec<>(
            keys, input, partials, recipe, mode != OutputMode.APPEND, mode == OutputMode.COMPLETE);
    return flow.operator(
        name,
        keys,
        input,
        new OperatorSpec<K, WindowResult<R>>(
                kind,
                windows + ", " + mode + (recipe.aggregator().canMerge() ? "" : ", without a merge"),
                recipe.stored(),
                !byCount && flow.node().hasEventTime(),
                (context, out) -> new WindowedAggregate<>(context, spec, out))
            .with(Trait.WINDOWED)
            .withIf(mode != OutputMode.APPEND, Trait.UPDATES_WINDOWS)
            .withIf(mode == OutputMode.COMPLETE, Trait.COMPLETE)
            .readBy(
                OpenWindows.canRead(windows)
                    ? Map.of(
                        Readout.ONLY,
                        new Readout.Windowed<>(
                            new OpenWindows<>(recipe), recipe.aggregator().resultCodec()))
                    : Map.of()),
        null);
  }
}
