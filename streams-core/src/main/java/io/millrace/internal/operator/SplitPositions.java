package io.millrace.internal.operator;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.internal.wire.SplitState;
import io.millrace.internal.wire.Watermarks;
import io.millrace.state.Codec;
import io.millrace.state.internal.ByteWriter;
import io.millrace.state.internal.Key;
import io.millrace.state.internal.Placement;
import io.millrace.state.internal.StateCursor;
import io.millrace.state.internal.StateMap;
import io.millrace.state.internal.Store;
import io.millrace.state.internal.StoredLong;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The state of a source connector in one task. It is an operator without inputs, so that its
 * changelog is restored, resized and dropped like any other. A split's id is its key.
 */
public final class SplitPositions implements Operator {
  /** The watermark that the task has promised. A new split starts from it. */
  public final StoredLong watermark;

  /** The highest watermark of a finished split, or of other tasks that it has followed. */
  public final StoredLong highest;

  /** Empty unless the source is a table's. */
  public final SplitKeys keys;

  private final StateMap<SplitState> stored;

  /** Each listing is held against all of them, and is about as large. */
  private final Map<String, SplitState> all = new LinkedHashMap<>();

  /** Apart from the states, whose format earlier releases must still read. */
  private final StateMap<String> storedIdentities;

  private final Map<String, String> identities = new LinkedHashMap<>();

  private final StateMap<byte[]> memos;
  private final StateMap<byte[]> pages;

  public SplitPositions(Store store) {
    watermark = store.number("promised", Watermarks.UNKNOWN, StoredLong.OnResize.LOWEST);
    highest = store.number("highest", Watermarks.UNKNOWN, StoredLong.OnResize.HIGHEST);
    stored = store.map(1, SplitState.CODEC);
    for (StateCursor<SplitState> cursor = stored.scan(Key.EMPTY, null); cursor.next(); ) {
      all.put(new String(cursor.key().bytes(), UTF_8), cursor.value());
    }
    keys = new SplitKeys(store);
    memos = store.map(3, Codec.bytes());
    pages = store.map(6, Codec.bytes(), Placement.KEY_FIRST);
    storedIdentities = store.map(2, Codec.string());
    for (StateCursor<String> cursor = storedIdentities.scan(Key.EMPTY, null); cursor.next(); ) {
      identities.put(new String(cursor.key().bytes(), UTF_8), cursor.value());
    }
  }

  public static OperatorSpec<Void, Void> spec() {
    return new OperatorSpec<>(
        "positions", "", List.of(), false, (context, out) -> new SplitPositions(context.store()));
  }

  public static Key keyOf(String split) {
    return Key.of(split.getBytes(UTF_8));
  }

  public @Nullable SplitState get(String split) {
    return all.get(split);
  }

  public List<String> ids() {
    return List.copyOf(all.keySet());
  }

  public void put(String split, SplitState state) {
    if (!state.equals(all.put(split, state))) {
      stored.put(keyOf(split), state);
    }
  }

  public void forget(String split) {
    all.remove(split);
    stored.delete(keyOf(split));
    if (memo(split) != null) {
      memos.delete(keyOf(split));
    }
    List<Key> ofSplit = new ArrayList<>();
    for (StateCursor<byte[]> cursor = pages.scanPrefix(prefixOf(split).toKey()); cursor.next(); ) {
      ofSplit.add(cursor.key());
    }
    ofSplit.forEach(pages::delete);
  }

  public byte @Nullable [] memo(String split) {
    return memos.get(keyOf(split));
  }

  public void remember(String split, byte[] memo) {
    memos.put(keyOf(split), memo);
  }

  public void rememberPage(String split, long number, byte @Nullable [] page) {
    pages.set(pages.cell(prefixOf(split).writeOrdered(number).toKey()), page);
  }

  /** The first page whose number is at least this. */
  public byte @Nullable [] firstPage(String split, long from) {
    StateCursor<byte[]> cursor =
        pages.scan(prefixOf(split).writeOrdered(from).toKey(), prefixOf(split).toKey().prefixEnd());
    return cursor.next() ? cursor.value() : null;
  }

  private static ByteWriter prefixOf(String split) {
    return new ByteWriter().writeBytes(keyOf(split).bytes());
  }

  /** A copy of the identities that splits had when they were last listed, by id. */
  public Map<String, String> identities() {
    return new LinkedHashMap<>(identities);
  }

  public void identify(String split, String identity) {
    if (!identity.equals(identities.put(split, identity))) {
      storedIdentities.put(keyOf(split), identity);
    }
  }

  public void forgetIdentity(String split) {
    if (identities.remove(split) != null) {
      storedIdentities.delete(keyOf(split));
    }
  }

  @Override
  public long outputWatermark() {
    return Watermarks.NO_INPUT;
  }
}
