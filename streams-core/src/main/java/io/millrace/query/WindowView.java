package io.millrace.query;

import io.millrace.windowing.WindowResult;
import java.time.Instant;
import java.util.List;

/**
 * The committed values so far of a windowed aggregate's open windows, in any output mode. A window
 * that the watermark has closed is not given.
 *
 * <pre>{@code
 * WindowView<String, Long> perMinute = app.windows("per-minute");
 * List<WindowResult<Long>> ann = perMinute.get("ann", Instant.MIN, Instant.MAX);
 * }</pre>
 */
public non-sealed interface WindowView<K, V> extends StateView<K, V> {
  /** A read that finds more windows is refused. */
  int MAX_WINDOWS = 10_000;

  /**
   * The key's open windows that overlap the time from one instant up to, and without, another, in
   * the order of their starts. Its task must run here.
   */
  List<WindowResult<V>> get(K key, Instant from, Instant to);

  /** The same, from a standby if this instance has only that. */
  Stale<List<WindowResult<V>>> getOrStandby(K key, Instant from, Instant to);
}
