package io.millrace.status;

import java.util.List;

/**
 * A node of a topology's graph, with the edges that lead to it.
 *
 * @param id from 1, upstream first, as in the topology's description
 * @param name a source's or an operator's name, a sink's topic, or else the label
 * @param label how errors name it
 * @param detail its parameters or its guarantee; may be empty
 */
public record Stage(
    int id, Kind kind, String name, String label, String detail, List<Edge> inputs) {
  /** What a stage does. A step is stateless, and an operator stateful. */
  public enum Kind {
    SOURCE,
    GLOBAL_TABLE,
    STEP,
    OPERATOR,
    SINK
  }

  /**
   * The way from an earlier stage.
   *
   * @param exchanged whether records are sent to the task that owns their key
   */
  public record Edge(int from, boolean exchanged) {}
}
