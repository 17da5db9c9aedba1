package io.millrace.state.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.state.Codec;
import io.millrace.state.internal.backend.Backend;
import io.millrace.state.internal.backend.Batch;
import java.util.Map;
import java.util.TreeMap;

/**
 * One operator's state in one task: numbered maps that share a changelog. The numbers, from 1 to
 * 255, are part of the stored format. The task's worker owns it.
 */
public final class Store {
  /** A kind of collection that lives in a store. */
  interface Part {
    void seal(Changelog log);

    void checkpoint(Batch batch);

    void release();
  }

  final String name;
  final Backend backend;
  final Cache cache;
  final byte[] prefix;

  private final Map<Integer, Part> parts = new TreeMap<>();
  private final StateMap<Long> numbers;

  public Store(String name, Backend backend, Cache cache) {
    this.name = name;
    this.backend = backend;
    this.cache = cache;
    this.prefix = Layout.storePrefix(name);
    this.numbers = map(0, Codec.longs());
  }

  /** A map that is logged key by key. */
  public <V> StateMap<V> map(int id, Codec<V> codec) {
    byte[] logPrefix = Layout.prefix(Layout.ENTRY, id);
    StateMap<V> map = new StateMap<>(cache, shelf(logPrefix, codec), true);
    add(
        id,
        new Part() {
          @Override
          public void seal(Changelog log) {
            map.seal((key, value) -> log.add(ByteWriter.concat(logPrefix, key.bytes()), value));
          }

          @Override
          public void checkpoint(Batch batch) {
            map.checkpoint(batch);
          }

          @Override
          public void release() {
            map.release();
          }
        });
    return map;
  }

  /** Maps that are logged in pages and dropped whole, for state that expires with time. */
  public <V> Segments<V> segments(int id, Codec<V> codec) {
    Segments<V> segments = new Segments<>(this, id, codec);
    add(id, segments.part());
    return segments;
  }

  public Timers timers(int id) {
    return new Timers(map(id, Codec.booleans()));
  }

  /** A durable number, such as a sequence or how far the operator has fired. */
  public StoredLong number(String name, long initial) {
    return new StoredLong(numbers, Key.of(name.getBytes(UTF_8)), initial);
  }

  /** Decodes a value that was kept in this store as bytes. A failure means that state is unfit. */
  public <V> V decode(Codec<V> codec, byte[] stored) {
    return Shelf.decode(name, codec, stored);
  }

  /** Logs every change since the last seal. */
  public void seal(Changelog log) {
    parts.values().forEach(part -> part.seal(log));
  }

  /** Adds every change since the last checkpoint to the batch. Follows a seal at once. */
  public void checkpoint(Batch batch) {
    parts.values().forEach(part -> part.checkpoint(batch));
  }

  /** Forgets all that is cached. The store must not be used again. */
  public void release() {
    parts.values().forEach(Part::release);
  }

  <V> Shelf<V> shelf(byte[] mapPrefix, Codec<V> codec) {
    return new Shelf<>(name, backend, ByteWriter.concat(prefix, mapPrefix), codec);
  }

  private void add(int id, Part part) {
    if (id < 0 || id > 255 || parts.putIfAbsent(id, part) != null) {
      throw new IllegalArgumentException("'" + name + "' cannot use the map number " + id);
    }
  }
}
