package io.millrace.state.internal;

import io.millrace.state.internal.backend.Backend;
import io.millrace.state.internal.backend.StateBatch;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.locks.StampedLock;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A store's committed state, for other threads to read: the commits that the backend does not yet
 * hold, as {@link Layer}s over it. The cache is no use for that, since it is its worker's alone and
 * runs ahead of the commits. Thread-safe.
 *
 * <p>Each commit publishes a new {@link Image}, so readers share no lock with writers. An image
 * stays right while the backend is being written, because its layers cover every key that the write
 * touches. It is wrong once a <em>later</em> write has begun, which changes the <em>epoch</em>: a
 * reader checks that after each read of the backend, and starts again.
 */
public final class Overlay {
  /** A layer is merged with newer ones that are a quarter of its size, so there are few. */
  private static final int MERGE_RATIO = 4;

  private static final long MAX_MERGED_BYTES = 256 << 20;

  final byte[] prefix;
  private final Backend backend;

  /** Read-locked for one call of the backend at a time, so that it is never closed under one. */
  private final StampedLock gate = new StampedLock();

  private volatile @Nullable Image image;
  private volatile long epoch;

  /** How many of the oldest layers a write under way is storing. They are merged with no others. */
  private volatile int storing;

  private boolean closed;

  public Overlay(String storeName, Backend backend) {
    this.prefix = Layout.storePrefix(storeName);
    this.backend = backend;
  }

  /** The latest state; null while none can be read. */
  public @Nullable Image image() {
    return image;
  }

  /** The writes of one of this store's batches, from one on. */
  public Layer layerOf(StateBatch batch, int from) {
    return Layer.of(batch, from, prefix.length);
  }

  /** Starts again from these layers alone. Nothing may be writing to the backend. */
  public synchronized void open(List<Layer> layers) {
    withdraw();
    if (!closed) {
      publish(layers);
    }
  }

  /** Shows one more commit, and then tidies up. */
  public synchronized void add(Layer layer) {
    List<Layer> layers = new ArrayList<>(layers());
    if (image == null) {
      return;
    }
    layers.add(0, layer);
    publish(layers);
    int run = 1;
    long bytes = layer.bytes();
    while (run < layers.size() - storing
        && layers.get(run).bytes() <= Math.min(MERGE_RATIO * bytes, MAX_MERGED_BYTES - bytes)) {
      bytes += layers.get(run++).bytes();
    }
    if (run > 1) {
      Layer merged = Layer.merge(layers.subList(0, run));
      layers.subList(0, run).clear();
      layers.add(0, merged);
      publish(layers);
    }
  }

  /** Call before the backend is brought up to the latest image. */
  public synchronized void beforeWrite() {
    if (image != null) {
      afterWrite(false);
      storing = layers().size();
      Image next = new Image(this, layers(), epoch + 1);
      epoch = next.epoch;
      image = next;
    }
  }

  /**
   * Call once that is done; again does no harm.
   *
   * @param keep whether the stored layers stay, as they are quicker to read than the backend
   */
  public void afterWrite(boolean keep) {
    if (storing > 0) {
      synchronized (this) {
        if (!keep && image != null) {
          publish(layers().subList(0, layers().size() - storing));
        }
        storing = 0;
      }
    }
  }

  /** Lets nothing be read until the next {@link #open}. */
  public synchronized void withdraw() {
    epoch = epoch + 1;
    image = null;
    storing = 0;
  }

  /** After this the backend may be closed. It waits only for calls of it that have begun. */
  public synchronized void close() {
    closed = true;
    withdraw();
    gate.unlockWrite(gate.writeLock());
  }

  /** About the heap that it holds. */
  public long bytes() {
    return layers().stream().mapToLong(Layer::bytes).sum();
  }

  <T extends @Nullable Object> T read(Image reader, Function<Backend, T> call) {
    // Before the lock too, so that a stream of readers cannot keep closing waiting.
    check(reader);
    long stamp = gate.readLock();
    try {
      check(reader);
      T result = call.apply(backend);
      check(reader);
      return result;
    } finally {
      gate.unlockRead(stamp);
    }
  }

  private void check(Image reader) {
    if (reader.epoch != epoch) {
      throw new Image.Outdated();
    }
  }

  private List<Layer> layers() {
    Image latest = image;
    return latest == null ? List.of() : Arrays.asList(latest.layers);
  }

  private void publish(List<Layer> layers) {
    image = new Image(this, layers, epoch);
  }
}
