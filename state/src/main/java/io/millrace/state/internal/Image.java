package io.millrace.state.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.state.Codec;
import io.millrace.state.internal.backend.Backend;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * A store's state as of one commit, in bytes that the caller may keep. Thread-safe. Any read may
 * throw {@link Outdated}.
 */
public final class Image {
  /** The backend has moved on or closed. Ask the {@link Overlay} for another image. */
  public static final class Outdated extends RuntimeException {
    private static final long serialVersionUID = 1;

    Outdated() {
      super(null, null, false, false);
    }
  }

  /** The newest first. */
  final Layer[] layers;

  final long epoch;
  private final Overlay overlay;
  private final Map<Integer, NavigableMap<Long, Long>> segments = new ConcurrentHashMap<>();

  Image(Overlay overlay, List<Layer> layers, long epoch) {
    this.overlay = overlay;
    this.layers = layers.toArray(new Layer[0]);
    this.epoch = epoch;
  }

  /** An entry of a {@link Store#map}. */
  public byte @Nullable [] get(int map, Key key) {
    return get(Layout.entryKey(map, key.bytes()));
  }

  /** An entry of one of the {@link #segments}. */
  public byte @Nullable [] get(int map, long serial, Key key) {
    return get(ByteWriter.concat(Layout.prefix(Layout.PAGE, map, serial), key.bytes()));
  }

  /** A {@link Store#number}. */
  public long number(String name, long initial) {
    byte[] stored = get(Store.NUMBERS, Key.of(name.getBytes(UTF_8)));
    return stored == null ? initial : Codec.longs().decode(stored);
  }

  /** The entries of a map from one key up to, and without, another; null is no upper bound. */
  public ImageCursor scan(int map, Key from, @Nullable Key to) {
    return new ImageCursor(this, Layout.prefix(Layout.ENTRY, map), from, to);
  }

  /** The serial of each of a {@link Store#segments}' segments, by its number. */
  public NavigableMap<Long, Long> segments(int map) {
    return segments.computeIfAbsent(map, this::readSegments);
  }

  private NavigableMap<Long, Long> readSegments(int map) {
    NavigableMap<Long, Long> serials = new TreeMap<>();
    ImageCursor headers =
        new ImageCursor(this, Layout.prefix(Layout.SEGMENT, map), Key.EMPTY, null);
    while (headers.next()) {
      serials.put(Segment.idOf(headers.value()), new ByteReader(headers.key()).readUnsigned());
    }
    return Collections.unmodifiableNavigableMap(serials);
  }

  /** What the backend alone holds, with keys as the layers have them. */
  List<Backend.Entry> stored(byte[] from, byte[] to, int limit) {
    byte[] name = overlay.prefix;
    return overlay
        .read(
            this,
            backend ->
                backend.range(ByteWriter.concat(name, from), ByteWriter.concat(name, to), limit))
        .stream()
        .map(
            entry ->
                new Backend.Entry(
                    Arrays.copyOfRange(entry.key(), name.length, entry.key().length),
                    entry.value().clone()))
        .toList();
  }

  private byte @Nullable [] get(byte[] bytes) {
    Key key = Key.of(bytes);
    for (Layer layer : layers) {
      int entry = layer.find(key);
      if (entry != Layer.ABSENT) {
        return layer.value(entry);
      }
    }
    byte[] stored =
        overlay.<byte @Nullable []>read(
            this, backend -> backend.get(ByteWriter.concat(overlay.prefix, bytes)));
    // The in-memory backend gives the very array that it holds.
    return stored == null ? null : stored.clone();
  }
}
