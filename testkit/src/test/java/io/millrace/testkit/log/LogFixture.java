package io.millrace.testkit.log;

import static io.millrace.internal.log.RecordBuffer.NOW;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.internal.log.Fetched;
import io.millrace.internal.log.Log;
import io.millrace.internal.log.LogException;
import io.millrace.internal.log.LogReader;
import io.millrace.internal.log.LogRecord;
import io.millrace.internal.log.LogWriter;
import io.millrace.internal.log.Partition;
import io.millrace.internal.log.RecordBuffer;
import io.millrace.internal.log.TopicSpec;
import io.millrace.testkit.SharedBroker;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.assertj.core.api.AbstractThrowableAssert;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** What the contract's tests stand on: a topic of two partitions, and ways to write and read. */
abstract class LogFixture {
  private static final Map<String, String> ROOMY =
      Map.of("max.message.bytes", "" + Log.MAX_BATCH_BYTES);

  final String name = SharedBroker.uniqueName("contract") + "x";
  final Partition first = new Partition(name, 0);
  final Partition second = new Partition(name, 1);
  private final Deque<AutoCloseable> opened = new ArrayDeque<>();
  Log log;

  abstract Log connect();

  /** A connection whose transactions, and stalled members, time out soon. */
  abstract Log connectWithShortTimeouts();

  /** A connection whose readers hold as little as they ever do. */
  Log connectWithSmallBudget() {
    return connect();
  }

  /** Tells the log that its members have stopped polling, or are about to poll again. */
  abstract void setStalled(Log connection, boolean stalled);

  /** The topic setting that says how far ahead a timestamp may be. */
  String timestampLimit() {
    return "message.timestamp.after.max.ms";
  }

  abstract void deleteTopic(String topic);

  abstract void letTimePass();

  abstract long now();

  @BeforeEach
  void createTopic() {
    log = closing(connect());
    log.create(List.of(new TopicSpec(name, 2, ROOMY)));
  }

  @AfterEach
  void closeAll() throws Exception {
    while (!opened.isEmpty()) {
      opened.pop().close();
    }
  }

  <T extends AutoCloseable> T closing(T resource) {
    opened.push(resource);
    return resource;
  }

  void await(BooleanSupplier condition) {
    long deadline = now() + 60_000;
    while (!condition.getAsBoolean()) {
      assertThat(now()).as("the time waited").isLessThan(deadline);
      letTimePass();
    }
  }

  Partition topicWith(String key, String value) {
    String topic = SharedBroker.uniqueName("special");
    Map<String, String> settings = new HashMap<>(ROOMY);
    settings.put(key, value);
    log.create(List.of(new TopicSpec(topic, 1, settings)));
    return new Partition(topic, 0);
  }

  LogWriter writer(String suffix) {
    return closing(log.writer(name + suffix));
  }

  LogReader readerAt(Map<Partition, Long> offsets) {
    LogReader reader = closing(log.reader(SharedBroker.uniqueName("reader")));
    reader.start(offsets);
    return reader;
  }

  static byte[] bytes(String text) {
    return text.getBytes(UTF_8);
  }

  static RecordBuffer buffer(Partition partition, String... values) {
    RecordBuffer buffer = new RecordBuffer(partition.topic(), partition.number());
    for (String value : values) {
      buffer.add(NOW, bytes(value), bytes(value), List.of());
    }
    return buffer;
  }

  /** Begins a transaction and stores the records, leaving it open. */
  static Map<Partition, Long> write(LogWriter writer, RecordBuffer... buffers) {
    writer.begin();
    Stream.of(buffers).forEach(writer::send);
    return writer.flush();
  }

  void commit(RecordBuffer... buffers) {
    try (LogWriter writer = log.writer(name + "once")) {
      write(writer, buffers);
      writer.commit();
    }
  }

  /** Polls until the partition's position reaches an offset, and returns all that came. */
  List<LogRecord> readTo(LogReader reader, Partition partition, long offset) {
    List<LogRecord> records = new ArrayList<>();
    await(
        () -> {
          List<Fetched> polled = reader.poll(Duration.ofMillis(20));
          for (Fetched fetched : polled) {
            records.addAll(fetched.records());
            assertThat(fetched.heapBytes())
                .isGreaterThan(fetched.records().stream().mapToLong(LogRecord::bytes).sum());
          }
          return polled.stream()
              .anyMatch(it -> it.partition().equals(partition) && it.nextOffset() >= offset);
        });
    return records;
  }

  List<LogRecord> readTo(Partition partition, long offset) {
    return readTo(readerAt(Map.of(partition, 0L)), partition, offset);
  }

  long end(Partition partition) {
    return log.endOffsets(List.of(partition)).get(partition);
  }

  /** Each record as {@code value@offset}. */
  static List<String> shown(List<LogRecord> records) {
    return records.stream().map(it -> new String(it.value(), UTF_8) + "@" + it.offset()).toList();
  }

  static AbstractThrowableAssert<?, ?> assertRetriable(ThrowingCallable call) {
    return assertThatThrownBy(call)
        .isInstanceOfSatisfying(
            LogException.class, e -> assertThat(e.isRetriable()).as("%s", e).isTrue());
  }

  static AbstractThrowableAssert<?, ?> assertFatal(ThrowingCallable call) {
    return assertThatThrownBy(call)
        .isInstanceOfSatisfying(
            LogException.class, e -> assertThat(e.isRetriable()).as("%s", e).isFalse());
  }
}
