package io.millrace.state.internal;

import io.millrace.state.Codec;
import io.millrace.state.CodecUnavailableException;
import io.millrace.state.internal.backend.Backend;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Where and how one map lies in the backend: a key prefix, and a codec for the values. */
record Keyspace<V>(String storeName, Backend backend, Cache cache, byte[] prefix, Codec<V> codec) {
  byte[] storedKey(Key key) {
    return ByteWriter.concat(prefix, key.bytes());
  }

  Key keyOf(Backend.Entry entry) {
    return Key.of(Arrays.copyOfRange(entry.key(), prefix.length, entry.key().length));
  }

  byte @Nullable [] get(Key key) {
    cache.misses++;
    return backend.get(storedKey(key));
  }

  List<byte @Nullable []> getAll(List<Key> keys) {
    cache.misses += keys.size();
    return keys.isEmpty() ? List.of() : backend.getAll(keys.stream().map(this::storedKey).toList());
  }

  List<Backend.Entry> range(Key from, @Nullable Key to, int limit) {
    return backend.range(storedKey(from), to == null ? Layout.end(prefix) : storedKey(to), limit);
  }

  /** Where to go on after a {@link #range}; null if nothing follows it. */
  @Nullable Key resumeAfter(List<Backend.Entry> run, int limit) {
    return Backend.isFull(run, limit) ? keyOf(run.get(run.size() - 1)).next() : null;
  }

  byte[] encode(V value) {
    return codec.encode(value);
  }

  V decode(byte[] stored) {
    return decode(storeName, codec, stored);
  }

  static <V> V decode(String storeName, Codec<V> codec, byte[] stored) {
    try {
      return Accepted.decode(codec, stored);
    } catch (CodecUnavailableException e) {
      throw e;
    } catch (Exception e) {
      // The fault may be the codec's, or its service's, so this is no ground to give the state up.
      throw new CorruptDataException(
          "The state of '%s' cannot be decoded as %s: the codec threw %s. The state is unchanged. Mend the codec, or go back to the version that wrote it"
              .formatted(storeName, codec.format(), e.getClass().getName()),
          e);
    }
  }
}
