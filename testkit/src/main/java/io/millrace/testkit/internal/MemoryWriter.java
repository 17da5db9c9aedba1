package io.millrace.testkit.internal;

import io.millrace.internal.log.Committed;
import io.millrace.internal.log.LogException;
import io.millrace.internal.log.LogWriter;
import io.millrace.internal.log.Membership;
import io.millrace.internal.log.Partition;
import io.millrace.internal.log.RecordBuffer;
import io.millrace.testkit.internal.MemoryCluster.Phase;
import io.millrace.testkit.internal.MemoryCluster.Step;
import java.util.LinkedHashMap;
import java.util.Map;

/** A writer whose records reach the log as they are sent. The cluster's thread owns it. */
final class MemoryWriter implements LogWriter {
  private static final int MAX_METADATA_CHARS = 4096;

  private final MemoryCluster cluster;
  private final MemoryLog connection;
  private final MemoryTransactions transactions;
  private final String id;
  private final int patience;
  private final Map<Partition, Long> ends = new LinkedHashMap<>();
  private boolean begun;
  private boolean failed;

  MemoryWriter(MemoryCluster cluster, MemoryLog connection, String id, int patience) {
    this.patience = patience;
    this.cluster = cluster;
    this.connection = connection;
    this.transactions = cluster.transactions();
    this.id = id;
    transactions.register(id, this);
  }

  @Override
  public void begin() {
    step(Step.BEGIN, ends::clear);
  }

  @Override
  public void send(RecordBuffer records) {
    step(Step.SEND, () -> write(records));
  }

  private void write(RecordBuffer records) {
    if (records.size() == 0) {
      return;
    }
    long now = cluster.now();
    MemoryTopic topic = cluster.topic(records.topic());
    MemoryTransactions.Transaction transaction = transactions.open(id, now, patience);
    records.forEach(
        (timestamp, key, value, headers) -> {
          MemoryPartition partition = topic.route(records.partition(), key);
          transaction.add(partition, topic.append(partition, timestamp, key, value, headers, now));
        });
    MemoryPartition named = topic.find(records.partition());
    if (named != null) {
      ends.put(named.name, named.end());
    }
  }

  @Override
  public Map<Partition, Long> flush() {
    step(Step.FLUSH, () -> {});
    return new LinkedHashMap<>(ends);
  }

  @Override
  public void sendOffsets(Map<Partition, Committed> offsets, Membership.Ticket ticket) {
    if (offsets.isEmpty()) {
      throw new IllegalArgumentException("A ticket can only be checked along with an offset");
    }
    step(Step.SEND_OFFSETS, () -> add(offsets, ticket));
  }

  private void add(Map<Partition, Committed> offsets, Membership.Ticket ticket) {
    if (!(ticket instanceof MemoryGroup.Generation generation) || !generation.isCurrent()) {
      throw LogException.retriable("Writer " + id + " is not of its group's generation", null);
    }
    if (offsets.values().stream().anyMatch(it -> it.metadata().length() > MAX_METADATA_CHARS)) {
      throw LogException.fatal("An offset's metadata is too large", null);
    }
    transactions.open(id, cluster.now(), patience).add(generation.group(), offsets);
  }

  @Override
  public void commit() {
    step(Step.COMMIT, () -> transactions.end(id, true));
  }

  @Override
  public void close() {
    if (!connection.hasCrashed() && transactions.isCurrent(id, this)) {
      transactions.fence(id);
    }
  }

  private void step(Step step, Runnable effect) {
    if (failed) {
      throw LogException.retriable("Writer " + id + " has failed, and must be replaced", null);
    }
    if (begun == (step == Step.BEGIN)) {
      throw new IllegalStateException("Writer " + id + " got " + step + " out of turn");
    }
    connection.check();
    failed = true; // Stays so if anything below throws.
    cluster.hook().at(connection, id, step, Phase.BEFORE);
    connection.check();
    // A real writer begins without asking the broker.
    if (step != Step.BEGIN && !transactions.isCurrent(id, this)) {
      throw LogException.retriable("Writer " + id + " was fenced, or timed out", null);
    }
    effect.run();
    cluster.hook().at(connection, id, step, Phase.AFTER);
    connection.check();
    begun = step != Step.COMMIT;
    failed = false;
  }
}
