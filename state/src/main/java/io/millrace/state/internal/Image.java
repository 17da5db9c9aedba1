package io.millrace.state.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.state.Codec;
import io.millrace.state.internal.backend.Backend;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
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

  Image(Overlay overlay, List<Layer> layers, long epoch) {
    this.overlay = overlay;
    this.layers = layers.toArray(new Layer[0]);
    this.epoch = epoch;
  }

  /** An entry of a {@link Store#map}. */
  public byte @Nullable [] get(int map, Key key) {
    return get(Layout.entryKey(map, key.bytes()));
  }

  /** An entry of one of the {@linkplain #visitSegments segments}. */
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

  /** Takes a segment of a {@link Store#segments}, and says whether it wants the next. */
  @FunctionalInterface
  public interface SegmentVisitor {
    boolean visit(long id, long serial);
  }

  /** Visits the segments from a number on, in order. */
  public void visitSegments(int map, long from, SegmentVisitor visitor) {
    ImageCursor directory =
        new ImageCursor(
            this, Layout.prefix(Layout.DIRECTORY, map), Layout.directoryKey(from), null);
    while (directory.next()) {
      long serial = Codec.longs().decode(directory.value());
      if (get(Layout.prefix(Layout.SEGMENT, map, serial)) != null
          && !visitor.visit(new ByteReader(directory.key()).readOrdered(), serial)) {
        return;
      }
    }
  }

  /**
   * Adds a run of what the backend alone holds, with keys as the layers have them.
   *
   * @return where to go on; null if nothing follows
   */
  byte @Nullable [] readStored(byte[] from, byte[] to, int limit, Deque<Backend.Entry> into) {
    byte[] name = overlay.prefix;
    List<Backend.Entry> run =
        overlay.read(
            this,
            backend ->
                backend.range(ByteWriter.concat(name, from), ByteWriter.concat(name, to), limit));
    run.forEach(
        entry -> into.add(new Backend.Entry(withoutName(entry.key()), entry.value().clone())));
    byte[] next = Backend.resumeAfter(run, limit);
    return next == null ? null : withoutName(next);
  }

  private byte[] withoutName(byte[] key) {
    return Arrays.copyOfRange(key, overlay.prefix.length, key.length);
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
