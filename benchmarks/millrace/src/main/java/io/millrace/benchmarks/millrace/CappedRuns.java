package io.millrace.benchmarks.millrace;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.benchmarks.millrace.Operators.Item;
import io.millrace.examples.cli.Clients;
import io.millrace.examples.cli.Feed;
import io.millrace.examples.cli.Scratch;
import io.millrace.examples.demo.Closing;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;

/** Runs {@link HeapShape}s, each in a JVM of its own, and checks them. Owned by the main thread. */
final class CappedRuns {
  /** The job gave a wrong result, stalled or ended. */
  static final class Failure extends Exception {
    private static final long serialVersionUID = 1;

    Failure(String message) {
      super(message);
    }
  }

  private static final Duration POLL = Duration.ofMillis(100);
  private static final int ENDED_BY_FULL_HEAP = 3;

  private final SweepTopics topics;
  private final Scratch scratch;
  private final List<String> jvmOptions;
  private final Duration patience;
  private HeapShape.@Nullable Load loaded;
  private int loadedSize;
  private int loads;
  private int started;

  /** A run fails once it has neither taken input nor changed its result for the given time. */
  CappedRuns(SweepTopics topics, Scratch scratch, List<String> jvmOptions, Duration patience) {
    this.topics = topics;
    this.scratch = scratch;
    this.jvmOptions = jvmOptions;
    this.patience = patience;
  }

  static String outputOf(String id) {
    return id + "-output";
  }

  /** The start of the names of all topics that the latest run has written. */
  String writtenPrefix() {
    return id() + "-";
  }

  void load(HeapShape shape, int size) throws Exception {
    if (shape.load().equals(loaded) && size == loadedSize) {
      return;
    }
    topics.deleteAll(inputPrefix());
    loads++;
    topics.create(inputPrefix() + "left");
    topics.create(inputPrefix() + "right");
    send(shape.load(), size);
    loaded = shape.load();
    loadedSize = size;
  }

  private void send(HeapShape.Load load, int size) {
    try (var feed = new Feed(topics.bootstrap())) {
      load.send(size, new Feeder(feed, topics, inputPrefix()));
    }
  }

  /** The time from when the job began to run until its result was right, or it refused. */
  Duration run(String name, HeapShape shape, int size) throws Exception {
    topics.deleteAll(writtenPrefix());
    scratch.delete(id());
    started++;
    load(shape, size);
    topics.create(outputOf(id()));
    if (shape.load() instanceof HeapShape.Resumed resumed) {
      loaded = null;
      var unused = runJob(name, shape, size, resumed.afterFirst());
      scratch.delete(id());
      send(resumed.second(), size);
    }
    return runJob(name, shape, size, shape.oracle());
  }

  private Duration runJob(String name, HeapShape shape, int size, HeapShape.Oracle oracle)
      throws Exception {
    var expected = new Results(shape.kind());
    oracle.expect(size, expected);

    List<String> command = new ArrayList<>(jvmOptions);
    command.addAll(
        List.of(
            "-XX:+ExitOnOutOfMemoryError",
            "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn",
            "-cp",
            System.getProperty("java.class.path"),
            CappedJob.class.getName(),
            name,
            String.valueOf(size),
            topics.bootstrap(),
            id(),
            inputPrefix(),
            scratch.resolve(id()).toString()));
    Process job = scratch.startJava(command, log());
    try (var reader = Clients.reader(topics.bootstrap(), List.of(outputOf(id())))) {
      return watch(job, reader, shape, expected);
    } finally {
      job.destroyForcibly().waitFor();
    }
  }

  private Duration watch(
      Process job, Consumer<byte[], byte[]> reader, HeapShape shape, Results expected)
      throws Exception {
    var found = new Results(shape.kind());
    String refusal = shape.refusal();
    long beganNanos = 0;
    long movedNanos = System.nanoTime();
    while (job.isAlive() && (refusal != null || !found.matches(expected))) {
      long digest = found.digest();
      read(reader, found);
      int reported = job.getInputStream().readNBytes(job.getInputStream().available()).length;
      if (reported > 0 || found.digest() != digest) {
        movedNanos = System.nanoTime();
        beganNanos = beganNanos == 0 ? movedNanos : beganNanos;
      } else if (System.nanoTime() - movedNanos > patience.toNanos()) {
        throw new Failure(
            "stalled or wrong, with " + compared(found, expected) + ". " + lastWords());
      }
    }
    Duration taken = Duration.ofNanos(beganNanos == 0 ? 0 : System.nanoTime() - beganNanos);
    job.getOutputStream().close();
    if (!job.waitFor(patience.toSeconds(), TimeUnit.SECONDS)) {
      throw new Failure("it did not stop");
    }
    if (job.exitValue() == ENDED_BY_FULL_HEAP) {
      throw new Failure("out of memory, with " + compared(found, expected));
    }
    if (refusal == null ? job.exitValue() != 0 : !Files.readString(log()).contains(refusal)) {
      throw new Failure(lastWords());
    }
    var ends = reader.endOffsets(reader.assignment());
    while (refusal == null && !Clients.hasReached(reader, ends)) {
      read(reader, found);
    }
    if (refusal == null && !found.matches(expected)) {
      throw new Failure("it went on past the right result, to " + compared(found, expected));
    }
    return taken;
  }

  private static void read(Consumer<byte[], byte[]> reader, Results into) {
    for (ConsumerRecord<byte[], byte[]> record : reader.poll(POLL)) {
      String key = new String(record.key(), UTF_8);
      if (!key.contains(Closing.PREFIX)) {
        into.add(key, record.value() == null ? null : Item.JSON.decode(record.value()));
      }
    }
  }

  private static String compared(Results found, Results expected) {
    return found.rows() + " of " + expected.rows() + " rows";
  }

  private String lastWords() throws IOException {
    return Files.readAllLines(log()).stream()
        .filter(line -> !line.startsWith("\t"))
        .reduce("", (earlier, later) -> later);
  }

  private Path log() {
    return scratch.resolve(id() + ".log");
  }

  private String id() {
    return "run" + started;
  }

  private String inputPrefix() {
    return "in" + loads + "-";
  }

  private record Feeder(Feed feed, SweepTopics topics, String prefix) implements HeapShape.Sender {
    @Override
    public void send(String side, String key, Item item, long millis) {
      feed.send(
          new ProducerRecord<>(
              prefix + side,
              null,
              SweepTopics.START + millis,
              key.getBytes(UTF_8),
              Item.JSON.encode(item)));
    }

    @Override
    public void compress(String side, String type) {
      topics.set(prefix + side, "compression.type", type);
    }

    @Override
    public void closeTime(String side) {
      for (String key : Closing.keys(prefix + side, SweepTopics.PARTITIONS)) {
        send(side, key, new Item(0, ""), Closing.TIME.toEpochMilli() - SweepTopics.START);
      }
    }
  }
}
