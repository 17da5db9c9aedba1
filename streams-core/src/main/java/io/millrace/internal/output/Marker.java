package io.millrace.internal.output;

import io.millrace.internal.context.Marks;
import io.millrace.internal.context.WorkerContext;
import io.millrace.internal.log.Log;
import io.millrace.internal.log.TopicInfo;
import io.millrace.process.Header;
import io.millrace.state.internal.Key;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Marks the first record that each commit writes to each partition of one topic. A header on every
 * record would cost a fast topology a quarter of its speed. A worker owns it.
 */
final class Marker {
  private final String topic;
  private final Log log;
  private final WorkerContext worker;
  private final Marks marks;
  private final BitSet unmarked = new BitSet();
  private long commit = -1;
  private int partitions;
  private long countedMillis;

  Marker(String topic, Log log, WorkerContext worker) {
    this.topic = topic;
    this.log = log;
    this.worker = worker;
    this.marks = worker.marks();
    this.partitions = count();
    this.countedMillis = worker.steadyMillis();
  }

  /** The headers for the next record. */
  List<Header> mark(byte @Nullable [] key, List<Header> headers) {
    if (commit != marks.commit()) {
      commit = marks.commit();
      recount();
      unmarked.clear();
      unmarked.set(0, partitions);
    }
    if (unmarked.isEmpty() || !mayBeFirst(key)) {
      return headers;
    }
    List<Header> marked = new ArrayList<>(headers);
    marked.add(marks.use());
    return marked;
  }

  /** The producer chooses the partition of a record without a key. */
  private boolean mayBeFirst(byte @Nullable [] key) {
    if (key == null && partitions > 1) {
      return true;
    }
    int partition = key == null ? 0 : Key.of(key).partition(partitions);
    boolean first = unmarked.get(partition);
    unmarked.clear(partition);
    return first;
  }

  private void recount() {
    if (worker.steadyMillis() - countedMillis >= worker.deployment().tuning().discoveryMillis()) {
      countedMillis = worker.steadyMillis();
      worker.adminCalls().ask(this, this::count, count -> partitions = count);
    }
  }

  private int count() {
    TopicInfo found = log.describe(List.of(topic)).get(topic);
    return found == null ? 1 : found.partitions();
  }
}
