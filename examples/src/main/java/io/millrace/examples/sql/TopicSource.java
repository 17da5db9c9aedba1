package io.millrace.examples.sql;

import io.millrace.config.Config;
import io.millrace.connect.Guarantee;
import io.millrace.connect.SourceBatch;
import io.millrace.connect.SourceConnector;
import io.millrace.connect.Split;
import io.millrace.connect.SplitReader;
import io.millrace.sql.Row;
import io.millrace.state.Codec;
import io.millrace.status.MillraceException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.jspecify.annotations.Nullable;

/**
 * A topic of JSON for an engine that runs in memory. It only reads, and joins no group, so that a
 * query leaves nothing on the cluster. A record's number is its offset plus one.
 */
final class TopicSource implements SourceConnector<Optional<byte[]>, String, Row> {
  /** How long a backlog is read before the table is drawn again. */
  private static final Duration TURN = Duration.ofMillis(500);

  private static final Duration PATIENCE = Duration.ofSeconds(15);

  private final Topic topic;
  private final Codec<Row> rows;

  /** A topic that exists, and the settings to read it with. */
  record Topic(String name, List<Split> partitions, Map<String, Object> settings) {
    static Topic find(String name, Config config) {
      Map<String, Object> settings = new HashMap<>(config.consumerSettings());
      settings.keySet().removeIf(key -> key.startsWith("group."));
      settings.put("isolation.level", "read_committed");
      settings.put("enable.auto.commit", false);
      settings.put("allow.auto.create.topics", false);
      settings.put("auto.offset.reset", "none");
      settings.put("max.poll.records", 10_000);
      try (var consumer = consumer(settings)) {
        List<Split> partitions =
            consumer.partitionsFor(name, PATIENCE).stream()
                .map(partition -> new Split(String.valueOf(partition.partition())))
                .toList();
        if (partitions.isEmpty()) {
          throw new MillraceException("there is no topic " + name + ".");
        }
        return new Topic(name, partitions, settings);
      } catch (TimeoutException e) {
        throw new MillraceException("no broker answers at " + config.bootstrapServers() + ".");
      }
    }
  }

  TopicSource(Topic topic, Codec<Row> rows) {
    this.topic = topic;
    this.rows = rows;
  }

  @Override
  public String description() {
    return "the topic " + topic.name();
  }

  @Override
  public Guarantee guarantee() {
    return Guarantee.EXACTLY_ONCE;
  }

  @Override
  public boolean isBounded() {
    return false;
  }

  @Override
  public List<Split> splits() {
    return topic.partitions();
  }

  @Override
  public SplitReader<Optional<byte[]>> open(
      Split split, Split.Position after, InstantSource clock) {
    return new Reader(new TopicPartition(topic.name(), Integer.parseInt(split.id())), after, clock);
  }

  @Override
  public Codec<String> keyCodec() {
    return Codec.string();
  }

  @Override
  public Codec<Row> valueCodec() {
    return rows;
  }

  @Override
  public @Nullable Row value(Optional<byte[]> record) {
    return record.map(rows::decode).orElse(null);
  }

  private static KafkaConsumer<byte[], byte[]> consumer(Map<String, Object> settings) {
    return new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer());
  }

  private final class Reader implements SplitReader<Optional<byte[]>> {
    private final KafkaConsumer<byte[], byte[]> consumer = consumer(topic.settings());
    private final TopicPartition partition;
    private final InstantSource clock;
    private Instant turn = Instant.MIN;
    private long turnEndsNanos;

    Reader(TopicPartition partition, Split.Position after, InstantSource clock) {
      this.partition = partition;
      this.clock = clock;
      consumer.assign(List.of(partition));
      if (after.equals(Split.Position.START)) {
        consumer.seekToBeginning(List.of(partition));
      } else {
        consumer.seek(partition, after.number());
      }
    }

    @Override
    public Next read(SourceBatch<Optional<byte[]>> batch) {
      // The engine's clock moves only when the table is drawn.
      if (clock.instant().isAfter(turn)) {
        turn = clock.instant();
        turnEndsNanos = System.nanoTime() + TURN.toNanos() / topic.partitions().size();
      }
      if (System.nanoTime() - turnEndsNanos > 0) {
        return Next.CAUGHT_UP;
      }
      for (ConsumerRecord<byte[], byte[]> record : consumer.poll(Duration.ofMillis(1))) {
        int bytes = Math.max(0, record.serializedValueSize());
        batch.add(Optional.ofNullable(record.value()), bytes, record.offset() + 1, 0);
      }
      return consumer.currentLag(partition).orElse(1) > 0 ? Next.MORE : Next.CAUGHT_UP;
    }

    @Override
    public void close() {
      consumer.close();
    }
  }
}
