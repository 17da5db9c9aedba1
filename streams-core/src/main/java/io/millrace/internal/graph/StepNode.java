package io.millrace.internal.graph;

import io.millrace.internal.operator.Step;
import java.util.List;

/** A stateless stage, which takes the records of all its parents. */
public final class StepNode<K, V, K2, V2> implements Node<K2, V2> {
  /** What the step is known to leave as it was. */
  public enum Keeps {
    NOTHING,
    KEY,
    VALUE,
    BOTH
  }

  /** What the step has to do with event time. */
  public enum Timing {
    PLAIN,
    /** It leads to a stream of late records. */
    TAKES_LATE,
    /** It may give a record a later time. */
    POSTPONES
  }

  private final String label;
  private final List<Node<K, V>> parents;
  private final Keeps keeps;
  private final Timing timing;
  private final Step.Factory<K, V, K2, V2> factory;
  private final boolean hasEventTime;
  private String keyAccessor;

  public StepNode(
      String label,
      List<Node<K, V>> parents,
      Keeps keeps,
      Timing timing,
      Step.Factory<K, V, K2, V2> factory) {
    this.label = label;
    this.parents = parents;
    this.keeps = keeps;
    this.timing = timing;
    this.factory = factory;
    this.hasEventTime = parents.stream().allMatch(Node::hasEventTime);
    this.keyAccessor = keepsKey() && parents.size() == 1 ? parents.get(0).keyAccessor() : "";
  }

  /** While the topology is being built. */
  public void takeKeysBy(String accessor) {
    keyAccessor = accessor;
  }

  @Override
  public String keyAccessor() {
    return keyAccessor;
  }

  public boolean keepsKey() {
    return keeps == Keeps.KEY || keeps == Keeps.BOTH;
  }

  /** Whether a source's deletes go past it. They do not call it. */
  public boolean passesDeletes() {
    return keepsKey() && timing != Timing.TAKES_LATE;
  }

  public Timing timing() {
    return timing;
  }

  public boolean keepsValue() {
    return keeps == Keeps.VALUE || keeps == Keeps.BOTH;
  }

  public Step.Factory<K, V, K2, V2> factory() {
    return factory;
  }

  @Override
  public String label() {
    return label;
  }

  @Override
  public List<Node<K, V>> parents() {
    return parents;
  }

  @Override
  public boolean hasEventTime() {
    return hasEventTime;
  }
}
