package io.millrace.query;

import io.millrace.state.Codec;
import java.util.Optional;

/**
 * A handle on one operator's committed state. It is thread-safe, holds nothing to close, and stays
 * valid as tasks come and go. A read that this instance cannot answer throws {@link
 * StateUnavailableException}. What a read returns is the caller's own.
 */
public sealed interface StateView<K, V> permits TableView, WindowView {
  /** Where a key's state is, as of the last rebalance. */
  Location locate(K key);

  Codec<K> keyCodec();

  /** Empty where the operator does not know it, as for a join. */
  Optional<Codec<V>> valueCodec();
}
