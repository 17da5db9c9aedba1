package io.millrace.connect;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Some of what one task put out in one commit, in order. It may be empty.
 *
 * @param from the offset at which it starts, which is where the writer's last batch ended
 * @param to the offset at which it ends. Offsets count packs of records, and have gaps.
 */
public record SinkBatch<K, V>(List<Entry<K, V>> entries, long from, long to, int task, End end) {
  /**
   * One record.
   *
   * @param value null for the delete of a table's row
   * @param timeMillis its event time
   */
  public record Entry<K, V>(@Nullable K key, @Nullable V value, long timeMillis) {}

  /** What is complete with a batch. */
  public enum End {
    NOTHING,
    /** Its task's output in this commit. Only with one writer for all tasks: another's follows. */
    TASK,
    /** That, and all that this commit has for this writer. */
    COMMIT
  }
}
