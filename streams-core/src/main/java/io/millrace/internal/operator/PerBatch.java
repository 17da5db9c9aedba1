package io.millrace.internal.operator;

import static java.util.Objects.requireNonNull;

import io.millrace.internal.wire.Stamp;
import io.millrace.internal.wire.Watermarks;
import io.millrace.state.Codec;
import io.millrace.state.internal.ByteReader;
import io.millrace.state.internal.ByteWriter;
import io.millrace.state.internal.Key;
import io.millrace.state.internal.Placement;
import io.millrace.state.internal.Segments;
import io.millrace.state.internal.StateCursor;
import io.millrace.state.internal.StateMap;
import io.millrace.state.internal.Store;
import io.millrace.state.internal.StoredLong;
import io.millrace.windowing.internal.Bookmark;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Holds each batch's values until the watermark ends it, and then visits its keys one by one.
 *
 * <p>A batch is one segment of the store, with an entry for each value, so that a large batch is
 * never one large record. An entry without a sequence number holds no value, and only asks for a
 * visit. Batch {@code n} covers the times from {@code n} intervals up to {@code n + 1}.
 *
 * <p>Batches may take longer than their interval, and then some are always due. So input is read
 * once for each step in which a batch has ended. More would only move a backlog into the store.
 */
public final class PerBatch<K, V, R> implements Operator {
  /**
   * What to do with each batch.
   *
   * @param always a key that is visited in every batch, even in an empty one
   */
  public record Spec<K, V, R>(
      long intervalMillis,
      Codec<K> keys,
      Input<V> input,
      @Nullable K always,
      Consumer<PerBatch<K, V, R>.Visit> logic) {}

  /** One key in one batch that has ended. */
  public final class Visit {
    private final long batch;
    private final Key key;

    /** Null once they are too many for the heap. */
    private @Nullable List<V> values = new ArrayList<>();

    private long bytes;
    private boolean ended;

    private Visit(long batch, Key key) {
      this.batch = batch;
      this.key = key;
    }

    public long batch() {
      return batch;
    }

    public K key() {
      return spec.keys().decode(key.bytes());
    }

    /** In the order of their arrival. A very long list is valid only during the visit. */
    public List<V> values() {
      return values != null ? values : values(value -> value);
    }

    /** The same for what the function gives for each, without its nulls. */
    public <T> List<T> values(Function<V, @Nullable T> pick) {
      if (values != null) {
        return values.stream().<T>flatMap(value -> Stream.ofNullable(pick.apply(value))).toList();
      }
      Key start = slotOf(key).toKey();
      return new StoredValues<T>(
          start.next(),
          from -> batches.open(batch).scan(from, start.prefixEnd()),
          entry -> pick.apply(decode(entry.value())),
          () -> !ended);
    }

    private void add(byte[] value) {
      bytes += VALUE_BYTES + 2L * value.length;
      values = bytes > MAX_VISIT_BYTES ? null : values;
      if (values != null) {
        values.add(decode(value));
      }
    }

    private void run() {
      context.perform(key, "a batch", stamp(), this::encoded, () -> spec.logic().accept(this));
      ended = true;
    }

    private Stream<byte[]> encoded() {
      return values().stream().map(valueCodec.withoutConversion()::encode);
    }

    private Stamp stamp() {
      return context.stampAt((batch + 1) * spec.intervalMillis() - 1);
    }

    public <S> Optional<S> state(Codec<S> codec) {
      return Optional.ofNullable(states.get(key)).map(bytes -> store.decode(codec, bytes));
    }

    /** Sets the key's state, or deletes it. One that is as it was is not logged again. */
    public <S> void setState(Codec<S> codec, Optional<S> state) {
      byte[] bytes = state.map(codec::encode).orElse(null);
      if (!Arrays.equals(bytes, states.get(key))) {
        states.set(states.cell(key), bytes);
      }
    }

    /** Asks for a visit so many batches later, whether or not the key has values then. */
    public void revisitAfter(long batches) {
      askForVisit(batch + batches, key);
    }

    public void emit(R result) {
      out.accept(key(), result, stamp());
    }
  }

  /** Up to this, a key's values are an ordinary list, which user code may change and keep. */
  private static final long MAX_VISIT_BYTES = Runtime.getRuntime().maxMemory() / 8;

  /** A value's objects, beside twice its encoding. */
  private static final int VALUE_BYTES = 64;

  private static final long NOT_STARTED = Long.MIN_VALUE;

  private final OperatorContext context;
  private final Spec<K, V, R> spec;
  private final Receiver<K, R> out;
  private final Store store;
  private final Codec<V> valueCodec;
  private final Segments<byte[]> batches;
  private final StateMap<byte[]> states;
  private final Bookmark place;
  private final StoredLong arrivals;

  /** The first batch that is not done. */
  private final StoredLong next;

  private final @Nullable Key always;
  private boolean awaitsInput;

  public PerBatch(OperatorContext context, Spec<K, V, R> spec, Receiver<K, R> out) {
    this.context = context;
    this.spec = spec;
    this.out = out;
    this.store = context.store();
    this.valueCodec = requireNonNull(spec.input().codec());
    this.batches = store.segments(1, Codec.bytes(), Placement.KEY_FIRST);
    this.states = store.map(2, Codec.bytes());
    this.place = new Bookmark(store, 3, Placement.NONE);
    this.arrivals = store.number("arrivals", 0, StoredLong.OnResize.HIGHEST);
    this.next = store.number("next", NOT_STARTED);
    this.always =
        Optional.ofNullable(spec.always())
            .map(key -> Key.of(spec.keys().encode(key)))
            .filter(context::owns)
            .orElse(null);
    context.bind(spec.input(), (key, value, stamp) -> hold(key, requireNonNull(value), stamp));
  }

  private void hold(Key key, V value, Stamp stamp) {
    // A stream that a new version has added may start on a clock that is behind.
    long batch = batchOf(Math.max(stamp.time(), context.watermark()));
    Key slot = slotOf(key).writeOrdered(arrivals.getAndIncrement()).toKey();
    batches.open(batch).put(slot, valueCodec.encode(value));
  }

  @Override
  public boolean advance() {
    if (!Watermarks.isTime(context.watermark())) {
      return true;
    }
    if (awaitsInput) {
      return false;
    }
    long open = batchOf(context.watermark());
    while (true) {
      if (always == null || next.get() == NOT_STARTED) {
        next.set(Math.min(open, batches.first()));
      }
      long batch = next.get();
      if (batch >= open) {
        awaitsInput = false;
        return true;
      }
      if (always != null) {
        askForVisit(batch, always);
      }
      if (!visitKeys(batch)) {
        return false;
      }
      batches.drop(batch);
      place.reset();
      next.set(batch + 1);
      awaitsInput = true;
      if (batch + 1 < open && context.shouldYield()) {
        return false;
      }
    }
  }

  @Override
  public boolean awaitsInput() {
    return awaitsInput;
  }

  @Override
  public void inputAdmitted() {
    awaitsInput = false;
  }

  @Override
  public long overdueMillis() {
    return next.get() != NOT_STARTED && next.get() + 1 < batchOf(context.watermark())
        ? Math.max(0, context.nowMillis() - (next.get() + 1) * spec.intervalMillis())
        : 0;
  }

  @Override
  public long outputWatermark() {
    return next.get() == NOT_STARTED ? Watermarks.UNKNOWN : next.get() * spec.intervalMillis();
  }

  /** Says whether it got to the end of the batch. */
  private boolean visitKeys(long batch) {
    StateCursor<byte[]> cursor = batches.open(batch).scan(place.next(), null);
    Visit visit = null;
    Key last = Key.EMPTY;
    while (cursor.next()) {
      ByteReader slot = new ByteReader(cursor.key().bytes());
      Key key = Key.of(slot.readBytes());
      if (visit != null && !visit.key.equals(key)) {
        visit.run();
        visit = null;
        if (context.shouldYield()) {
          place.moveAfter(last);
          return false;
        }
      }
      if (visit == null) {
        visit = new Visit(batch, key);
      }
      if (slot.hasMore()) {
        visit.add(cursor.value());
      }
      last = cursor.key();
    }
    if (visit != null) {
      visit.run();
    }
    return true;
  }

  private V decode(byte[] value) {
    return store.decode(valueCodec, value.clone());
  }

  private void askForVisit(long batch, Key key) {
    batches.open(batch).put(slotOf(key).toKey(), new byte[0]);
  }

  private long batchOf(long time) {
    return Math.floorDiv(time, spec.intervalMillis());
  }

  private static ByteWriter slotOf(Key key) {
    return new ByteWriter().writeBytes(key.bytes());
  }
}
