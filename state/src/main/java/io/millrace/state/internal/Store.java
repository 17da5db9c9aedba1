package io.millrace.state.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.state.Codec;
import io.millrace.state.internal.backend.Backend;
import io.millrace.state.internal.backend.StateBatch;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.function.UnaryOperator;

/**
 * One operator's state in one task: numbered maps that share a changelog. The numbers, from 1 to
 * 255, are part of the stored format. The task's worker owns it.
 */
public final class Store {
  /** A kind of collection that lives in a store. */
  interface Part extends Cache.Evictable {
    void seal(Changelog log);

    void checkpoint(StateBatch batch);

    void release();
  }

  static final int NUMBERS = 0;

  final String name;
  final Backend backend;
  final Cache cache;
  final byte[] prefix;

  final Map<Integer, Placement> placements = new TreeMap<>();
  final Map<String, StoredLong> storedNumbers = new TreeMap<>();
  private final Map<Integer, Part> parts = new TreeMap<>();
  private final List<Timers> timers = new ArrayList<>();
  private final List<Cache.Account> accounts = new ArrayList<>();
  private final StateMap<Long> numbers;

  public Store(String name, Backend backend, Cache cache) {
    this.name = name;
    this.backend = backend;
    this.cache = cache;
    this.prefix = Layout.storePrefix(name);
    this.numbers = map(NUMBERS, Codec.longs());
  }

  /** The changelog key of an entry of a {@link #map}. */
  public static byte[] changelogKey(int map, Key key) {
    return Layout.entryKey(map, key.bytes());
  }

  /** A map by record key, which is logged key by key. */
  public <V> StateMap<V> map(int id, Codec<V> codec) {
    return map(id, codec, Placement.KEY);
  }

  /** The same with other keys. */
  public <V> StateMap<V> map(int id, Codec<V> codec, Placement placement) {
    byte[] logPrefix = Layout.prefix(Layout.ENTRY, id);
    StateMap<V> map = new StateMap<>(cache, keyspace(logPrefix, codec), true);
    add(
        id,
        placement,
        new Part() {
          @Override
          public void seal(Changelog log) {
            map.seal((key, value) -> log.add(ByteWriter.concat(logPrefix, key.bytes()), value));
          }

          @Override
          public void checkpoint(StateBatch batch) {
            map.checkpoint(batch);
          }

          @Override
          public long bytes() {
            return map.bytes();
          }

          @Override
          public void evictWhile(BooleanSupplier wanted) {
            map.evictWhile(wanted);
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
    return segments(id, codec, Placement.KEY);
  }

  /** The same with other keys than record keys. */
  public <V> Segments<V> segments(int id, Codec<V> codec, Placement placement) {
    Segments<V> segments = new Segments<>(this, id, codec);
    add(id, placement, segments.part());
    return segments;
  }

  public Timers timers(int id) {
    return timers(id, key -> key);
  }

  /** Timers for other keys than record keys, which the function gives. */
  public Timers timers(int id, UnaryOperator<Key> ownerOf) {
    Placement placement =
        (slot, value, to) -> to.put(ownerOf.apply(Timers.timerOf(slot).key()), slot, value);
    Timers added = new Timers(map(id, Codec.booleans(), placement), cache, account());
    timers.add(added);
    cache.add(added);
    return added;
  }

  /** A durable number, such as a sequence or how far the operator has fired. */
  public StoredLong number(String name, long initial) {
    return number(name, initial, StoredLong.OnResize.SAME);
  }

  /** The same for one that differs between tasks. */
  public StoredLong number(String name, long initial, StoredLong.OnResize onResize) {
    StoredLong number = new StoredLong(numbers, Key.of(name.getBytes(UTF_8)), initial, onResize);
    storedNumbers.put(name, number);
    return number;
  }

  /** For heap that an operator holds beside its maps until its next flush. */
  public Cache.Account account() {
    Cache.Account account = cache.new Account();
    accounts.add(account);
    return account;
  }

  /** Decodes a value that was kept in this store as bytes. A failure means that state is unfit. */
  public <V> V decode(Codec<V> codec, byte[] stored) {
    return Keyspace.decode(name, codec, stored);
  }

  /** Says that the next seal has work to do, though no state may have changed. */
  public void markUnsealed() {
    cache.hasUnsealed = true;
  }

  /** Logs every change since the last seal. */
  public void seal(Changelog log) {
    timers.forEach(Timers::settle);
    parts.values().forEach(part -> part.seal(log));
  }

  /** Adds every change since the last checkpoint to the batch. Follows a seal at once. */
  public void checkpoint(StateBatch batch) {
    parts.values().forEach(part -> part.checkpoint(batch));
  }

  /** Forgets all that is cached. The store must not be used again. */
  public void release() {
    parts.values().forEach(Part::release);
    parts.values().forEach(cache::remove);
    timers.forEach(cache::remove);
    accounts.forEach(account -> account.set(0));
  }

  <V> Keyspace<V> keyspace(byte[] mapPrefix, Codec<V> codec) {
    return new Keyspace<>(name, backend, cache, ByteWriter.concat(prefix, mapPrefix), codec);
  }

  private void add(int id, Placement placement, Part part) {
    if (id < 0 || id > 255 || parts.putIfAbsent(id, part) != null) {
      throw new IllegalArgumentException("'" + name + "' cannot use the map number " + id);
    }
    placements.put(id, placement);
    cache.add(part);
  }
}
