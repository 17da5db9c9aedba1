package io.millrace.testkit.api;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.Millrace;
import io.millrace.Topology;
import io.millrace.process.Trigger;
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
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.LongSerializer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Batches and custom logic on two instances, with real threads, a real clock and a real broker. */
class StateUnderTriggersOnBrokerTest {
  private static final Duration INTERVAL = Duration.ofMillis(200);
  private static final List<Trigger> TRIGGERS =
      List.of(
          Trigger.everyCommit(),
          Trigger.processingTime(Duration.ofMillis(300)),
          Trigger.availableNow(),
          Trigger.continuous(Duration.ofMillis(150)));

  @TempDir Path folder;

  @Test
  void batchesAndTimersAgreeWithAPlainComputationUnderEveryTrigger() throws Exception {
    // Side by side, since each mostly waits for the clock.
    ExecutorService threads = Executors.newCachedThreadPool();
    try {
      List<Callable<Void>> runs = new ArrayList<>();
      for (Trigger trigger : TRIGGERS) {
        runs.add(() -> batches(trigger));
        runs.add(() -> timers(trigger));
      }
      for (Future<Void> run : threads.invokeAll(runs)) {
        run.get();
      }
    } finally {
      threads.shutdown();
    }
  }

  private Void batches(Trigger trigger) throws Exception {
    Random random = new Random(new SplittableRandom(TRIGGERS.indexOf(trigger)).nextLong());
    Map<String, List<String>> sent = Map.of("left", new ArrayList<>(), "right", new ArrayList<>());
    try (var run = new Run(trigger)) {
      BatchJob job = new BatchJob(random, INTERVAL, Integer.getInteger("oneIn", 8), run.prefix);
      run.start(job.topology(), "left", "right");
      for (int round = 0; round < 3; round++) {
        for (int i = 0; i < 12; i++) {
          String topic = i % 3 == 2 ? "right" : "left";
          String key = "k" + random.nextInt(5);
          long value = 1L + random.nextInt(4);
          run.send(topic, random.nextInt(2), key, value);
          sent.get(topic).add(key + "=" + value);
        }
        run.expect(
            out ->
                assertThat(out)
                    .filteredOn(line -> line.startsWith("left "))
                    .hasSameSizeAs(sent.get("left")));
      }
      run.expect(out -> job.check(sent::get, out));
    }
    return null;
  }

  private Void timers(Trigger trigger) throws Exception {
    List<Long> sent = new ArrayList<>();
    try (var run = new Run(trigger)) {
      run.start(TimerJob.topology(run.prefix), "in");
      for (int round = 0; round < 2; round++) {
        for (int i = 0; i < 40; i++) {
          run.send("in", i % 2, "k", sent.size());
          sent.add((long) sent.size());
        }
        run.expect(out -> TimerJob.checkSpans(sent, sent.size() - 2, out));
      }
      run.expect(out -> TimerJob.checkReports(sent, out));
    }
    return null;
  }

  /** Two instances, which a scheduler starts again and again if their trigger ends. */
  private final class Run implements AutoCloseable {
    private final OnBroker broker = new OnBroker(folder);
    private final String prefix = broker.id + ".";
    private final Map<String, Object> clients =
        Map.of(
            "bootstrap.servers",
            SharedBroker.bootstrapServers(),
            "isolation.level",
            "read_committed",
            "auto.offset.reset",
            "earliest",
            "fetch.max.wait.ms",
            100);
    private final KafkaProducer<String, Long> producer =
        new KafkaProducer<>(clients, new StringSerializer(), new LongSerializer());
    private final KafkaConsumer<String, String> reader =
        new KafkaConsumer<>(clients, new StringDeserializer(), new StringDeserializer());
    private final List<String> out = new ArrayList<>();
    private final Trigger trigger;
    private Topology topology;
    private List<Millrace> instances = List.of();

    Run(Trigger trigger) {
      this.trigger = trigger;
    }

    void start(Topology topology, String... inputs) throws Exception {
      this.topology = topology;
      broker.create(
          Stream.concat(Stream.of(inputs), Stream.of("out"))
              .map(prefix::concat)
              .toArray(String[]::new));
      reader.assign(OnBroker.partitions(broker.out));
      if (trigger.kind() != Trigger.Kind.AVAILABLE_NOW) {
        startBoth();
        for (Millrace instance : instances) {
          OnBroker.awaitTasks(instance, 1);
        }
      }
    }

    void send(String topic, int partition, String key, long value) {
      var unused = producer.send(new ProducerRecord<>(prefix + topic, partition, key, value));
    }

    /** Reads until the output passes the check. */
    void expect(Consumer<List<String>> check) throws InterruptedException {
      producer.flush();
      Instant deadline = Instant.now().plus(OnBroker.PATIENCE);
      while (true) {
        if (trigger.kind() == Trigger.Kind.AVAILABLE_NOW) {
          startBoth();
          for (Millrace instance : instances) {
            assertThat(instance.awaitTermination(OnBroker.PATIENCE))
                .as("the run has ended")
                .isTrue();
          }
        }
        reader.poll(INTERVAL).forEach(record -> out.add(record.value()));
        try {
          check.accept(out);
          return;
        } catch (AssertionError e) {
          if (Instant.now().isAfter(deadline)) {
            throw new AssertionError("Under " + trigger, e);
          }
        }
      }
    }

    private void startBoth() {
      instances =
          Stream.of("a", "b")
              .map(
                  name ->
                      broker.start(
                          topology, broker.config(name).withTrigger(trigger), (from, to) -> {}))
              .toList();
    }

    @Override
    public void close() {
      instances.forEach(instance -> instance.close(Duration.ZERO));
      producer.close();
      reader.close();
      broker.close();
    }
  }
}
