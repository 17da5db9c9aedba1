package io.millrace.internal.graph;

import io.millrace.connect.internal.SourceSpec;
import java.util.List;

/** Kafka topics that every instance reads whole, for steps to look rows up in. It emits nothing. */
public final class GlobalNode<K, V> implements Node<K, V> {
  private final SourceSpec<K, V> spec;

  public GlobalNode(SourceSpec<K, V> spec) {
    this.spec = spec;
  }

  public SourceSpec<K, V> spec() {
    return spec;
  }

  @Override
  public String label() {
    return "global table " + spec.name();
  }

  @Override
  public List<Node<?, ?>> parents() {
    return List.of();
  }
}
