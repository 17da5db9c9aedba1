package io.millrace.ops;

import static io.millrace.ops.OnBroker.await;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;

/** The page's count of a dead-letter topic that is long, changes, and has two partitions. */
@EnabledIfSystemProperty(named = "millrace.page", matches = "true")
class DeadLetterReaderTest {
  private static final int MANY = 42_000;

  private final long firstMillis = System.currentTimeMillis() - MANY;
  private String topic;

  @Test
  void itCountsWhatTheTopicHoldsCommittedAndKeepsOnlyTheLatest(@TempDir Path folder)
      throws Exception {
    try (var broker = new OnBroker(folder);
        var reader = new DeadLetterReader(broker.config("a"), true, Thread::new)) {
      topic = broker.id + "-dead-letters";
      assertThat(awaitTally(reader, it -> it.problem() != null).problem())
          .contains(topic, "does not exist");

      broker.createTopic(topic);
      broker.send(IntStream.range(0, MANY).mapToObj(i -> letter(i, "stage" + i % 300)).toList());
      try (var producer =
          new KafkaProducer<>(
              Map.of("bootstrap.servers", broker.bootstrap, "transactional.id", topic),
              new ByteArraySerializer(),
              new ByteArraySerializer())) {
        producer.initTransactions();
        producer.beginTransaction();
        producer.send(letter(MANY, "aborted")).get();
        producer.abortTransaction();
      }
      var tally = awaitTally(reader, DeadLetterReader.Tally::complete);
      assertThat(tally.total()).isEqualTo(MANY);
      assertThat(tally.counts()).hasSize(DeadLetterCounts.MAX_KINDS + 1);
      assertThat(tally.latest().stream().map(letter -> letter.contents().value()))
          .isEqualTo(
              IntStream.rangeClosed(1, DeadLetterCounts.MAX_LATEST)
                  .mapToObj(back -> "v" + (MANY - back))
                  .toList());

      var expired = Map.of(new TopicPartition(topic, 0), RecordsToDelete.beforeOffset(MANY / 2));
      broker.admin.deleteRecords(expired).all().get();
      broker.send(List.of(letter(MANY + 2, "last")));
      tally = awaitTally(reader, it -> it.complete() && it.latest().get(0).stage().equals("last"));
      assertThat(tally.total()).isEqualTo(MANY / 2 + 1);
    }
  }

  private static DeadLetterReader.Tally awaitTally(
      DeadLetterReader reader, Predicate<DeadLetterReader.Tally> wanted) {
    var last = new AtomicReference<DeadLetterReader.Tally>();
    await(() -> wanted.test(last.updateAndGet(before -> reader.tally())));
    return last.get();
  }

  private ProducerRecord<byte[], byte[]> letter(int number, String stage) {
    var record =
        new ProducerRecord<byte[], byte[]>(
            topic, number % 2, firstMillis + number, null, ("v" + number).getBytes(UTF_8));
    record.headers().add("millrace.reason", "FAILED".getBytes(UTF_8));
    record.headers().add("millrace.operator", stage.getBytes(UTF_8));
    return record;
  }
}
