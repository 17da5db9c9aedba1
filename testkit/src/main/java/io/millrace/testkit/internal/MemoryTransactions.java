package io.millrace.testkit.internal;

import io.millrace.internal.log.Committed;
import io.millrace.internal.log.LogRecord;
import io.millrace.internal.log.LogWriter;
import io.millrace.internal.log.Partition;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The transaction coordinator: who may write under each id. The cluster's thread owns it. */
final class MemoryTransactions {
  /** What a writer has added since its last commit. */
  static final class Transaction {
    private final long deadlineMillis;
    private final Map<MemoryPartition, List<LogRecord>> written = new LinkedHashMap<>();
    private final Map<MemoryGroup, Map<Partition, Committed>> offsets = new LinkedHashMap<>();

    private Transaction(long deadlineMillis) {
      this.deadlineMillis = deadlineMillis;
    }

    void add(MemoryPartition partition, LogRecord record) {
      List<LogRecord> records = written.computeIfAbsent(partition, unused -> new ArrayList<>());
      if (records.isEmpty()) {
        partition.openTransaction(record.offset());
      }
      records.add(record);
    }

    void add(MemoryGroup group, Map<Partition, Committed> added) {
      offsets.computeIfAbsent(group, unused -> new LinkedHashMap<>()).putAll(added);
    }
  }

  private final Map<String, LogWriter> current = new HashMap<>();
  private final Map<String, Transaction> open = new LinkedHashMap<>();

  void register(String id, LogWriter writer) {
    fence(id);
    current.put(id, writer);
  }

  boolean isCurrent(String id, LogWriter writer) {
    return writer.equals(current.get(id));
  }

  void fence(String id) {
    current.remove(id);
    end(id, false);
  }

  /** The coordinator first hears of a transaction when something is added to it. */
  Transaction open(String id, long now, int patience) {
    return open.computeIfAbsent(
        id,
        unused -> new Transaction(now + patience * MemoryCluster.TRANSACTION_TIMEOUT.toMillis()));
  }

  void end(String id, boolean commit) {
    Transaction ended = open.remove(id);
    if (ended != null) {
      ended.written.forEach((partition, records) -> partition.endTransaction(records, commit));
      if (commit) {
        ended.offsets.forEach(MemoryGroup::commit);
      }
    }
  }

  void expire(long now) {
    if (!open.isEmpty()) {
      for (var entry : List.copyOf(open.entrySet())) {
        if (now >= entry.getValue().deadlineMillis) {
          fence(entry.getKey());
        }
      }
    }
  }

  MemoryCluster.Pending pending(String id) {
    Transaction of = open.getOrDefault(id, new Transaction(0));
    return new MemoryCluster.Pending(
        of.written.keySet().stream().map(partition -> partition.name).toList(),
        of.offsets.values().stream().flatMap(offsets -> offsets.keySet().stream()).toList());
  }

  Set<String> openIds() {
    return open.keySet();
  }

  boolean holdsOffset(MemoryGroup group, Partition partition) {
    return open.values().stream()
        .anyMatch(it -> it.offsets.getOrDefault(group, Map.of()).containsKey(partition));
  }
}
