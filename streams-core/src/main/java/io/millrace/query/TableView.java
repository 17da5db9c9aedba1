package io.millrace.query;

import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The committed rows of a table.
 *
 * <pre>{@code
 * TableView<String, Long> counts = app.table("counts");
 * long ann = counts.get("ann").orElse(0L);
 * }</pre>
 */
public non-sealed interface TableView<K, V> extends StateView<K, V> {
  /** The most rows that one page may be asked for. */
  int MAX_ROWS = 10_000;

  /** The key's row, if it has one. Its task must run here. */
  Optional<V> get(K key);

  /**
   * The same, from a standby if this instance has only that, or from its last commit in an outage.
   */
  Stale<Optional<V>> getOrStandby(K key);

  /**
   * The first rows from one key up to, and without, another. All tasks must run here.
   *
   * <p>Keys of {@code Codec.longs()} and {@code ints()} are in numeric order, negative ones first.
   * Others are in the order of their encoded bytes, unsigned: for strings, that of code points.
   * Those of {@code doubles()} are refused.
   *
   * @param from null to start at the first row
   * @param to null to go on to the last
   * @param limit from 1 to {@link #MAX_ROWS}. A page also ends once it holds 16 MiB, encoded.
   */
  Page<K, V> range(@Nullable K from, @Nullable K to, int limit);

  /** The same for the keys of some tasks, such as all that one instance runs. */
  Page<K, V> range(Set<Integer> tasks, @Nullable K from, @Nullable K to, int limit);

  /** The same, from a standby for each task of which this instance has only that. */
  Stale<Page<K, V>> rangeOrStandby(Set<Integer> tasks, @Nullable K from, @Nullable K to, int limit);
}
