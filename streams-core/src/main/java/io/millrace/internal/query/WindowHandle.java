package io.millrace.internal.query;

import io.millrace.internal.graph.OperatorNode;
import io.millrace.internal.operator.Readout;
import io.millrace.internal.wire.Watermarks;
import io.millrace.query.Stale;
import io.millrace.query.WindowView;
import io.millrace.windowing.WindowResult;
import java.time.Instant;
import java.util.List;

/** Reads a key's open windows. Thread-safe. */
final class WindowHandle<K, V> extends Finder<K, V> implements WindowView<K, V> {
  private static final Instant EARLIEST = Instant.ofEpochMilli(-Watermarks.TIME_LIMIT);
  private static final Instant LATEST = Instant.ofEpochMilli(Watermarks.TIME_LIMIT);

  private final Readout.Windowed<V> windows;

  WindowHandle(OperatorNode<?, ?> operator, Readout.Windowed<V> windows, QueryScope scope) {
    super(operator, windows, scope);
    this.windows = windows;
  }

  @Override
  public List<WindowResult<V>> get(K key, Instant from, Instant to) {
    return get(key, from, to, false).value();
  }

  @Override
  public Stale<List<WindowResult<V>>> getOrStandby(K key, Instant from, Instant to) {
    return get(key, from, to, true);
  }

  private Stale<List<WindowResult<V>>> get(K key, Instant from, Instant to, boolean orStandby) {
    long fromMillis = bounded(from).toEpochMilli();
    // Rounded up, so that any part of a millisecond finds the windows that hold it.
    long toMillis = bounded(to).plusNanos(999_999).toEpochMilli();
    Stale<List<WindowResult<V>>> found =
        read(
            key,
            orStandby,
            (image, encoded) ->
                windows.read(image, encoded, fromMillis, toMillis, MAX_WINDOWS + 1));
    if (found.value().size() > MAX_WINDOWS) {
      throw new IllegalArgumentException(
          "%s has more than %d open windows of this key in that time. Ask for a shorter one"
              .formatted(label, MAX_WINDOWS));
    }
    return found;
  }

  private static Instant bounded(Instant time) {
    return time.isBefore(EARLIEST) ? EARLIEST : time.isAfter(LATEST) ? LATEST : time;
  }
}
