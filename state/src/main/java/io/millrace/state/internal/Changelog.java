package io.millrace.state.internal;

import org.jspecify.annotations.Nullable;

/** Takes one store's changelog records at a seal. A null value is a tombstone. */
public interface Changelog {
  void add(byte[] key, byte @Nullable [] value);
}
