package io.millrace.testkit.log;

import static io.millrace.internal.log.RecordBuffer.BY_KEY;
import static io.millrace.internal.log.RecordBuffer.NOW;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import io.millrace.internal.log.Committed;
import io.millrace.internal.log.Fetched;
import io.millrace.internal.log.Log;
import io.millrace.internal.log.LogAppender;
import io.millrace.internal.log.LogException;
import io.millrace.internal.log.LogReader;
import io.millrace.internal.log.LogRecord;
import io.millrace.internal.log.LogWriter;
import io.millrace.internal.log.Membership.Claim;
import io.millrace.internal.log.Membership.Ticket;
import io.millrace.internal.log.Partition;
import io.millrace.internal.log.RecordBuffer;
import io.millrace.internal.log.RecordCursor;
import io.millrace.internal.log.TopicInfo;
import io.millrace.internal.log.TopicSpec;
import io.millrace.process.Header;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the engine may expect of a log. It runs against Kafka and against the in-memory cluster. */
abstract class LogContract extends LogFixture {
  private final Map<Partition, Committed> offsets = Map.of(second, new Committed(7, "nöte"));

  @Test
  void creatingATopicAgainChangesNothing() {
    TopicInfo info = log.describe(List.of(name)).get(name);

    log.create(List.of(new TopicSpec(name, 5, Map.of("cleanup.policy", "compact"))));

    assertThat(info.partitions()).isEqualTo(2);
    assertThat(log.describe(List.of(name, "absent"))).containsExactly(entry(name, info));
    assertThat(log.settings(name)).containsEntry("cleanup.policy", "delete");
    assertThat(log.topics()).contains(name).noneMatch(topic -> topic.startsWith("__"));
    assertFatal(() -> log.create(List.of(new TopicSpec("a b", 1, Map.of()))))
        .hasMessageContaining("a b");
  }

  @Test
  void validatingATopicCreatesNothing() {
    log.validate(List.of(new TopicSpec(name, 5, Map.of()), new TopicSpec(name + "y", 1, Map.of())));

    assertThat(log.describe(List.of(name + "y"))).isEmpty();
  }

  @Test
  void offsetsAreSetOnlyWhileAGroupHasNoMembers() {
    log.setOffsets(name, Map.of(first, 3L));
    RecordingMember member = closing(new RecordingMember(log, name, "a"));
    await(() -> member.pollsTo(0, 1));
    log.setOffsets(name, Map.of(first, 4L, second, 4L));

    assertThat(log.committed(name, List.of(first, second)))
        .isEqualTo(Map.of(first, new Committed(3, "")));
  }

  @Test
  void aRecreatedTopicHasANewId() {
    String id = log.describe(List.of(name)).get(name).id();

    deleteTopic(name);
    await(() -> log.describe(List.of(name)).isEmpty());
    log.create(List.of(new TopicSpec(name, 2, Map.of())));

    assertThat(log.describe(List.of(name)).get(name).id()).isNotEqualTo(id);
  }

  @Test
  void askingAboutNothingGivesNothing() {
    log.create(List.of());
    log.fence(List.of());
    log.purge(Map.of());

    assertThat(log.describe(List.of())).isEmpty();
    assertThat(log.endOffsets(List.of())).isEmpty();
    assertThat(log.committed(name, List.of())).isEmpty();
    assertThat(log.readAll(first)).isEmpty();
    assertThat(readerAt(Map.of()).poll(Duration.ofMillis(1))).isEmpty();
  }

  @Test
  void recordsComeBackAsTheyWereWritten() {
    List<Header> headers = List.of(Header.of("h", "1"), new Header("h", null));
    RecordBuffer records = new RecordBuffer(name, 0);
    records.add(1234, null, new byte[0], headers);
    records.add(NOW, bytes("k"), null, List.of());
    long before = now();

    commit(records);
    List<LogRecord> read = readTo(first, 3);

    assertThat(read).hasSize(2);
    assertThat(read.get(0))
        .usingRecursiveComparison()
        .isEqualTo(new LogRecord(first, 0, 1234, null, new byte[0], headers));
    assertThat(read.get(1).key()).isEqualTo(bytes("k"));
    assertThat(read.get(1).value()).isNull();
    assertThat(read.get(1).timestamp()).isBetween(before, now());
  }

  @Test
  void keysGoWhereKafkasDefaultPartitionerPutsThem() {
    commit(buffer(new Partition(name, BY_KEY), "21", "foobar", "abc"));

    // Their murmur2 hashes are even, even and odd.
    assertThat(shown(readTo(first, 3))).containsExactly("21@0", "foobar@1");
    assertThat(shown(readTo(second, 2))).containsExactly("abc@0");
  }

  @Test
  void markersTakeOffsetsAndAFlushTellsTheEndsOfNamedPartitions() {
    LogWriter writer = writer("w");

    assertThat(write(writer, buffer(first, "a"), buffer(second, "x"), buffer(first, "b")))
        .isEqualTo(Map.of(first, 2L, second, 1L));
    writer.commit();
    assertThat(
            write(
                writer,
                buffer(first, "c"),
                buffer(second),
                buffer(new Partition(name, BY_KEY), "abc")))
        .isEqualTo(Map.of(first, 4L));
    writer.commit();

    assertThat(shown(readTo(first, 5))).containsExactly("a@0", "b@1", "c@3");
  }

  @Test
  void anOpenTransactionHoldsBackLaterCommittedRecordsButNotTheEndOffset() {
    LogWriter slow = writer("slow");
    write(slow, buffer(first, "a"));
    commit(buffer(first, "b"));
    await(() -> end(first) == 3);
    LogReader reader = readerAt(Map.of(first, 0L));

    await(() -> reader.poll(Duration.ofMillis(20)).isEmpty() && reader.lag(first) == 0);
    assertThat(log.openTransactions(name)).containsExactly(name + "slow");
    assertThat(log.openTransactions(name + "other")).isEmpty();
    slow.commit();

    assertThat(shown(readTo(reader, first, 4))).containsExactly("a@0", "b@1");
  }

  @Test
  void closingAWriterAbortsAndAReaderPassesOverWhatWasAborted() {
    try (LogWriter writer = log.writer(name + "w")) {
      write(writer, buffer(first, "a", "b"));
    }

    await(() -> end(first) == 3);
    assertThat(log.openTransactions(name)).isEmpty();
    assertThat(readTo(first, 3)).isEmpty();
  }

  @Test
  void aNewWriterOfTheSameIdFencesTheOldOne() {
    LogWriter old = writer("w");
    write(old, buffer(first, "old"));

    LogWriter next = writer("w");
    assertRetriable(old::commit);
    write(next, buffer(first, "new"));
    old.close();
    next.commit();

    assertThat(shown(readTo(first, 4))).containsExactly("new@2");
  }

  @Test
  void aFencedWriterCanNeitherCommitNorWrite() {
    LogWriter busy = writer("busy");
    LogWriter idle = writer("idle");
    write(busy, buffer(first, "a"));

    log.fence(List.of(name + "busy", name + "idle", name + "unheard-of"));

    assertThat(log.openTransactions(name)).isEmpty();
    assertRetriable(busy::commit);
    assertRetriable(() -> write(idle, buffer(first, "b")));
    assertThat(readTo(first, 2)).isEmpty();
  }

  @Test
  void aTransactionThatTimesOutIsAborted() {
    LogWriter writer = closing(closing(connectWithShortTimeouts()).writer(name));
    write(writer, buffer(first, "a"));

    await(() -> end(first) == 2);

    assertRetriable(writer::commit);
    assertThat(readTo(first, 2)).isEmpty();
  }

  @Test
  void aCreatedTopicTakesTheLargestRecordAndNoLarger() {
    int largest = Log.MAX_RECORD_BYTES - RecordBuffer.bytesOf(null, null, List.of());

    commit(noise(first, 1, largest));

    assertThat(readTo(first, 2).get(0).value().length).isEqualTo(largest);
    assertFatal(() -> commit(noise(first, 1, largest + 1)))
        .hasMessageContaining("too large for topic " + name);
  }

  @Test
  void aTopicsSizeLimitAppliesToRecordsAndNotToBatches() {
    Partition narrow = topicWith("max.message.bytes", "20000");

    commit(noise(narrow, 20, 5000));

    assertThat(readTo(narrow, 21)).hasSize(20);
    assertFatal(() -> commit(noise(first, 1, 90_000), noise(narrow, 1, 30_000)))
        .hasMessageContainingAll("too large for topic " + narrow.topic(), "max.message.bytes")
        .hasMessageNotContaining("topic " + name);
  }

  @Test
  void appendedRecordsAreReadWithoutACommitInOrderAndByKey() {
    LogAppender appender = closing(log.appender(name));
    RecordBuffer stamped = new RecordBuffer(name, BY_KEY);
    stamped.add(1234, bytes("abc"), null, List.of(Header.of("h", "1")));

    appender.send(buffer(new Partition(name, BY_KEY), "21"));
    appender.send(buffer(new Partition(name, BY_KEY), "foobar"));
    appender.send(stamped);

    // With no flush, since it must not linger.
    assertThat(shown(readTo(first, 2))).containsExactly("21@0", "foobar@1");
    assertThat(readTo(second, 1))
        .usingRecursiveFieldByFieldElementComparator()
        .containsExactly(
            new LogRecord(second, 0, 1234, bytes("abc"), null, List.of(Header.of("h", "1"))));
    assertThat(log.openTransactions(name)).isEmpty();
  }

  @Test
  void whatAnAppenderHasFlushedIsStoredWhereItWasSentAndOutlivesFencing() {
    LogWriter writer = writer("");
    write(writer, buffer(first, "aborted"));
    try (LogAppender appender = log.appender(name)) {
      appender.flush();
      log.fence(List.of(name));
      appender.send(buffer(second, "21", "foobar"));
      appender.flush();
      assertThat(end(second)).isEqualTo(2);
    }

    assertThat(shown(readTo(second, 2))).containsExactly("21@0", "foobar@1");
  }

  @Test
  void afterOneRecordHasFailedAnAppenderTakesNoMore() {
    Partition narrow = topicWith("max.message.bytes", "20000");
    LogAppender appender = closing(log.appender(name));

    assertFatal(
            () -> {
              appender.send(noise(narrow, 1, 30_000));
              appender.flush();
            })
        .hasMessageContainingAll(narrow.topic(), "max.message.bytes");

    assertFatal(() -> appender.send(buffer(first, "21")));
    assertFatal(appender::flush);
    assertThat(end(first)).isZero();
  }

  @Test
  void anAppenderFitsItsBatchesToATopicsSizeLimit() {
    Partition narrow = topicWith("max.message.bytes", "20000");
    LogAppender appender = closing(log.appender(name));

    appender.send(noise(narrow, 20, 5000));
    appender.flush();

    assertThat(readTo(narrow, 20)).hasSize(20);
  }

  private static RecordBuffer noise(Partition partition, int records, int bytes) {
    Random random = new Random(1);
    RecordBuffer buffer = new RecordBuffer(partition.topic(), partition.number());
    for (int i = 0; i < records; i++) {
      byte[] value = new byte[bytes];
      random.nextBytes(value);
      buffer.add(NOW, null, value, List.of());
    }
    return buffer;
  }

  @Test
  void aRefusedRecordIsFatalAndTakesItsTransactionWithIt() {
    String timely = topicWith(timestampLimit(), "3600000").topic();
    for (long timestamp : List.of(-5L, now() + Duration.ofHours(2).toMillis())) {
      RecordBuffer bad = new RecordBuffer(timely, BY_KEY);
      bad.add(timestamp, bytes("abc"), null, List.of());

      assertFatal(() -> commit(buffer(first, "good"), bad))
          .hasMessageContainingAll(timely, "timestamp");
    }
    Partition compacted = topicWith("cleanup.policy", "compact");
    assertFatal(() -> commit(noise(compacted, 1, 1))).hasMessageContaining("without a key");
    assertFatal(() -> commit(buffer(new Partition("absent", 0), "a")))
        .hasMessageContainingAll("absent", "create it");

    commit(buffer(first, "last"));
    assertThat(readTo(first, end(first))).extracting(LogRecord::key).containsExactly(bytes("last"));
    assertThat(log.topics()).doesNotContain("absent");
  }

  @Test
  void offsetsAreFoundByTimestamp() {
    RecordBuffer records = new RecordBuffer(name, 0);
    LongStream.of(-30, -10, -20)
        .forEach(age -> records.add(now() + age * 1000, null, null, List.of()));
    commit(records);
    await(() -> end(first) == 4);

    assertThat(log.offsetsAt(List.of(first, second), now() - 25_000))
        .isEqualTo(Map.of(first, 1L, second, 0L));
    assertThat(log.offsetsAt(List.of(first), -1)).containsEntry(first, 0L);
    assertThat(log.offsetsAt(List.of(first), now() + 60_000)).containsEntry(first, 4L);
    assertThat(log.firstAtOrAfter(Map.of(first, now() - 25_000, second, 0L)))
        .isEqualTo(Map.of(first, 1L));
  }

  @Test
  void purgedRecordsAreGoneAndReadingThemIsFatal() {
    Partition compacted = topicWith("cleanup.policy", "compact");
    for (String value : List.of("a", "b")) {
      log.append(first, bytes("k"), bytes(value));
      log.append(compacted, bytes(value), bytes(value));
    }

    log.purge(Map.of(first, 1L, compacted, 1L, second, 99L));
    await(() -> log.startOffsets(List.of(first)).get(first) == 1);

    assertThat(shown(log.readAll(first))).containsExactly("b@1");
    assertThat(shown(log.readAll(compacted))).containsExactly("a@0", "b@1");
    List<LogRecord> later = new ArrayList<>();
    log.readFrom(compacted, 1, later::add);
    assertThat(shown(later)).containsExactly("b@1");
    assertFatal(() -> readTo(first, 2))
        .hasMessageContainingAll(first.toString(), "does not hold")
        .matches(e -> ((LogException) e).isOffsetGone());
    assertFatal(() -> readTo(readerAt(Map.of(second, 5L)), second, 6))
        .hasMessageContaining(second.toString());
  }

  @Test
  void startingAndStoppingLeavesOtherPartitionsPositionsAndPausesAlone() {
    commit(buffer(first, "a"), buffer(second, "x"));
    LogReader reader = readerAt(Map.of(first, 0L));
    assertThat(reader.lag(second)).isEqualTo(-1);
    assertThat(shown(readTo(reader, first, 2))).containsExactly("a@0");
    reader.setPaused(first, true);
    commit(buffer(first, "b"));

    reader.start(Map.of(second, 0L));
    assertThat(shown(readTo(reader, second, 2))).containsExactly("x@0");
    reader.stop(List.of(second, new Partition("absent", 0)));
    reader.setPaused(second, false);
    commit(buffer(second, "y"));
    assertThat(reader.poll(Duration.ofMillis(60))).isEmpty();
    reader.setPaused(first, false);
    assertThat(shown(readTo(reader, first, 4))).containsExactly("b@2");

    reader.setPaused(first, true);
    reader.start(Map.of(first, 0L));
    assertThat(shown(readTo(reader, first, 4))).containsExactly("a@0", "b@2");
    reader.stop(List.of(first));
    assertThat(reader.poll(Duration.ZERO)).isEmpty();
    reader.start(Map.of(second, 2L));
    assertThat(shown(readTo(reader, second, 4))).containsExactly("y@2");
  }

  @Test
  void pollsAreBoundedAndLagCountsWhatIsLeft() {
    commit(noise(first, 20_000, 1), noise(second, 1, 1));
    await(() -> end(first) == 20_001 && end(second) == 2);
    LogReader reader = readerAt(Map.of(first, 0L, second, 0L));
    reader.setPaused(second, true);
    assertThat(reader.lag(first)).isEqualTo(-1);

    int polled = readTo(reader, first, 1).size();
    assertThat(polled).isBetween(1, 8000);
    assertThat(reader.lag(first)).isEqualTo(20_001 - polled);
    assertThat(readTo(reader, first, 20_001)).hasSize(20_000 - polled);
    assertThat(reader.lag(first)).isZero();
    await(() -> reader.poll(Duration.ZERO).isEmpty() && reader.lag(second) == 2);
  }

  @Test
  void pollsAreBoundedInBytesWhenTinyRecordsTurnIntoHugeOnesAndBack() {
    Partition roomy = topicWith("compression.type", "producer");
    RecordBuffer huge = new RecordBuffer(roomy.topic(), 0);
    byte[] zeros = new byte[1 << 20];
    for (int i = 0; i < 60; i++) {
      // Each part of a record counts.
      switch (i / 20) {
        case 0 -> huge.add(NOW, null, zeros, List.of());
        case 1 -> huge.add(NOW, zeros, null, List.of());
        default -> huge.add(NOW, null, new byte[1], List.of(new Header("h", zeros)));
      }
    }
    commit(noise(roomy, 100, 1), huge, noise(roomy, 100, 1), noise(first, 100, 1));
    Log small = closing(connectWithSmallBudget());
    LogReader reader = closing(small.reader(name));
    reader.start(Map.of(roomy, 0L, first, 0L));
    Map<Partition, Long> next = new HashMap<>(Map.of(roomy, 0L, first, 0L));

    await(
        () -> {
          List<Fetched> polled = reader.poll(Duration.ofMillis(20));
          assertThat(polled.stream().mapToLong(Fetched::heapBytes).sum()).isLessThan(4 << 20);
          for (Fetched batch : polled) {
            for (RecordCursor record = batch.cursor(); record.next(); ) {
              assertThat(record.offset())
                  .isEqualTo(next.put(batch.partition(), record.offset() + 1));
            }
          }
          return next.equals(Map.of(roomy, 260L, first, 100L));
        });
  }

  @Test
  void aBacklogComesInOrderThroughPausesAndSeeks() {
    commit(noise(first, 40_000, 1), noise(second, 40_000, 1));
    Map<Partition, Long> next = new HashMap<>(Map.of(first, 0L, second, 0L));
    LogReader reader = readerAt(Map.copyOf(next));
    Random random = new Random(1);
    int[] seeksLeft = {6};

    await(
        () -> {
          Partition chosen = random.nextBoolean() ? first : second;
          boolean paused = random.nextBoolean();
          if (next.get(chosen) > 0 && seeksLeft[0]-- > 0) {
            next.put(chosen, next.get(chosen) / 2);
            reader.start(Map.of(chosen, next.get(chosen)));
          }
          reader.setPaused(chosen, paused);
          for (Fetched batch : reader.poll(Duration.ofMillis(10))) {
            assertThat(paused && batch.partition().equals(chosen)).isFalse();
            long from = next.put(batch.partition(), batch.nextOffset());
            assertThat(batch.records().stream().mapToLong(LogRecord::offset).toArray())
                .isEqualTo(LongStream.range(from, Math.min(40_000, batch.nextOffset())).toArray());
          }
          return next.values().stream().allMatch(offset -> offset > 40_000);
        });
  }

  private RecordingMember member(String memberName) {
    return closing(new RecordingMember(log, name, memberName));
  }

  private RecordingMember soleMember() {
    RecordingMember member = member("a");
    await(() -> member.pollsTo(0, 1));
    return member;
  }

  private void settle(RecordingMember a, RecordingMember b) {
    await(
        () ->
            Stream.of(a.pollsTo(0), b.pollsTo(1)).allMatch(done -> done)
                && a.membership.ticket().generation() == b.membership.ticket().generation());
  }

  private void commitWith(Ticket ticket) {
    try (LogWriter writer = log.writer(name + "offsets")) {
      write(writer, buffer(first, "a"));
      writer.sendOffsets(offsets, ticket);
      writer.commit();
    }
  }

  @Test
  void aTaskMovesInTwoRoundsAndComesBackWhenItsHolderLeaves() {
    assertThat(log.groupExists(name)).isFalse();
    RecordingMember a = soleMember();
    assertThat(log.groupExists(name)).isTrue();
    RecordingMember b = member("b");

    settle(a, b);
    b.close();
    await(() -> a.pollsTo(0, 1));

    assertThat(a.shares).containsExactly(Set.of(0, 1), Set.of(0), Set.of(0), Set.of(0, 1));
    assertThat(a.generations).containsExactly(1, 2, 3, 4);
    assertThat(a.calls).matches("(J+A){4}");
    assertThat(b.shares).containsExactly(Set.of(), Set.of(1));
    assertThat(b.calls).matches("(J+A){2}");
    assertThat(a.claimsSeen.get(1)).extracting(Claim::generation).containsExactly(1, -1);
    assertThat(a.claimsSeen.get(1))
        .extracting(Claim::tasks)
        .containsExactly(Set.of(0, 1), Set.of());
    a.close();
    assertThat(log.groupExists(name)).isFalse();
  }

  @Test
  void aGroupAndATopicCanBeDeletedOnceTheirMembersHaveLeft() {
    RecordingMember a = soleMember();
    commitWith(a.membership.ticket());
    assertThat(log.groupHasMembers(name)).isTrue();
    assertThatThrownBy(() -> log.deleteGroup(name)).isInstanceOf(LogException.class);
    a.close();
    assertThat(log.groupHasMembers(name)).isFalse();
    assertThat(log.groupExists(name)).isTrue();
    assertThat(log.lastCommitted(name))
        .isNotEmpty()
        .isEqualTo(log.committed(name, log.lastCommitted(name).keySet()));

    for (int again = 0; again < 2; again++) {
      log.deleteGroup(name);
      assertThat(log.groupExists(name)).isFalse();
      assertThat(log.lastCommitted(name)).isEmpty();
      log.delete(List.of(name));
      assertThat(log.describe(List.of(name))).isEmpty();
    }
  }

  @Test
  void aRestartedMemberTakesItsOwnPlaceAtOnceAndClaimsItsTasks() {
    RecordingMember a = soleMember();
    RecordingMember b = member("b");
    settle(a, b);
    Ticket old = b.membership.ticket();

    // The first b neither polls nor leaves, so a rebalance that waited for it would not end.
    RecordingMember again = member("b");
    settle(a, again);

    assertThat(again.shares).containsExactly(Set.of(1));
    assertThat(a.claimsSeen.get(a.claimsSeen.size() - 1))
        .extracting(Claim::tasks)
        .containsExactly(Set.of(0), Set.of(1));
    assertRetriable(() -> commitWith(old));
  }

  @Test
  void twoLiveMembersOfOneNameAreToldOfEachOther() {
    List<RecordingMember> twins = List.of(member("a"), member("a"));

    assertFatal(
            () ->
                await(
                    () -> {
                      twins.forEach(twin -> twin.membership.poll());
                      return false;
                    }))
        .hasMessageContaining("a copy of this state folder");
  }

  @Test
  void aMemberCanAskForARebalance() {
    RecordingMember a = soleMember();
    RecordingMember b = member("b");
    settle(a, b);
    int before = a.membership.ticket().generation();

    b.membership.rejoin();

    await(() -> b.pollsTo(1) && a.pollsTo(0) && a.membership.ticket().generation() == before + 1);
  }

  @Test
  void movingATaskInOneRoundIsFatal() {
    RecordingMember a = soleMember();
    a.withholdsMovingTasks = false;
    RecordingMember b = member("b");

    assertFatal(() -> settle(a, b));
  }

  @Test
  void offsetsOfAnyPartitionCommitWithTheTransactionAndArePendingUntilThen() {
    Ticket ticket = soleMember().membership.ticket();
    Partition unsubscribed = topicWith("retention.ms", "-1");
    Map<Partition, Committed> held = Map.of(unsubscribed, new Committed(3, ""));
    LogWriter writer = writer("w");
    writer.begin();
    writer.sendOffsets(held, ticket);
    writer.sendOffsets(offsets, ticket);

    assertRetriable(() -> closing(connectWithShortTimeouts()).committed(name, List.of(second)));
    assertThat(log.committed(name, List.of(first))).isEmpty();
    writer.commit();
    assertThat(log.committed(name, List.of(first, second))).isEqualTo(offsets);

    writer.begin();
    writer.sendOffsets(Map.of(unsubscribed, new Committed(9, "")), ticket);
    log.fence(List.of(name + "w"));
    assertThat(log.committed(name, List.of(unsubscribed))).isEqualTo(held);
  }

  @Test
  void aTicketIsGoodUntilTheGenerationChangesAlsoForATaskThatStayed() {
    RecordingMember a = member("a");
    assertRetriable(() -> commitWith(a.membership.ticket()));
    await(() -> a.pollsTo(0, 1));
    Ticket old = a.membership.ticket();
    a.onCall =
        call -> {
          if (call.equals("joining")) {
            commitWith(a.membership.ticket());
          }
        };

    settle(a, member("b"));

    assertThat(log.committed(name, List.of(second))).isEqualTo(offsets);
    assertRetriable(() -> commitWith(old));
    commitWith(a.membership.ticket());
  }

  @Test
  void offsetsThatKafkaWouldNotCheckOrStoreAreRefused() {
    Ticket ticket = soleMember().membership.ticket();
    LogWriter writer = writer("w");
    writer.begin();

    assertThatThrownBy(() -> writer.sendOffsets(Map.of(), ticket))
        .isInstanceOf(IllegalArgumentException.class);
    assertFatal(
        () -> writer.sendOffsets(Map.of(first, new Committed(1, "x".repeat(4097))), ticket));
  }

  @Test
  void aStalledMemberIsDroppedCannotCommitAndLearnsOfItsLoss() {
    Log stalling = closing(connectWithShortTimeouts());
    RecordingMember a = closing(new RecordingMember(stalling, name, "a"));
    await(() -> a.pollsTo(0, 1));
    Ticket ticket = a.membership.ticket();

    setStalled(stalling, true);
    RecordingMember b = member("b");
    await(() -> b.pollsTo(0, 1));
    assertRetriable(() -> commitWith(ticket));
    setStalled(stalling, false);
    settle(a, b);

    assertThat(a.calls).matches("J+AL(J+A)+");
    assertThat(b.claimsSeen.get(1).get(0).tasks()).isEmpty();
    assertThat(b.claimsSeen.get(1).get(0).generation()).isEqualTo(-1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"joining", "assign", "assigned"})
  void whatAListenerThrowsComesOutOfPollUnchanged(String method) {
    RuntimeException failure = new IllegalStateException("from the listener");
    RecordingMember a = member("a");
    a.onCall =
        call -> {
          if (call.equals(method)) {
            throw failure;
          }
        };

    assertThatThrownBy(() -> await(() -> a.pollsTo(0, 1))).isSameAs(failure);
  }
}
