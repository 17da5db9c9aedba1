package io.millrace.internal.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.internal.log.Fetched;
import io.millrace.internal.log.LogException;
import io.millrace.internal.log.Partition;
import io.millrace.internal.log.RecordCursor;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Random;
import java.util.function.LongToIntFunction;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.MockConsumer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.junit.jupiter.api.Test;

class KafkaReaderTest {
  private static final ReadLimits LIMITS = new ReadLimits(4 << 20, 1, Map.of());
  private static final Partition FIRST = new Partition("t", 0);
  private static final int LARGE = 100_000;
  private static final int NO_ROOM = -1;

  private final List<Unpacking> consumers = new ArrayList<>();

  @Test
  void eachRecordComesOnceAndInOrderInBoundedPollsWhateverItsSizeAndThePauses() {
    long end = 3000;
    for (int seed = 0; seed < 4; seed++) {
      Random random = new Random(seed);
      int firstLarge = random.nextInt(2000);
      var reader = reader(end, at -> at >= firstLarge && at < firstLarge + 30 ? LARGE : 4);
      Map<Partition, Long> next = startAll(reader, 6);
      while (next.values().stream().anyMatch(offset -> offset < end)) {
        reader.setPaused(new Partition("t", random.nextInt(6)), random.nextBoolean());
        List<Fetched> polled = reader.poll(Duration.ZERO);
        assertThat(polled.stream().mapToLong(Fetched::heapBytes).sum()).isLessThan(2 << 20);
        for (Fetched batch : polled) {
          long expected = next.put(batch.partition(), batch.nextOffset());
          for (RecordCursor record = batch.cursor(); record.next(); expected++) {
            assertThat(record.offset()).isEqualTo(expected);
          }
          assertThat(batch.nextOffset()).isEqualTo(expected);
        }
        next.forEach((partition, at) -> assertThat(reader.lag(partition)).isEqualTo(end - at));
      }
    }
  }

  @Test
  void smallRecordsAfterLargeOnesComeInLargeBatchesAndThenInLargePollsAgain() {
    var reader = reader(Long.MAX_VALUE, at -> at < 20 ? LARGE : 4);
    startAll(reader, 1);
    long position = 0;
    int polls = 0;
    for (; position < 100_000; polls++) {
      position = reader.poll(Duration.ZERO).get(0).nextOffset();
    }

    assertThat(polls).isLessThan(30);
    assertThat(consumers).extracting(it -> it.pollRecords).containsExactly(8000, 5, 8000);
    assertThat(consumers).extracting(MockConsumer::closed).containsExactly(true, true, false);
  }

  @Test
  void partitionsThatArePausedOneAfterAnotherDoNotEachKeepAResponse() {
    var reader = reader(Long.MAX_VALUE, at -> 4);
    for (Partition partition : startAll(reader, 20).keySet()) {
      reader.setPaused(partition, true);
      reader.poll(Duration.ZERO);
    }

    assertThat(consumers.get(0).assignment()).hasSizeLessThanOrEqualTo(1);
  }

  @Test
  void partitionsThatArePausedTogetherKeepWhatHasBeenFetched() {
    var reader = reader(Long.MAX_VALUE, at -> 4);
    startAll(reader, 20).keySet().forEach(partition -> reader.setPaused(partition, true));
    reader.poll(Duration.ZERO);

    assertThat(consumers.get(0).assignment()).hasSize(20);
  }

  @Test
  void aRecordThatTheHeapCannotHoldIsRefusedWithItsPlace() {
    var reader = reader(10, at -> at == 3 ? NO_ROOM : 4);
    startAll(reader, 1);

    assertThatThrownBy(() -> reader.poll(Duration.ZERO))
        .isInstanceOf(LogException.class)
        .hasMessageContainingAll("t-0 at offset 3", "-Xmx");

    var withRoom = reader(10, at -> 4);
    startAll(withRoom, 1);
    assertThat(withRoom.poll(Duration.ZERO).get(0).size()).isGreaterThan(3);
  }

  @Test
  void allBrokersResponsesTogetherKeepToTheirShare() {
    assertThat(new ReadLimits(32 << 20, 16, Map.of()).fetchBytes()).isEqualTo(512 << 10);
    assertThat(new ReadLimits(1L << 30, 3, Map.of()).fetchBytes()).isEqualTo(8 << 20);
    assertThat(new ReadLimits(32 << 20, 16, Map.of("fetch.max.bytes", "77")).fetchBytes())
        .isEqualTo(77);
  }

  private KafkaReader reader(long end, LongToIntFunction sizes) {
    return new KafkaReader(
        (pollRecords, meter) -> {
          consumers.add(new Unpacking(pollRecords, meter, end, sizes));
          return consumers.get(consumers.size() - 1);
        },
        LIMITS);
  }

  private static Map<Partition, Long> startAll(KafkaReader reader, int partitions) {
    Map<Partition, Long> starts = new HashMap<>();
    IntStream.range(0, partitions).forEach(i -> starts.put(new Partition(FIRST.topic(), i), 0L));
    reader.start(starts);
    return starts;
  }

  /** Like the real one, it has moved its positions when a poll fails half way. */
  private static final class Unpacking extends MockConsumer<byte[], byte[]> {
    private static final byte[] ZEROS = new byte[LARGE];

    final int pollRecords;
    private final PollMeter meter;
    private final long end;
    private final LongToIntFunction sizes;
    private boolean stuck;

    Unpacking(int pollRecords, PollMeter meter, long end, LongToIntFunction sizes) {
      super("none");
      this.pollRecords = pollRecords;
      this.meter = meter;
      this.end = end;
      this.sizes = sizes;
    }

    @Override
    public synchronized ConsumerRecords<byte[], byte[]> poll(Duration wait) {
      Map<TopicPartition, List<ConsumerRecord<byte[], byte[]>>> polled = new HashMap<>();
      int room = pollRecords;
      for (TopicPartition name : assignment()) {
        if (stuck) {
          throw new KafkaException("No next record from " + name + ". Seek past it.");
        }
        long at = position(name);
        for (boolean paused = paused().contains(name); !paused && room > 0 && at < end; room--) {
          polled.computeIfAbsent(name, unused -> new ArrayList<>()).add(unpack(name, at++));
        }
        seek(name, at);
      }
      return new ConsumerRecords<>(polled, Map.of());
    }

    private ConsumerRecord<byte[], byte[]> unpack(TopicPartition name, long offset) {
      int size = sizes.applyAsInt(offset);
      if (size == NO_ROOM) {
        stuck = true;
        throw new OutOfMemoryError();
      }
      byte[] value = meter.deserialize("t", new RecordHeaders(), ByteBuffer.wrap(ZEROS, 0, size));
      return new ConsumerRecord<>("t", name.partition(), offset, null, value);
    }

    @Override
    public synchronized OptionalLong currentLag(TopicPartition name) {
      return OptionalLong.of(end - position(name));
    }
  }
}
