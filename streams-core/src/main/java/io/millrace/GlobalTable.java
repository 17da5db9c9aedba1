package io.millrace;

import io.millrace.connect.StartAt;
import io.millrace.connect.internal.SourceSpec;
import io.millrace.internal.graph.GlobalNode;
import io.millrace.internal.graph.Graph;
import io.millrace.internal.graph.StepNode;
import io.millrace.internal.operator.Step;
import io.millrace.internal.operator.TaskContext;
import io.millrace.joins.internal.GlobalRows;
import io.millrace.state.internal.Key;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A table that every instance holds whole, in memory, so that a stream can look rows up by any
 * field, with no exchange and no state.
 *
 * <pre>{@code
 * GlobalTable<String, Airport> airports =
 *     topology.globalTable(Source.kafka("airports", Codec.string(), Codec.json(Airport.class)));
 * flights.join(airports, (id, flight) -> flight.origin(), Departure::new);
 * }</pre>
 */
public final class GlobalTable<K, V> {
  /** Null for static data, which any topology may use. */
  private final @Nullable Graph graph;

  private final String label;
  private final Function<TaskContext, Function<K, @Nullable V>> open;

  private GlobalTable(
      @Nullable Graph graph, String label, Function<TaskContext, Function<K, @Nullable V>> open) {
    this.graph = graph;
    this.label = label;
    this.open = open;
  }

  /**
   * A static data set. The map is copied, and keys are matched by {@code equals}. Its values are
   * shared between threads, so joiners must not change them.
   */
  public static <K, V> GlobalTable<K, V> of(Map<? extends K, ? extends V> rows) {
    Map<K, V> copy = new HashMap<>(rows);
    return new GlobalTable<>(null, "static data", task -> copy::get);
  }

  static <K, V> GlobalTable<K, V> read(Graph graph, SourceSpec<K, V> source) {
    String label = graph.add(new GlobalNode<>(source)).label();
    if (source.pattern() != null
        || !source.partitions().isEmpty()
        || !(source.startAt() instanceof StartAt.Earliest)) {
      graph.mistake(
          label
              + " must hold its topics whole. Name them, and remove any partitions(...) and startAt(...)");
    }
    return new GlobalTable<>(
        graph,
        label,
        task -> {
          GlobalRows<V> rows = task.globalRows(source);
          return key -> rows.get(Key.of(source.keyCodec().encode(key)));
        });
  }

  <E, L, O> EventStream<E, O> lookUp(
      Flow<E, L> events,
      BiFunction<? super E, ? super L, ? extends K> keyOf,
      Joining<L, V, O> joining) {
    if (graph != null && !graph.equals(events.graph())) {
      throw new IllegalArgumentException(
          label + " belongs to another topology. Make a join's inputs with one builder");
    }
    Step.Factory<E, L, E, O> factory =
        task -> {
          Function<K, @Nullable V> rows = open.apply(task);
          return (key, value, stamp, next) -> {
            if (value != null) {
              K wanted = keyOf.apply(key, value);
              V row = wanted == null ? null : rows.apply(wanted);
              if (joining.kind().hasRow(true, row != null)) {
                next.accept(key, joining.joiner().apply(value, row), stamp);
              }
            }
          };
        };
    return new EventStream<>(
        events
            .step("join with " + label, StepNode.Keeps.KEY, factory)
            .withKeyCodec(events.keyCodec()));
  }
}
