package io.millrace;

import static java.util.Objects.requireNonNull;

import io.millrace.internal.graph.Graph;
import io.millrace.windowing.WindowResult;
import java.util.EnumMap;
import java.util.Map;
import java.util.function.Function;

/**
 * An aggregate's value for each key and window. Nothing is computed until {@link #toStream} says
 * which rows are wanted.
 */
public final class WindowedTable<K, R> {
  private final Graph graph;
  private final String label;
  private final Function<OutputMode, Flow<K, WindowResult<R>>> operator;
  private final Map<OutputMode, Flow<K, WindowResult<R>>> made = new EnumMap<>(OutputMode.class);

  WindowedTable(
      Graph graph, String label, Function<OutputMode, Flow<K, WindowResult<R>>> operator) {
    this.graph = graph;
    this.label = label;
    this.operator = operator;
    graph.mistake(neverEmitted());
  }

  /**
   * The rows, under their records' key. A row's event time is the last millisecond of its window,
   * so results in append mode can be windowed again.
   *
   * <p>Outside append mode, a row replaces the last one with the same key and {@link
   * WindowResult#start}, and a session that has become part of another is {@link
   * WindowResult#retracted}. The mode decides what is stored, so it cannot change later.
   */
  public EventStream<K, WindowResult<R>> toStream(OutputMode mode) {
    requireNonNull(mode, "mode");
    if (made.isEmpty()) {
      graph.withdraw(neverEmitted());
    } else if (!made.containsKey(mode)) {
      graph.mistake(
          label + " is used in two output modes. Aggregate once for each, under different names");
      return new EventStream<>(made.values().iterator().next());
    }
    return new EventStream<>(made.computeIfAbsent(mode, operator));
  }

  private String neverEmitted() {
    return label + " would compute nothing. Call toStream(...) on it, with an output mode";
  }
}
