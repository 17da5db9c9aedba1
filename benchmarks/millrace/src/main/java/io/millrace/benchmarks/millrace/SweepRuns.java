package io.millrace.benchmarks.millrace;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.EventStream;
import io.millrace.Millrace;
import io.millrace.Topology;
import io.millrace.benchmarks.millrace.Operators.Inputs;
import io.millrace.benchmarks.millrace.Operators.Item;
import io.millrace.benchmarks.workload.Bytes;
import io.millrace.config.Config;
import io.millrace.config.Trigger;
import io.millrace.connect.Sink;
import io.millrace.connect.Source;
import io.millrace.examples.cli.Clients;
import io.millrace.examples.cli.Feed;
import io.millrace.examples.cli.Scratch;
import io.millrace.examples.demo.Closing;
import io.millrace.state.Codec;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.apache.kafka.clients.producer.ProducerRecord;

/** The {@link Sweep}'s inputs, and its applications, one at a time. Owned by the main thread. */
final class SweepRuns implements AutoCloseable {
  /** The conditions of one run. */
  record Setup(int records, int valueBytes, int width, int workers) {
    Setup lengthened() {
      return new Setup(10 * records, valueBytes, width, workers);
    }

    String topicPrefix() {
      return Meter.INPUT_PREFIX + records + "-" + valueBytes + "-";
    }
  }

  /** When a run's cost stops counting. */
  enum End {
    /** At the last commit of an {@code availableNow} run. */
    LAST_COMMIT,
    /** At the end of such a run, when its sinks have published. */
    ALL_PUBLISHED,
    /** When as many records as the setup has are committed. */
    ALL_COMMITTED
  }

  /** One run, as it is being built. The folder does not exist yet, and goes with the run. */
  record Run(Setup setup, Inputs inputs, String output, Path folder, Meter meter) {
    List<Item> items() {
      List<Item> items = new ArrayList<>();
      generate(setup, "left", (key, item) -> items.add(item));
      return items;
    }

    void toKafka(EventStream<String, ?> results) {
      write(results, output);
    }
  }

  /** What is timed. */
  interface Case {
    End build(Run run) throws Exception;

    static Case of(Function<Inputs, EventStream<String, ?>> operator) {
      return run -> {
        run.toKafka(operator.apply(run.inputs()));
        return End.LAST_COMMIT;
      };
    }
  }

  /** What a commit of a few records to each task costs. */
  record CommitCost(double medianMillis, double cpuMillis) {}

  private static final int RECORDS_PER_KEY = 10;
  private static final int RECORDS_PER_MILLI = 10;
  private static final int LIVE_KEYS = 1_000;
  private static final int JSON_BYTES_BESIDE_NOTE = 26;
  private static final int COMMITS = 40;
  private static final Duration PATIENCE = Duration.ofMinutes(2);

  private final String bootstrap;
  private final Scratch scratch;
  private final SweepTopics topics;
  private final Set<String> loaded = new HashSet<>();
  private int started;

  SweepRuns(String bootstrap, Scratch scratch) {
    this.bootstrap = bootstrap;
    this.scratch = scratch;
    topics = new SweepTopics(bootstrap);
  }

  /** Microseconds of CPU time for each record of one side. */
  double cost(Case timed, Setup setup) throws Exception {
    if (loaded.add(setup.topicPrefix())) {
      load(setup, "left");
      load(setup, "right");
    }
    String id = "run" + ++started;
    var meter = new Meter();
    Topology.Builder topology = Topology.builder();
    topics.create(id + "-output");
    var inputs = new Inputs(topology, setup.topicPrefix());
    End end =
        timed.build(new Run(setup, inputs, id + "-output", scratch.resolve(id + "-files"), meter));
    Config config = meter.attachTo(configOf(id, setup.width()).withWorkers(setup.workers()));
    if (end != End.ALL_COMMITTED) {
      config = config.withTrigger(Trigger.availableNow());
    }
    if (end == End.ALL_PUBLISHED) {
      meter.countUntilStop();
    }
    try (Millrace app = Millrace.start(topology.build(), config, meter)) {
      if (end == End.ALL_COMMITTED) {
        meter.awaitRowsIn(setup.records(), PATIENCE);
      } else if (!app.awaitTermination(PATIENCE)) {
        throw new IllegalStateException("It did not finish in " + PATIENCE);
      }
      if (!app.status().deadLetters().values().stream().allMatch(count -> count == 0)) {
        throw new IllegalStateException("It wrote dead letters: " + app.status().deadLetters());
      }
      return meter.cpuMicros() / setup.records();
    } finally {
      clear(id);
    }
  }

  /**
   * A running sum gets one record for each of its keys, and the next ones once it has committed.
   */
  CommitCost commitCost(int width) throws Exception {
    String id = "run" + ++started;
    topics.create(id + "-input");
    topics.create(id + "-output");
    var meter = new Meter();
    Topology.Builder topology = Topology.builder();
    write(
        topology.stream(Source.kafka(id + "-input", Codec.string(), Codec.longs()))
            .reduce("sum", Long::sum)
            .toStream(),
        id + "-output");
    try (var producer = Clients.producer(bootstrap, Duration.ofSeconds(1));
        Millrace unused =
            Millrace.start(topology.build(), meter.attachTo(configOf(id, width)), meter)) {
      for (int round = 1; round <= 2 * COMMITS; round++) {
        for (int key = 0; key < LIVE_KEYS; key++) {
          // A record that is lost shows as a commit that never comes.
          var unusedReply =
              producer.send(new ProducerRecord<>(id + "-input", Bytes.key(key), Bytes.of(1)));
        }
        producer.flush();
        meter.awaitRowsIn((long) round * LIVE_KEYS, PATIENCE);
        if (round == COMMITS) {
          meter.restart();
        }
      }
      List<Duration> commits = meter.commits().stream().sorted().toList();
      return new CommitCost(
          commits.get(commits.size() / 2).toNanos() / 1e6,
          meter.cpuMicros() / 1e3 / commits.size());
    } finally {
      clear(id);
    }
  }

  private static <V> void write(EventStream<String, V> results, String topic) {
    results
        .<Object>mapValues(value -> value)
        .to(Sink.kafka(topic, Codec.string(), Codec.json(Object.class)));
  }

  private Config configOf(String id, int width) {
    return Config.of(id, bootstrap).withStateDir(scratch.resolve(id)).withWidth(width);
  }

  /** Keys come and go, so a longer input has more keys, yet each second of it is like any other. */
  private static void generate(Setup setup, String side, BiConsumer<byte[], Item> action) {
    var random = new SplittableRandom(side.hashCode());
    String letters = new String(random.ints(1 << 20, 'a', 'z' + 1).toArray(), 0, 1 << 20);
    int noteLength = setup.valueBytes() - JSON_BYTES_BESIDE_NOTE;
    for (int i = 0; i < setup.records(); i++) {
      int from = random.nextInt(letters.length() - noteLength);
      var item = new Item(random.nextInt(100_000), letters.substring(from, from + noteLength));
      action.accept(Bytes.key(i / RECORDS_PER_KEY + random.nextInt(LIVE_KEYS)), item);
    }
  }

  private void load(Setup setup, String side) throws Exception {
    String topic = setup.topicPrefix() + side;
    topics.create(topic);
    try (var feed = new Feed(bootstrap)) {
      var sent = new AtomicLong();
      generate(
          setup,
          side,
          (key, item) -> {
            long time = SweepTopics.START + sent.getAndIncrement() / RECORDS_PER_MILLI;
            feed.send(new ProducerRecord<>(topic, null, time, key, Item.JSON.encode(item)));
          });
      for (String key : Closing.keys(topic, SweepTopics.PARTITIONS)) {
        feed.send(
            new ProducerRecord<>(
                topic,
                null,
                Closing.TIME.toEpochMilli(),
                key.getBytes(UTF_8),
                Item.JSON.encode(new Item(0, ""))));
      }
    }
  }

  private void clear(String id) throws Exception {
    topics.deleteAll(id + "-");
    scratch.delete(id);
    scratch.delete(id + "-files");
  }

  @Override
  public void close() {
    topics.close();
  }
}
