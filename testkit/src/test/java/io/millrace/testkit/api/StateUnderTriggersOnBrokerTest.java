package io.millrace.testkit.api;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.Millrace;
import io.millrace.Topology;
import io.millrace.config.Trigger;
import io.millrace.testkit.Patience;
import io.millrace.testkit.SharedBroker;
import io.millrace.testkit.batches.BatchJob;
import io.millrace.testkit.custom.TimerJob;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.LongSerializer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Batches and custom logic on two instances, with real threads, a real clock and a real broker. */
class StateUnderTriggersOnBrokerTest {
  private static final Duration INTERVAL = Duration.ofMillis(200);

  /** Continuous is last, since a stop may make it repeat its output. */
  private static final List<Trigger> TRIGGERS =
      List.of(
          Trigger.availableNow(),
          Trigger.everyCommit(),
          Trigger.processingTime(Duration.ofMillis(300)),
          Trigger.continuous(Duration.ofMillis(150)));

  private final Random random = new Random(1);
  private final Map<String, List<String>> rows =
      Map.of("left", new ArrayList<>(), "right", new ArrayList<>());
  private final List<Long> times = new ArrayList<>();
  private final List<String> batchOutput = new ArrayList<>();
  private final List<String> timerOutput = new ArrayList<>();
  private final Map<String, Object> settings = SharedBroker.readerSettings();

  @AutoClose
  private final KafkaProducer<String, Long> producer =
      new KafkaProducer<>(settings, new StringSerializer(), new LongSerializer());

  @AutoClose
  private final KafkaConsumer<String, String> reader =
      new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer());

  @Test
  void oneApplicationAgreesWithAPlainComputationUnderEachTriggerInTurn(@TempDir Path folder)
      throws Exception {
    try (var broker = new OnBroker(folder)) {
      String prefix = broker.id + ".";
      BatchJob batches = new BatchJob(random, INTERVAL, 5, prefix);
      Topology topology = TimerJob.addTo(batches.builder(), prefix);
      broker.create(
          Stream.of("left", "right", "in", "out", "timers")
              .map(prefix::concat)
              .toArray(String[]::new));
      reader.assign(
          Stream.of("out", "timers")
              .flatMap(name -> OnBroker.partitions(prefix + name).stream())
              .toList());

      List<Millrace> instances = List.of();
      for (Trigger trigger : TRIGGERS) {
        instances.forEach(instance -> instance.close(Duration.ZERO));
        instances.forEach(Millrace::close);
        boolean once = trigger.equals(Trigger.availableNow());
        if (once) {
          send(prefix);
        }
        instances =
            Stream.of("a", "b")
                .map(
                    name ->
                        broker.start(
                            topology, broker.config(name).withTrigger(trigger), (from, to) -> {}))
                .toList();
        for (Millrace instance : instances) {
          if (once) {
            assertThat(instance.awaitTermination(Patience.PATIENCE))
                .as("the run has ended")
                .isTrue();
          } else {
            OnBroker.awaitTasks(instance, 1);
          }
        }
        if (!once) {
          send(prefix);
        }
        readUntil(() -> TimerJob.checkSpans(times, times.size() - 2, timerOutput));
        readUntil(
            () ->
                assertThat(batchOutput)
                    .filteredOn(line -> line.startsWith("left "))
                    .hasSameSizeAs(rows.get("left")));
      }

      readUntil(() -> TimerJob.checkReports(times, timerOutput));
      readUntil(() -> batches.check(rows::get, batchOutput));
      instances.forEach(instance -> instance.close(Duration.ZERO));
    }
  }

  private void send(String prefix) {
    for (int i = 0; i < 30; i++) {
      String topic = i % 3 == 2 ? "right" : "left";
      String key = "k" + random.nextInt(5);
      long value = 1L + random.nextInt(4);
      long time = times.size();
      var unused =
          producer.send(new ProducerRecord<>(prefix + topic, random.nextInt(2), key, value));
      unused = producer.send(new ProducerRecord<>(prefix + "in", i % 2, key, time));
      rows.get(topic).add(key + "=" + value);
      times.add(time);
    }
    producer.flush();
  }

  private void readUntil(Runnable check) {
    Instant deadline = Instant.now().plus(Patience.PATIENCE);
    while (true) {
      try {
        check.run();
        return;
      } catch (AssertionError e) {
        if (Instant.now().isAfter(deadline)) {
          throw e;
        }
      }
      for (var record : reader.poll(INTERVAL)) {
        (record.topic().endsWith("timers") ? timerOutput : batchOutput).add(record.value());
      }
    }
  }
}
