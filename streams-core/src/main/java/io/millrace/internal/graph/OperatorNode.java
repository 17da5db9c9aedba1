package io.millrace.internal.graph;

import io.millrace.internal.operator.OperatorSpec;
import io.millrace.state.Codec;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A stateful operator. Its topics and state are named from its name alone. */
public final class OperatorNode<K, R> implements Node<K, R> {
  private final String name;
  private OperatorSpec<K, R> spec;
  private final List<Edge<?, ?>> inputs;
  private final @Nullable Codec<K> placedBy;
  private final boolean hasEventTime;
  private boolean queried;
  private String keyAccessor;
  private @Nullable String refolds;
  private String assumption = "";
  private @Nullable Codec<K> resultKeys;
  private @Nullable Codec<R> resultValues;

  /**
   * Makes the node. It has event time if all its stream inputs do, or with none, all its tables.
   *
   * @param placedBy the codec by which each result's key belongs to the task that emits it; null if
   *     results have other keys than the inputs
   */
  public OperatorNode(
      String name, OperatorSpec<K, R> spec, List<Edge<?, ?>> inputs, @Nullable Codec<K> placedBy) {
    this.name = name;
    this.spec = spec;
    this.inputs = inputs;
    this.placedBy = placedBy;
    this.keyAccessor = placedBy == null ? "" : inputs.get(0).from().keyAccessor();
    boolean onlyTables = inputs.stream().allMatch(edge -> edge.input().isTable());
    this.hasEventTime =
        inputs.stream()
            .filter(edge -> onlyTables || !edge.input().isTable())
            .allMatch(edge -> edge.input().startsTime() || edge.from().hasEventTime());
  }

  public static String label(String kind, String name) {
    return kind + " '" + name + "'";
  }

  public String name() {
    return name;
  }

  public OperatorSpec<K, R> spec() {
    return spec;
  }

  /** For an option that is given after the operator, while the topology is being built. */
  public void replaceSpec(OperatorSpec<K, R> changed) {
    spec = changed;
  }

  /** While the topology is being built. */
  public void allowQueries() {
    queried = true;
  }

  public boolean allowsQueries() {
    return queried;
  }

  /** While the topology is being built. */
  public void refold(String aggregate) {
    refolds = aggregate;
  }

  /** The aggregate whose input it folds a second time, to give the same rows. */
  public @Nullable String refolds() {
    return refolds;
  }

  /** While the topology is being built. */
  public void takeKeysBy(String accessor) {
    keyAccessor = accessor;
  }

  /** While the topology is being built. */
  public void assume(String fact) {
    assumption = fact;
  }

  /** While the topology is being built. They serve only for dead letters. */
  public void resultsHave(@Nullable Codec<K> keys, @Nullable Codec<R> values) {
    resultKeys = keys != null ? keys : resultKeys;
    resultValues = values != null ? values : resultValues;
  }

  public @Nullable Codec<K> resultKeys() {
    return resultKeys;
  }

  public @Nullable Codec<R> resultValues() {
    return resultValues;
  }

  public String assumption() {
    return assumption;
  }

  @Override
  public String keyAccessor() {
    return keyAccessor;
  }

  public List<Edge<?, ?>> inputs() {
    return inputs;
  }

  public @Nullable Codec<K> placedBy() {
    return placedBy;
  }

  @Override
  public String label() {
    return label(spec.kind(), name);
  }

  @Override
  public List<? extends Node<?, ?>> parents() {
    return inputs.stream().<Node<?, ?>>map(Edge::from).toList();
  }

  @Override
  public boolean hasEventTime() {
    return hasEventTime;
  }
}
