package io.millrace.testkit.log;

import static io.millrace.internal.log.RecordBuffer.BY_KEY;
import static io.millrace.internal.log.RecordBuffer.NOW;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.internal.log.Fetched;
import io.millrace.internal.log.Log;
import io.millrace.internal.log.LogException;
import io.millrace.internal.log.LogReader;
import io.millrace.internal.log.LogRecord;
import io.millrace.internal.log.LogWriter;
import io.millrace.internal.log.Partition;
import io.millrace.testkit.internal.MemoryCluster;
import io.millrace.testkit.internal.MemoryCluster.Phase;
import io.millrace.testkit.internal.MemoryCluster.Step;
import io.millrace.testkit.internal.MemoryLog;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.IntFunction;
import org.junit.jupiter.api.Test;

class MemoryLogTest extends LogContract {
  private Instant time = Instant.parse("2025-01-01T00:00:00Z");
  private final MemoryCluster cluster = new MemoryCluster(() -> time);

  @Override
  MemoryLog connect() {
    return cluster.connect();
  }

  @Override
  Log connectWithShortTimeouts() {
    return connect();
  }

  @Override
  void setStalled(Log connection, boolean stalled) {
    ((MemoryLog) connection).setSilent(stalled);
  }

  @Override
  void deleteTopic(String topic) {
    cluster.deleteTopic(topic);
  }

  @Override
  void letTimePass() {
    time = time.plusMillis(100);
  }

  @Override
  long now() {
    return time.toEpochMilli();
  }

  @Test
  void aCrashLeavesItsTransactionAndMemberUntilTheyTimeOut() {
    MemoryLog crashing = connect();
    RecordingMember member = new RecordingMember(crashing, name, "a");
    await(() -> member.pollsTo(0, 1));
    LogWriter writer = crashing.writer(name);
    write(writer, buffer(first, "a"));

    crashing.crash();
    assertRetriable(writer::commit);
    writer.close();
    member.close();

    assertThat(log.groupExists(name)).isTrue();
    time = time.plus(MemoryCluster.SESSION_TIMEOUT);
    assertThat(log.groupExists(name)).isFalse();
    assertThat(log.openTransactions(name)).containsExactly(name);
    time = time.plus(MemoryCluster.TRANSACTION_TIMEOUT);
    assertThat(cluster.read(first, 0)).returns(0, Fetched::size).returns(2L, Fetched::nextOffset);
  }

  @Test
  void aLiveMemberSurvivesAJumpOfTheClockUnlessItHoldsUpARebalance() {
    RecordingMember a = new RecordingMember(log, name, "a");
    await(() -> a.pollsTo(0, 1));
    time = time.plus(Duration.ofDays(1));
    assertThat(a.pollsTo(0, 1)).isTrue();
    assertThat(cluster.isRebalancing()).isFalse();

    RecordingMember b = new RecordingMember(log, name, "b");
    b.membership.poll();
    time = time.plus(MemoryCluster.REBALANCE_TIMEOUT).minusMillis(1);
    assertThat(b.pollsTo()).isTrue();
    assertThat(cluster.isRebalancing()).isTrue();
    time = time.plusMillis(1);
    assertThat(b.pollsTo(0, 1)).isTrue();
  }

  @Test
  void aHookCanMakeACommitFailOnEitherSideOfItsEffect() {
    for (Phase failing : Phase.values()) {
      cluster.setWriterHook(
          (connection, id, step, phase) -> {
            if (step == Step.COMMIT && phase == failing) {
              throw LogException.retriable("timed out", null);
            }
          });
      assertRetriable(() -> commit(buffer(first, failing.name())));
    }

    assertThat(shown(cluster.read(first, 0).records())).containsExactly("AFTER@2");
  }

  @Test
  void compactionKeepsEachKeysLastStableRecordAndYoungTombstones() {
    Partition table = topicWith("cleanup.policy", "compact");
    commit(buffer(table, "a", "b", "a"));
    cluster.produce(table.topic(), 0, NOW, bytes("b"), null, List.of());
    write(writer("open"), buffer(table, "a"));

    cluster.compact(table.topic());
    assertThat(cluster.read(table, 0).records())
        .extracting(LogRecord::offset)
        .containsExactly(2L, 4L);
    time = time.plus(Duration.ofDays(1));
    cluster.compact(table.topic());
    assertThat(shown(cluster.read(table, 0).records())).containsExactly("a@2");
  }

  @Test
  void smallPollsTakePartitionsInTurnExceptThoseHeldBack() {
    cluster.addPartitions(name, 1);
    Partition third = new Partition(name, 2);
    commit(buffer(first, "a", "b"), buffer(second, "x", "y"), buffer(third, "z"));
    cluster.setPollSize(1);
    cluster.setHeldBack(third, true);
    LogReader reader = readerAt(Map.of(first, 0L, second, 0L, third, 0L));

    assertThat(shown(readTo(reader, second, 3))).containsExactly("a@0", "x@0", "b@1", "y@1");
    assertThat(reader.lag(third)).isEqualTo(2);
    cluster.setHeldBack(third, false);
    assertThat(shown(readTo(reader, third, 2))).containsExactly("z@0");
  }

  @Test
  void aSeedDecidesTheOrderOfPolls() {
    for (int i = 0; i < 40; i++) {
      cluster.produce(name, BY_KEY, NOW, null, bytes("v" + i), List.of());
    }
    cluster.setPollSize(1);
    IntFunction<List<String>> order =
        seed -> {
          cluster.setPollOrder(new Random(seed));
          return shown(readTo(readerAt(Map.of(first, 0L, second, 0L)), first, 20));
        };

    assertThat(order.apply(1)).isEqualTo(order.apply(1)).isNotEqualTo(order.apply(2));
  }
}
