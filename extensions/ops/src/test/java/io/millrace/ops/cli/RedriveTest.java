package io.millrace.ops.cli;

import static io.millrace.ops.OnBroker.await;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.Topology;
import io.millrace.connect.Sink;
import io.millrace.connect.Source;
import io.millrace.ops.OnBroker;
import io.millrace.state.Codec;
import io.millrace.status.BadRecord;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Dead letters as the engine writes them, listed and sent again. */
class RedriveTest {
  private static final Codec<String> PICKY =
      Codec.of(
          "picky",
          text -> text.getBytes(UTF_8),
          bytes -> {
            if (bytes[0] == '!') {
              throw new IllegalArgumentException();
            }
            return new String(bytes, UTF_8);
          });

  /** Not so early that the broker's retention deletes the record during the test. */
  private static final long EARLIER = System.currentTimeMillis() - 3_600_000;

  private OnBroker broker;

  @BeforeEach
  void open(@TempDir Path folder) {
    broker = new OnBroker(folder);
  }

  @AfterEach
  void close() {
    broker.close();
  }

  @Test
  void listsSafelyAndSendsEachRecordOnceAsItWas() {
    var hostile =
        new ProducerRecord<>(
            broker.in,
            1,
            EARLIER,
            new byte[] {(byte) 0xff, 0x1b},
            "!\u001b[2J\r\u202e".getBytes(UTF_8),
            List.<Header>of(
                new RecordHeader("millrace.reason", "LATE".getBytes(UTF_8)),
                new RecordHeader("millrace.topic", broker.out.getBytes(UTF_8)),
                new RecordHeader("\u0007", null)));
    // Two operators each turn away the record with no key.
    List<String> originals =
        deadLetter(
            false,
            3,
            List.of(hostile, broker.record(0, null, "keyless"), broker.record(0, "k", "good")));
    String deadLetters = broker.id + "-dead-letters";
    broker.send(
        List.of(
            new ProducerRecord<>(
                deadLetters,
                0,
                new byte[1],
                new byte[1],
                List.of(
                    new RecordHeader("millrace.reason", "UNDECODABLE".getBytes(UTF_8)),
                    new RecordHeader("millrace.source", "files".getBytes(UTF_8)))),
            new ProducerRecord<>(deadLetters, new byte[1])));

    assertThat(Run.on(broker, "dead-letters").succeeded())
        .contains(
            "5 dead letters",
            "key \\xff\\u{1b}",
            "value !\\u{1b}[2J\\r\\u{202e}",
            "header \\u{7}: (null)",
            "partition 1, offset 0",
            "source files",
            "cannot be redriven")
        .doesNotContainPattern("[\\p{Cc}\\p{Cf}&&[^\\n]]");
    var json = Run.on(broker, "dead-letters", "--json").json();
    assertThat(json.get("total").asLong()).isEqualTo(5);
    assertThat(json.findValuesAsString("key")).contains("\\xff\\u{1b}");
    assertThat(
            Run.on(broker, "dead-letters", "--reason", "null_key", "-n", "1", "--max-bytes", "0")
                .succeeded())
        .contains("2 dead letters, of which the last 1")
        .doesNotContain("keyless", "UNDECODABLE");
    assertThat(Run.on(broker, "redrive").failed()).contains("no terminal");

    assertThat(Run.on(broker, "redrive", "--yes").succeeded())
        .contains("Sent 1 record", "2 letters: NULL_KEY", "2 letters: not read from a Kafka topic");
    assertThat(added(originals)).containsExactly(find(originals, "at " + EARLIER + ";"));
    assertThat(Run.on(broker, "redrive", "--yes", "--reason", "NULL_KEY,UNDECODABLE").succeeded())
        .contains("Sent 1 record", "twice");
    assertThat(Run.on(broker, "redrive", "--yes", "--reason", "NULL_KEY,UNDECODABLE").succeeded())
        .contains("nothing to redrive");
    assertThat(added(originals))
        .containsExactlyInAnyOrder(
            find(originals, "at " + EARLIER + ";"), find(originals, "keyless"));
    assertThat(Run.on(broker, "dead-letters", "-n", "0").succeeded())
        .contains("redriven 1")
        .doesNotContain("waiting");

    Run.on(broker, "reset", "--yes").succeeded();
    assertThat(broker.topics()).containsExactly(broker.in, broker.out);
  }

  @Test
  void aPointerIsFollowedAndOneWhoseRecordIsGoneIsReported() throws Exception {
    List<String> originals =
        deadLetter(
            true,
            4,
            List.of(
                broker.record(0, "k", "!purged"),
                broker.record(0, "k", "good"),
                broker.record(0, "k", "!a"),
                broker.record(1, null, "!b"),
                broker.record(0, "k", "!c")));
    broker
        .admin
        .deleteRecords(Map.of(new TopicPartition(broker.in, 0), RecordsToDelete.beforeOffset(1)))
        .all()
        .get();
    originals.remove(find(originals, "!purged"));

    assertThat(Run.on(broker, "redrive", "--yes").failed()).contains("1 letter could not be sent");
    assertThat(added(originals))
        .containsExactlyInAnyOrder(
            find(originals, "!a"), find(originals, "!b"), find(originals, "!c"));
  }

  @Test
  void aRunThatCouldStopTheApplicationNeedsALimit() {
    List<String> originals =
        deadLetter(
            false,
            1000,
            IntStream.range(0, 2000)
                .mapToObj(i -> broker.record(0, "k", (i % 2 == 0 ? "!" : "") + i + "."))
                .toList());

    assertThat(Run.on(broker, "redrive", "--yes").failed()).contains("--limit 1,", "--limit 1000");
    assertThat(Run.on(broker, "redrive", "--yes", "--limit", "2").succeeded())
        .contains("998 letters: past --limit", "Sent 2 records");
    assertThat(added(originals)).containsExactly(find(originals, "!0."), find(originals, "!2."));
  }

  @Test
  void interruptedAndRivalRunsNeitherLoseNorDoubleARecord() {
    // Enough for three transactions.
    List<ProducerRecord<byte[], byte[]>> records =
        IntStream.range(0, 100)
            .mapToObj(i -> broker.record(i % 2, "k" + i, "!" + "x".repeat(100_000)))
            .toList();
    List<String> originals = deadLetter(false, 100, records);
    Set<BadRecord> reasons = Set.of(BadRecord.UNDECODABLE);
    try (Cluster cluster = new Cluster(broker.config("cli"))) {
      // One run dies with a transaction written but open, and one as soon as it has committed.
      for (boolean commits : List.of(false, true)) {
        Producer<byte[], byte[]> producer = cluster.producer(Redrive.transactionalId(broker.id));
        assertThatThrownBy(
                () ->
                    new Redrive(cluster, reasons, Long.MAX_VALUE)
                        .run(dyingAtCommit(producer, commits), () -> {}))
            .hasMessage("died");
        producer.close(Duration.ZERO);
      }
      // The next is overtaken after its first commit.
      try (var producer = cluster.producer(Redrive.transactionalId(broker.id))) {
        Runnable rival =
            () ->
                assertThat(Run.on(broker, "redrive", "--yes").succeeded())
                    .contains("Sent 16 records");
        assertThatThrownBy(() -> new Redrive(cluster, reasons, Long.MAX_VALUE).run(producer, rival))
            .isInstanceOf(KafkaException.class);
      }
    }
    assertThat(added(originals)).containsExactlyElementsOf(originals);
  }

  @SuppressWarnings("unchecked")
  private static Producer<byte[], byte[]> dyingAtCommit(
      Producer<byte[], byte[]> real, boolean commits) {
    return (Producer<byte[], byte[]>)
        Proxy.newProxyInstance(
            RedriveTest.class.getClassLoader(),
            new Class<?>[] {Producer.class},
            (proxy, method, arguments) -> {
              if (!method.getName().equals("commitTransaction")) {
                return method.invoke(real, arguments);
              }
              real.flush();
              if (commits) {
                real.commitTransaction();
              }
              throw new IllegalStateException("died");
            });
  }

  /** Runs the application over the records, and returns what the input then holds. */
  private List<String> deadLetter(
      boolean pointersOnly, long letters, List<ProducerRecord<byte[], byte[]>> records) {
    broker.send(records);
    var topology = Topology.builder();
    var in = topology.stream(Source.kafka(broker.in, Codec.string(), PICKY));
    in.count("n").to(Sink.kafka(broker.out));
    in.count("m").to(Sink.kafka(broker.out));
    try (var app =
        broker.start(
            topology.build(), broker.config("a").withDeadLetterPointersOnly(pointersOnly))) {
      await(
          () ->
              app.status().deadLetters().values().stream().mapToLong(Long::longValue).sum()
                  == letters);
    }
    return input();
  }

  private List<String> input() {
    return broker.read(broker.in).stream()
        .sorted(Comparator.comparing(ConsumerRecord::partition))
        .map(
            record ->
                List.of(
                        record.partition(),
                        "at " + record.timestamp() + ";",
                        Arrays.toString(record.key()),
                        new String(record.value(), UTF_8).replace("x".repeat(100_000), "X"),
                        record.headers())
                    .toString())
        .collect(Collectors.toCollection(ArrayList::new));
  }

  private List<String> added(List<String> before) {
    List<String> now = input();
    before.forEach(record -> assertThat(now.remove(record)).isTrue());
    return now;
  }

  private static String find(List<String> records, String part) {
    return records.stream().filter(record -> record.contains(part)).findFirst().orElseThrow();
  }
}
