package io.millrace.internal.graph;

import io.millrace.state.Codec;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The nodes of a topology that is being built, parents first, and the mistakes seen so far. */
public final class Graph {
  /** A topology is run by recursion, one level for each stage. */
  private static final int MAX_DEPTH = 500;

  private final List<Node<?, ?>> nodes = new ArrayList<>();
  private final Map<Node<?, ?>, Integer> depths = new HashMap<>();
  private final List<String> mistakes = new ArrayList<>();
  private boolean built;

  public <N extends Node<?, ?>> N add(N node) {
    requireUnbuilt(node.label());
    int depth = 1;
    for (Node<?, ?> parent : node.parents()) {
      Integer above = depths.get(parent);
      if (above == null) {
        throw new IllegalArgumentException(
            node.label()
                + " takes a stream of another topology. Make all its inputs with one builder");
      }
      depth = Math.max(depth, above + 1);
    }
    if (depth > MAX_DEPTH) {
      throw new IllegalArgumentException(
          node.label()
              + " makes a chain of more than "
              + MAX_DEPTH
              + " stages, which is the limit");
    }
    depths.put(node, depth);
    nodes.add(node);
    return node;
  }

  public void requireUnbuilt(String addition) {
    if (built) {
      throw new IllegalStateException(
          "This topology has been built. Add " + addition + " before calling build()");
    }
  }

  /** Notes a mistake. They are reported together, at {@code build()}. */
  public void mistake(String whatAndFix) {
    mistakes.add(whatAndFix);
  }

  /** Takes back a mistake that a later call has put right. */
  public void withdraw(String whatAndFix) {
    mistakes.remove(whatAndFix);
  }

  /** The key codec, or after noting its absence, a stand-in that lets building go on. */
  public <T> Codec<T> requireKeyCodec(@Nullable Codec<T> codec, String place) {
    return codec != null
        ? codec
        : missing(place + " needs a key codec. Call withKeyCodec(...) before it");
  }

  /** The same for values. */
  public <T> Codec<T> requireValueCodec(@Nullable Codec<T> codec, String place) {
    return codec != null
        ? codec
        : missing(place + " needs a value codec. Call withValueCodec(...) before it");
  }

  public List<String> mistakes() {
    return List.copyOf(mistakes);
  }

  /** The nodes. No more can be added after this. */
  public List<Node<?, ?>> finish() {
    built = true;
    return List.copyOf(nodes);
  }

  private <T> Codec<T> missing(String mistake) {
    mistake(mistake);
    return Codec.of(
        "missing",
        value -> {
          throw new IllegalStateException(mistake);
        },
        bytes -> {
          throw new IllegalStateException(mistake);
        });
  }
}
