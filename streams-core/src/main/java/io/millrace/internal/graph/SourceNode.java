package io.millrace.internal.graph;

import io.millrace.connect.internal.SourceSpec;
import java.util.List;

/** Kafka topics or a connector, read as events or as a table's changes. */
public final class SourceNode<K, V> implements Node<K, V> {
  private final SourceSpec<K, V> spec;
  private final boolean table;
  private final boolean global;

  public SourceNode(SourceSpec<K, V> spec, boolean table) {
    this(spec, table, false);
  }

  /** What reads a global table. It is in no plan, and keeps no time. */
  public SourceNode(GlobalNode<K, V> table) {
    this(table.spec(), true, true);
  }

  private SourceNode(SourceSpec<K, V> spec, boolean table, boolean global) {
    this.spec = spec;
    this.table = table;
    this.global = global;
  }

  public boolean isGlobal() {
    return global;
  }

  public SourceSpec<K, V> spec() {
    return spec;
  }

  public boolean isTable() {
    return table;
  }

  @Override
  public String label() {
    return (global ? "global table " : "source ") + spec.name();
  }

  @Override
  public List<Node<?, ?>> parents() {
    return List.of();
  }

  @Override
  public boolean hasEventTime() {
    return !global && spec.delay() != null;
  }
}
