package io.millrace.benchmarks.millrace;

import io.millrace.benchmarks.millrace.Operators.Item;
import io.millrace.examples.cli.Arguments;
import io.millrace.examples.cli.Clients;
import io.millrace.examples.cli.Scratch;
import io.millrace.examples.cli.UsageException;
import io.millrace.testkit.EmbeddedKafka;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.quota.ClientQuotaAlteration;
import org.apache.kafka.common.quota.ClientQuotaEntity;

/** The command {@code benchmarks/sweep quota}: how much of a produce quota a backlog commits. */
final class QuotaSweep {
  static final String USAGE =
      """
      Usage: benchmarks/sweep quota [options]

      Works off a backlog under a produce quota of 256 KiB a second, in a heap of 256 MiB, and
      gives the bytes that were committed as a share of the quota. The target is 70%.

        --job NAME      output-heavy or changelog-heavy; the default is both
        --megabytes N   of the backlog; the default is 40, and 8 is quick
      """;

  private static final int BYTES_PER_SECOND = 256 << 10;
  private static final int NOTE_BYTES = 1000;
  private static final double TARGET = 0.7;

  /** A broker averages over this time, so a new client gets as much at once. */
  private static final double HEAD_START_SECONDS = 10;

  private static final HeapShape.Load BACKLOG =
      (size, to) -> generate(size, (key, item) -> to.send("left", key, item, item.amount()));

  /** Their sizes count records. */
  static final Map<String, HeapShape> SHAPES =
      Map.of(
          "output-heavy",
          HeapShape.ofEvents(
              0, BACKLOG, (size, in) -> in.left(), (size, results) -> generate(size, results::add)),
          "changelog-heavy",
          HeapShape.ofTable(
              0,
              BACKLOG,
              (size, in) ->
                  in.left().reduce("it", Item::plus).toStream().mapValues(item -> item.padded(0)),
              (size, results) -> generate(size, (key, item) -> results.add(key, item.padded(0)))));

  private QuotaSweep() {}

  /** Says whether each job was right and reached the target. */
  static boolean run(List<String> words) throws Exception {
    var arguments = new Arguments(words, List.of(), Set.of("--job", "--megabytes"));
    int megabytes =
        arguments.optional("--megabytes", Integer::parseInt, "a whole number").orElse(40);
    var jobs = new TreeMap<>(SHAPES);
    arguments.optional("--job").ifPresent(name -> jobs.keySet().retainAll(Set.of(name)));
    if (jobs.isEmpty() || megabytes < 4 || megabytes > 1000) {
      throw new UsageException("--job must name a job, and --megabytes be from 4 to 1000.");
    }
    int records = megabytes * 1_000_000 / NOTE_BYTES;
    boolean reached = true;
    try (var scratch = new Scratch();
        var broker = EmbeddedKafka.start();
        var topics = new SweepTopics(broker.bootstrapServers())) {
      var runs = new CappedRuns(topics, scratch, List.of("-Xmx256m"), Duration.ofMinutes(2));
      runs.load(jobs.firstEntry().getValue(), records);
      limitEachClient(topics);
      for (var job : jobs.entrySet()) {
        Sweep.print("%-16s ", job.getKey());
        try {
          double seconds = runs.run(job.getKey(), job.getValue(), records).toMillis() / 1e3;
          reached &= report(committedBytes(topics, runs.writtenPrefix()), seconds);
        } catch (CappedRuns.Failure e) {
          Sweep.print("FAILED: %s%n", String.valueOf(e.getMessage()));
          reached = false;
        }
      }
    }
    return reached;
  }

  private static boolean report(long bytes, double seconds) {
    double share = bytes / (seconds + HEAD_START_SECONDS) / BYTES_PER_SECOND;
    Sweep.print(
        "%.1f MB in %.1f s: %.0f%% of the quota, or %.0f%% with the broker's head start counted%s%n",
        bytes / 1e6,
        seconds,
        100 * bytes / seconds / BYTES_PER_SECOND,
        100 * share,
        share < TARGET ? " (missed)" : "");
    return share >= TARGET;
  }

  private static void limitEachClient(SweepTopics topics) throws Exception {
    var anyClient =
        new ClientQuotaEntity(Collections.singletonMap(ClientQuotaEntity.CLIENT_ID, null));
    var limit = new ClientQuotaAlteration.Op("producer_byte_rate", (double) BYTES_PER_SECOND);
    topics
        .admin()
        .alterClientQuotas(List.of(new ClientQuotaAlteration(anyClient, List.of(limit))))
        .all()
        .get();
  }

  /** Of keys and values. What a transaction has sent and then aborted does not count. */
  private static long committedBytes(SweepTopics topics, String prefix) throws Exception {
    long bytes = 0;
    try (var reader = Clients.reader(topics.bootstrap(), topics.startingWith(prefix))) {
      var ends = reader.endOffsets(reader.assignment());
      while (!Clients.hasReached(reader, ends)) {
        for (ConsumerRecord<byte[], byte[]> record : reader.poll(Duration.ofMillis(100))) {
          bytes +=
              Math.max(0, record.serializedKeySize()) + Math.max(0, record.serializedValueSize());
        }
      }
    }
    return bytes;
  }

  /** The notes are random letters, which lz4 cannot shrink. */
  private static void generate(int records, BiConsumer<String, Item> action) {
    var random = new SplittableRandom(1);
    for (int i = 0; i < records; i++) {
      action.accept(
          "k" + i,
          new Item(i, new String(random.ints(NOTE_BYTES, 'a', 'z' + 1).toArray(), 0, NOTE_BYTES)));
    }
  }
}
