package io.millrace.internal.graph;

import io.millrace.internal.operator.Input;
import io.millrace.state.Codec;

/**
 * The way from a node into one input of a keyed operator. The key codec decides the owning task.
 */
public record Edge<K, V>(Node<K, V> from, Codec<K> keyCodec, Input<V> input) {}
