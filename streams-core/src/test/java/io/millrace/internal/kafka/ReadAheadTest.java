package io.millrace.internal.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.internal.log.Fetched;
import io.millrace.internal.log.LogException;
import io.millrace.internal.log.LogReader;
import io.millrace.internal.log.LogRecord;
import io.millrace.internal.log.Partition;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class ReadAheadTest {
  private static final List<Partition> PARTITIONS =
      IntStream.range(0, 3).mapToObj(number -> new Partition("t", number)).toList();
  private static final Partition FIRST = PARTITIONS.get(0);
  private static final ReadLimits LIMITS = new ReadLimits(64 << 20, 1, Map.of());

  @Test
  void handsOutEachRecordOnceAndInOrderWhateverIsPausedMovedOrStopped() {
    for (int seed = 0; seed < 40; seed++) {
      Random random = new Random(seed);
      long end = 60_000;
      Map<Partition, Long> positions = new HashMap<>();
      Set<Partition> paused = new HashSet<>();
      try (var reader = new ReadAhead(new Backlog(seed, end, 8, Long.MAX_VALUE), "test", LIMITS)) {
        for (int step = 0; step < 200; step++) {
          Partition partition = PARTITIONS.get(random.nextInt(PARTITIONS.size()));
          switch (random.nextInt(20)) {
            case 0, 1 -> {
              positions.put(partition, random.nextLong(end));
              paused.remove(partition);
              reader.start(Map.of(partition, positions.get(partition)));
            }
            case 2 -> {
              positions.remove(partition);
              reader.stop(List.of(partition));
            }
            case 3, 4 -> {
              paused.add(partition);
              reader.setPaused(partition, true);
            }
            case 5, 6 -> {
              paused.remove(partition);
              reader.setPaused(partition, false);
            }
            default -> pollAndCheck(reader, positions, paused, end);
          }
        }
        PARTITIONS.forEach(partition -> reader.setPaused(partition, false));
        while (positions.values().stream().anyMatch(position -> position < end)) {
          pollAndCheck(reader, positions, Set.of(), end);
        }
      }
    }
  }

  private static void pollAndCheck(
      ReadAhead reader, Map<Partition, Long> positions, Set<Partition> paused, long end) {
    List<Fetched> polled = reader.poll(Duration.ZERO);
    assertThat(polled)
        .extracting(Fetched::partition)
        .doesNotHaveDuplicates()
        .noneMatch(paused::contains);
    for (Fetched batch : polled) {
      long from = positions.put(batch.partition(), batch.nextOffset());
      assertThat(batch.records().stream().mapToLong(LogRecord::offset).toArray())
          .isEqualTo(LongStream.range(from, batch.nextOffset()).toArray());
    }
    positions.forEach(
        (partition, position) -> assertThat(reader.lag(partition)).isIn(-1L, end - position));
  }

  @Test
  void readsOnlyAFewMegabytesAhead() {
    var backlog = new Backlog(1, Long.MAX_VALUE, 1000, Long.MAX_VALUE);
    try (var reader = new ReadAhead(backlog, "test", LIMITS)) {
      reader.start(Map.of(FIRST, 0L));
      long handedOut = 0;
      for (int poll = 0; poll < 500; poll++) {
        for (Fetched batch : reader.poll(Duration.ZERO)) {
          handedOut += batch.records().size();
        }
        assertThat(backlog.read.get() - handedOut).isLessThan(4200 + Backlog.MAX_POLL);
      }
    }
  }

  @Test
  void aFailureOnTheOtherThreadComesOutOfAPoll() {
    try (var reader = new ReadAhead(new Backlog(1, Long.MAX_VALUE, 8, 20_000), "test", LIMITS)) {
      reader.start(Map.of(FIRST, 0L));
      assertThatThrownBy(
              () -> {
                while (true) {
                  reader.poll(Duration.ZERO);
                }
              })
          .isInstanceOf(LogException.class)
          .hasMessage("once");
    }
  }

  @Test
  void sizesThatAlternateDoNotHideTheLargeRecords() {
    byte[] large = new byte[10_000];
    var backlog =
        new Backlog(1, Long.MAX_VALUE, 0, Long.MAX_VALUE) {
          @Override
          public List<Fetched> poll(Duration wait) {
            long from = read.getAndAdd(500);
            List<LogRecord> records =
                LongStream.range(from, from + 500)
                    .mapToObj(
                        at ->
                            new LogRecord(
                                FIRST, at, 0, null, at % 2 == 0 ? null : large, List.of()))
                    .toList();
            return List.of(new Fetched(FIRST, records, from + 500));
          }
        };
    try (var reader = new ReadAhead(backlog, "test", LIMITS)) {
      reader.start(Map.of(FIRST, 0L));
      for (int polls = 1; polls <= 20; polls++) {
        assertThat(reader.poll(Duration.ZERO)).hasSize(1);
        Failures.sleep(Duration.ofMillis(5));
        // Each poll is 2.5 MB.
        assertThat(backlog.read.get() / 500 - polls).isLessThanOrEqualTo(2);
      }
    }
  }

  /** Callers tell what a lost offset means, and whether to try again, only around their polls. */
  @Test
  void startingAndStoppingLeaveAFailureOnTheOtherThreadToTheNextPoll() {
    var backlog = new Stalling(LogException.offsetGone("gone", null));
    try (var reader = new ReadAhead(backlog, "test", LIMITS)) {
      backlog.stall(reader);

      reader.start(Map.of(PARTITIONS.get(1), 0L));
      reader.stop(List.of(PARTITIONS.get(1)));

      assertThatThrownBy(() -> reader.poll(Duration.ZERO)).hasMessage("gone");
    }
  }

  @Test
  void anInterruptedOwnerClosesTheReaderOnlyOnceItIsBack() {
    var backlog = new Stalling(LogException.retriable("late", null));
    var reader = new ReadAhead(backlog, "test", LIMITS);
    backlog.stall(reader);

    boolean stillInterrupted;
    Thread.currentThread().interrupt();
    try {
      reader.close();
    } finally {
      stillInterrupted = Thread.interrupted();
    }

    assertThat(backlog.closedAfterPoll).isTrue();
    assertThat(stillInterrupted).isTrue();
  }

  /** Callers count empty polls to tell how long nothing has come. */
  @Test
  void anEmptyPollTakesItsWholeWaitWhileAFetchIsLate() {
    var backlog =
        new Backlog(1, Long.MAX_VALUE, 0, Long.MAX_VALUE) {
          @Override
          public List<Fetched> poll(Duration wait) {
            Failures.sleep(wait);
            return read.getAndIncrement() == 0 ? fullPoll() : List.of();
          }
        };
    Duration wait = Duration.ofMillis(100);
    try (var reader = new ReadAhead(backlog, "test", LIMITS)) {
      reader.start(Map.of(FIRST, 0L));
      assertThat(reader.poll(Duration.ZERO)).hasSize(1);

      long startNanos = System.nanoTime();
      assertThat(reader.poll(wait)).isEmpty();
      assertThat(Duration.ofNanos(System.nanoTime() - startNanos)).isGreaterThanOrEqualTo(wait);
    }
  }

  private static List<Fetched> fullPoll() {
    var record = new LogRecord(FIRST, 0, 0, null, null, List.of());
    return List.of(
        new Fetched(FIRST, Collections.nCopies(Backlog.MAX_POLL, record), Backlog.MAX_POLL));
  }

  /** Its first poll is worth reading ahead of. Its second takes a while, and fails. */
  private static final class Stalling extends Backlog {
    boolean closedAfterPoll;
    private final CompletableFuture<Boolean> stalled = new CompletableFuture<>();
    private final LogException failure;
    private volatile boolean polled;

    Stalling(LogException failure) {
      super(1, Long.MAX_VALUE, 0, Long.MAX_VALUE);
      this.failure = failure;
    }

    void stall(ReadAhead reader) {
      reader.start(Map.of(FIRST, 0L));
      assertThat(reader.poll(Duration.ZERO)).hasSize(1);
      stalled.join();
    }

    @Override
    public List<Fetched> poll(Duration wait) {
      if (read.getAndIncrement() == 0) {
        return fullPoll();
      }
      stalled.complete(true);
      Failures.sleep(Duration.ofMillis(100));
      polled = true;
      throw failure;
    }

    @Override
    public void close() {
      closedAfterPoll = polled;
    }
  }

  /** Partitions of equal length, from which polls give random amounts, and sometimes nothing. */
  private static class Backlog implements LogReader {
    static final int MAX_POLL = 3000;

    final AtomicLong read = new AtomicLong();
    private final Map<Partition, Long> positions = new LinkedHashMap<>();
    private final Set<Partition> paused = new HashSet<>();
    private final Random random;
    private final long end;
    private final byte[] value;
    private long failsAfter;

    Backlog(int seed, long end, int valueBytes, long failsAfter) {
      this.random = new Random(seed);
      this.end = end;
      this.value = new byte[valueBytes];
      this.failsAfter = failsAfter;
    }

    @Override
    public void start(Map<Partition, Long> offsets) {
      positions.putAll(offsets);
      paused.removeAll(offsets.keySet());
    }

    @Override
    public void stop(Collection<Partition> partitions) {
      partitions.forEach(positions::remove);
    }

    @Override
    public void setPaused(Partition partition, boolean pause) {
      if (pause) {
        paused.add(partition);
      } else {
        paused.remove(partition);
      }
    }

    @Override
    public List<Fetched> poll(Duration wait) {
      if (read.get() > failsAfter) {
        failsAfter = Long.MAX_VALUE;
        throw LogException.retriable("once", null);
      }
      List<Fetched> fetched = new ArrayList<>();
      for (var next : positions.entrySet()) {
        Partition partition = next.getKey();
        long to = Math.min(end, next.getValue() + random.nextInt(-300, MAX_POLL));
        if (to > next.getValue() && !paused.contains(partition)) {
          List<LogRecord> records =
              LongStream.range(next.getValue(), to)
                  .mapToObj(offset -> new LogRecord(partition, offset, 0, null, value, List.of()))
                  .toList();
          fetched.add(new Fetched(partition, records, to));
          read.addAndGet(records.size());
          next.setValue(to);
        }
      }
      return fetched;
    }

    @Override
    public long lag(Partition partition) {
      return end - positions.get(partition);
    }

    @Override
    public void close() {}
  }
}
