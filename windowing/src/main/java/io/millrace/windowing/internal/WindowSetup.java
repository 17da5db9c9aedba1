package io.millrace.windowing.internal;

import io.millrace.state.Codec;
import io.millrace.state.internal.Key;
import io.millrace.state.internal.Store;
import io.millrace.windowing.Aggregator;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What every algorithm is given. */
record WindowSetup<V, A>(
    Recipe<V, A, ?> recipe,
    Store store,
    boolean updates,
    BooleanSupplier shouldYield,
    RowSink<A> out,
    KeyWork keyWork) {
  Aggregator<? super V, A, ?> aggregator() {
    return recipe.aggregator();
  }

  Codec<A> codec() {
    return aggregator().codec();
  }

  boolean mustYield() {
    return shouldYield.getAsBoolean();
  }

  /** Runs work that merges these parts of one key. */
  void merging(Key key, long time, Supplier<Stream<A>> parts, Runnable work) {
    keyWork.run(key, time, () -> parts.get().map(codec()::encode), work);
  }

  /** Merges a copy of the later into the earlier, which the caller gives up. */
  A absorb(@Nullable A earlier, A later) {
    return aggregator().merge(earlier, codec().copy(later));
  }

  /** Merges into something new, and leaves both as they are. */
  A merged(A earlier, A later) {
    return absorb(codec().copy(earlier), later);
  }
}
