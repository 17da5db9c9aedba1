package io.millrace.internal.graph;

import io.millrace.connect.internal.SinkSpec;
import java.util.List;
import java.util.Objects;

/** The end of a stream. A Kafka sink here has both its codecs. */
public final class SinkNode<K, V> implements Node<K, V> {
  private final Node<K, V> parent;
  private final SinkSpec<K, V> sink;

  public SinkNode(Node<K, V> parent, SinkSpec<K, V> sink) {
    this.parent = parent;
    this.sink = sink;
  }

  public static String label(SinkSpec<?, ?> sink) {
    if (sink instanceof SinkSpec.Connected<?, ?> connected) {
      return "sink '" + connected.name() + "'";
    }
    return sink instanceof SinkSpec.Kafka<?, ?> kafka
        ? "sink " + Objects.requireNonNullElse(kafka.topic(), "(topic chosen per record)")
        : ((SinkSpec.Callback<?, ?>) sink).name();
  }

  public SinkSpec<K, V> sink() {
    return sink;
  }

  @Override
  public String label() {
    return label(sink);
  }

  @Override
  public List<Node<K, V>> parents() {
    return List.of(parent);
  }
}
