package io.millrace.internal.operator;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.state.Codec;
import io.millrace.state.internal.ByteReader;
import io.millrace.state.internal.ByteWriter;
import io.millrace.state.internal.Key;
import io.millrace.state.internal.Placement;
import io.millrace.state.internal.StateCursor;
import io.millrace.state.internal.StateMap;
import io.millrace.state.internal.Store;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The keys that a table has got from each of one task's splits. That task's worker owns it. */
public final class SplitKeys {
  /** Where a split last had a key: in which version, at which position, and when it was read. */
  public record Sighting(String version, long number, long millis) {
    private static final int FORMAT = 1;
    private static final Codec<Sighting> CODEC =
        Codec.of("split key", Sighting::encode, Sighting::decode);

    private byte[] encode() {
      ByteWriter out = new ByteWriter().writeByte(FORMAT).writeString(version);
      return out.writeSigned(number).writeSigned(millis).toArray();
    }

    private static Sighting decode(byte[] bytes) {
      ByteReader in = new ByteReader(bytes).expectVersion(FORMAT, "A split's key");
      return new Sighting(in.readString(), in.readSigned(), in.readSigned());
    }
  }

  /** One of a split's keys. */
  public record Entry(Key key, Sighting sighting) {}

  /**
   * What holds for all of a split's keys.
   *
   * @param version the one that was read last
   * @param mixed whether some keys may be of earlier ones
   * @param knownUpTo the table had the rows up to this position before their keys were kept
   */
  public record Summary(String version, boolean mixed, long knownUpTo) {
    private static final int FORMAT = 1;
    private static final Codec<Summary> CODEC =
        Codec.of("split keys", Summary::encode, Summary::decode);

    private byte[] encode() {
      ByteWriter out = new ByteWriter().writeByte(FORMAT).writeString(version);
      return out.writeByte(mixed ? 1 : 0).writeSigned(knownUpTo).toArray();
    }

    private static Summary decode(byte[] bytes) {
      ByteReader in = new ByteReader(bytes).expectVersion(FORMAT, "A split's keys");
      return new Summary(in.readString(), in.readBelow(2) == 1, in.readSigned());
    }
  }

  private final StateMap<Sighting> sightings;
  private final StateMap<Summary> stored;
  private final Map<String, Summary> summaries = new LinkedHashMap<>();

  SplitKeys(Store store) {
    sightings = store.map(4, Sighting.CODEC, Placement.KEY_FIRST);
    stored = store.map(5, Summary.CODEC);
    for (StateCursor<Summary> cursor = stored.scan(Key.EMPTY, null); cursor.next(); ) {
      summaries.put(new String(cursor.key().bytes(), UTF_8), cursor.value());
    }
  }

  /** By the split's id. Not a copy. */
  public Map<String, Summary> summaries() {
    return Collections.unmodifiableMap(summaries);
  }

  public void summarize(String split, Summary summary) {
    summaries.put(split, summary);
    stored.put(SplitPositions.keyOf(split), summary);
  }

  /** For a split that has no keys left. */
  public void forget(String split) {
    summaries.remove(split);
    stored.delete(SplitPositions.keyOf(split));
  }

  public @Nullable Sighting get(String split, Key key) {
    return sightings.read(slot(split, key));
  }

  public void put(String split, Key key, Sighting sighting) {
    sightings.put(slot(split, key), sighting);
  }

  public void delete(String split, Key key) {
    sightings.delete(slot(split, key));
  }

  /** Walks a split's keys in order, from one on, until the visitor says no. */
  public boolean visit(String split, Key from, Predicate<Entry> visitor) {
    StateCursor<Sighting> cursor =
        sightings.scan(slot(split, from), slot(split, Key.EMPTY).prefixEnd());
    while (cursor.next()) {
      Key key = Key.of(new ByteReader(cursor.key().bytes()).skipBytes().readRest());
      if (!visitor.test(new Entry(key, cursor.value()))) {
        return false;
      }
    }
    return true;
  }

  private static Key slot(String split, Key key) {
    byte[] prefix = new ByteWriter().writeBytes(split.getBytes(UTF_8)).toArray();
    return Key.of(ByteWriter.concat(prefix, key.bytes()));
  }
}
