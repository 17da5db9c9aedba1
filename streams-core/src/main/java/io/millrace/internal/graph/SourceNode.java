package io.millrace.internal.graph;

import io.millrace.connect.Source;
import java.util.List;

/** Kafka topics or a connector, read as events or as a table's changes. */
public final class SourceNode<K, V> implements Node<K, V> {
  private final Source.Spec<K, V> spec;
  private final boolean table;

  public SourceNode(Source.Spec<K, V> spec, boolean table) {
    this.spec = spec;
    this.table = table;
  }

  public Source.Spec<K, V> spec() {
    return spec;
  }

  public boolean isTable() {
    return table;
  }

  @Override
  public String label() {
    return "source " + spec.name();
  }

  @Override
  public List<Node<?, ?>> parents() {
    return List.of();
  }

  @Override
  public boolean hasEventTime() {
    return spec.delay() != null;
  }
}
