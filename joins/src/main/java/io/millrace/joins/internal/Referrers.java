package io.millrace.joins.internal;

import static java.util.Objects.requireNonNull;

import io.millrace.state.Codec;
import io.millrace.state.internal.ByteReader;
import io.millrace.state.internal.ByteWriter;
import io.millrace.state.internal.Cell;
import io.millrace.state.internal.Key;
import io.millrace.state.internal.Placement;
import io.millrace.state.internal.StateCursor;
import io.millrace.state.internal.StateMap;
import io.millrace.state.internal.Store;
import java.util.Arrays;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The left keys that refer to each right key. The first few lie in a page under the right key
 * itself, so an ordinary key costs one point lookup. The rest have an entry each, and the page's
 * number counts them. The task's worker owns it.
 */
final class Referrers {
  /** A changed page is logged whole, so it stays small. */
  private static final int PAGE_KEYS = 16;

  private final StateMap<byte[]> pages;
  private final StateMap<Boolean> overflow;

  /** Uses two map numbers. */
  Referrers(Store store, int firstMap) {
    pages = store.map(firstMap, EntryPage.CODEC);
    overflow = store.map(firstMap + 1, Codec.booleans(), Placement.KEY_FIRST);
  }

  StateMap<?> pages() {
    return pages;
  }

  boolean hasAny(Key key) {
    return pages.get(key) != null;
  }

  /** Adds a left key that is not among them. */
  void add(Key key, Key leftKey) {
    Cell<byte[]> cell = pages.cell(key);
    byte[] page = Objects.requireNonNullElse(cell.value(), EntryPage.EMPTY);
    if (EntryPage.count(page) < PAGE_KEYS) {
      pages.set(cell, plus(page, leftKey.bytes()));
    } else {
      overflow.put(slot(key, leftKey), true);
      pages.set(cell, EntryPage.withNumber(page, EntryPage.number(page) + 1));
    }
  }

  /** Removes a left key that is among them. */
  void remove(Key key, Key leftKey) {
    Cell<byte[]> cell = pages.cell(key);
    byte[] page = requireNonNull(cell.value(), "a row left a key that it did not refer to");
    byte[] rest = EntryPage.empty(EntryPage.number(page));
    for (ByteReader in = EntryPage.entries(page); in.hasMore(); ) {
      byte[] other = in.readBytes();
      if (!Arrays.equals(other, leftKey.bytes())) {
        rest = plus(rest, other);
      }
    }
    if (rest.length == page.length) {
      overflow.delete(slot(key, leftKey));
      rest = EntryPage.withNumber(page, EntryPage.number(page) - 1);
    }
    pages.set(cell, Arrays.equals(rest, EntryPage.EMPTY) ? null : rest);
  }

  /**
   * Passes on a key's left keys, and at least one of them before it yields.
   *
   * @param from where an earlier call stopped, or the empty key
   * @return where it stopped to yield; null if it has finished
   */
  @Nullable Key forEach(Key key, Key from, BooleanSupplier shouldYield, Consumer<Key> action) {
    byte[] page = Objects.requireNonNullElse(pages.get(key), EntryPage.EMPTY);
    if (from.equals(Key.EMPTY)) {
      for (ByteReader in = EntryPage.entries(page); in.hasMore(); ) {
        action.accept(Key.of(in.readBytes()));
      }
    }
    if (EntryPage.number(page) > 0) {
      Key prefix = slot(key, Key.EMPTY);
      StateCursor<Boolean> cursor = overflow.scan(slot(key, from), prefix.prefixEnd());
      for (boolean first = true; cursor.next(); first = false) {
        byte[] slot = cursor.key().bytes();
        Key leftKey = Key.of(Arrays.copyOfRange(slot, prefix.bytes().length, slot.length));
        if (!first && shouldYield.getAsBoolean()) {
          return leftKey;
        }
        action.accept(leftKey);
      }
    }
    return null;
  }

  private static byte[] plus(byte[] page, byte[] leftKey) {
    return EntryPage.plus(page, new ByteWriter().writeBytes(leftKey));
  }

  private static Key slot(Key key, Key leftKey) {
    return new ByteWriter().writeBytes(key.bytes()).writeRaw(leftKey.bytes()).toKey();
  }
}
