package io.millrace.internal.graph;

import io.millrace.connect.internal.SourceSpec;
import java.util.List;

/** Kafka topics or a connector, read as events or as a table's changes. */
public final class SourceNode<K, V> implements Node<K, V> {
  private final SourceSpec<K, V> spec;
  private final boolean table;

  public SourceNode(SourceSpec<K, V> spec, boolean table) {
    this.spec = spec;
    this.table = table;
  }

  public SourceSpec<K, V> spec() {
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
