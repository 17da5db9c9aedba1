package io.millrace.state.internal;

import static java.util.Objects.requireNonNull;

import io.millrace.state.internal.backend.Backend;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/**
 * Walks a key range of an {@link Image} in order. It holds nothing to close, and only a short run
 * of the backend's entries. One thread owns it.
 */
public final class ImageCursor {
  private static final int MAX_READ = 256;

  private final Image image;
  private final int prefixBytes;
  private final byte[] to;
  private final int[][] orders;
  private final int[] places;
  private final Deque<Backend.Entry> stored = new ArrayDeque<>();
  private byte @Nullable [] readFrom;
  private int readLimit = 2;
  private byte[] key = {};
  private byte @Nullable [] value;

  ImageCursor(Image image, byte[] prefix, Key from, @Nullable Key to) {
    byte[] first = ByteWriter.concat(prefix, from.bytes());
    this.image = image;
    this.prefixBytes = prefix.length;
    this.to = to == null ? Layout.end(prefix) : ByteWriter.concat(prefix, to.bytes());
    this.readFrom = first;
    this.orders = new int[image.layers.length][];
    this.places = new int[orders.length];
    for (int i = 0; i < orders.length; i++) {
      orders[i] = image.layers[i].inOrder(prefix);
      places[i] = firstFrom(image.layers[i], orders[i], first);
    }
  }

  /** Moves to the next entry, if there is one. */
  public boolean next() {
    do {
      byte[] lowest = lowestKey();
      if (Arrays.compareUnsigned(lowest, to) >= 0) {
        return false;
      }
      key = lowest;
      if (!stored.isEmpty() && Arrays.equals(stored.getFirst().key(), key)) {
        value = stored.removeFirst().value();
      }
      for (int i = orders.length - 1; i >= 0; i--) {
        if (places[i] < orders[i].length && image.layers[i].compare(entry(i), key) == 0) {
          value = image.layers[i].value(entry(i));
          places[i]++;
        }
      }
    } while (value == null);
    return true;
  }

  public byte[] key() {
    return Arrays.copyOfRange(key, prefixBytes, key.length);
  }

  public byte[] value() {
    return requireNonNull(value);
  }

  private byte[] lowestKey() {
    if (stored.isEmpty() && readFrom != null) {
      readMore(readFrom);
    }
    byte[] lowest = stored.isEmpty() ? to : stored.getFirst().key();
    for (int i = 0; i < orders.length; i++) {
      if (places[i] < orders[i].length && image.layers[i].compare(entry(i), lowest) < 0) {
        lowest = image.layers[i].key(entry(i));
      }
    }
    return lowest;
  }

  private void readMore(byte[] from) {
    readFrom = image.readStored(from, to, readLimit, stored);
    readLimit = Math.min(MAX_READ, 2 * readLimit);
  }

  private int entry(int layer) {
    return orders[layer][places[layer]];
  }

  private static int firstFrom(Layer layer, int[] order, byte[] key) {
    int low = 0;
    int high = order.length;
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (layer.compare(order[middle], key) < 0) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }
}
