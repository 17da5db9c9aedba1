package io.millrace.testkit.simulation;

import io.millrace.connect.internal.SourceSpec;
import io.millrace.internal.context.TopicCodec;
import io.millrace.internal.graph.GlobalNode;
import io.millrace.internal.log.LogRecord;
import io.millrace.internal.log.LogWriter;
import io.millrace.internal.log.RecordBuffer;
import io.millrace.internal.log.TopicSpec;
import io.millrace.state.Codec;
import io.millrace.state.internal.Key;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Sends a script's records, to partitions of its own choosing. The run's thread owns it. */
final class Producer {
  private enum Partitioner {
    DEFAULT,
    FOREIGN,
    SCATTERING
  }

  private final class Topic {
    final SourceSpec<?, ?> source;
    final Partitioner partitioner;
    int partitions;

    Topic(SourceSpec<?, ?> source, int width) {
      this.source = source;
      boolean inPlace = source.alreadyPartitioned();
      this.partitioner = inPlace ? Partitioner.DEFAULT : world.anyOf(List.of(Partitioner.values()));
      this.partitions = inPlace || world.oneIn(2) ? width : 1 + world.random.nextInt(8);
    }
  }

  final Map<String, List<Outcome.Row<?, ?>>> sent = new HashMap<>();
  private final World world;
  private final Map<String, Topic> topics = new TreeMap<>();

  /** Creates the input and output topics. */
  Producer(World world, int width) {
    this.world = world;
    Stream.concat(
            world.plan.sources().stream().map(source -> source.node().spec()),
            world.plan.globalTables().stream().map(GlobalNode::spec))
        .forEach(
            source -> source.topics().forEach(name -> topics.put(name, new Topic(source, width))));
    topics.forEach(
        (name, topic) -> {
          world.note(name + " has " + topic.partitions + " partitions, " + topic.partitioner);
          world.cluster.createTopic(name, topic.partitions);
        });
    for (String name : world.plan.sinkTopics()) {
      if (!topics.containsKey(name)) {
        world.cluster.createTopic(new TopicSpec(name, 2, Map.of("retention.ms", "-1")));
      }
    }
  }

  void send(Script.Send line) {
    if (line.time() == Script.NOW) {
      world.clock.advance(Math.floorMod(-world.clock.millis(), Script.BEAT_MILLIS));
      send(new Script.Send(line.topic(), line.key(), line.value(), world.clock.millis()));
    } else {
      send(line, partitionOf(line));
    }
  }

  /** Sends one partition's records, lets something happen, and then sends the others'. */
  void catchUp(List<Script.Send> lines, Runnable between) {
    List<Integer> partitions = lines.stream().map(this::partitionOf).toList();
    List<Outcome.Row<?, ?>> rows = new ArrayList<>(Collections.nCopies(lines.size(), null));
    for (boolean first : List.of(true, false)) {
      for (int i = 0; i < lines.size(); i++) {
        if (partitions.get(i).equals(partitions.get(lines.size() - 1)) == first) {
          rows.set(i, produce(lines.get(i), partitions.get(i)));
        }
      }
      if (first) {
        between.run();
      }
    }
    for (int i = 0; i < lines.size(); i++) {
      note(lines.get(i), rows.get(i));
    }
  }

  /** Writes what another producer has written, to the same partitions. */
  void repeat(Producer other) {
    other.sent.forEach(
        (topic, rows) ->
            rows.forEach(
                row ->
                    send(
                        new Script.Send(topic, row.key(), row.value(), row.time()),
                        row.partition())));
  }

  private int partitionOf(Script.Send line) {
    Topic topic = topics.get(line.topic());
    byte[] key = encode(topic.source.keyCodec(), line.key());
    return switch (topic.partitioner) {
      case DEFAULT -> key == null ? RecordBuffer.BY_KEY : Key.of(key).partition(topic.partitions);
      case FOREIGN -> Math.floorMod(Objects.hashCode(line.key()), topic.partitions);
      case SCATTERING -> world.random.nextInt(topic.partitions);
    };
  }

  private void send(Script.Send line, int partition) {
    note(line, produce(line, partition));
  }

  private void note(Script.Send line, Outcome.Row<?, ?> row) {
    sent.computeIfAbsent(line.topic(), unused -> new ArrayList<>()).add(row);
  }

  private Outcome.Row<?, ?> produce(Script.Send line, int partition) {
    Topic topic = topics.get(line.topic());
    LogRecord record =
        world.cluster.produce(
            line.topic(),
            partition,
            line.time(),
            encode(topic.source.keyCodec(), line.key()),
            encode(topic.source.valueCodec(), line.value()),
            List.of());
    return new Outcome.Row<>(
        line.key(), line.value(), line.time(), record.partition().number(), record.offset());
  }

  void addPartitions() {
    if (topics.isEmpty()) {
      return;
    }
    String name = world.anyOf(List.copyOf(topics.keySet()));
    Topic topic = topics.get(name);
    if (!topic.source.alreadyPartitioned()) {
      int more = 1 + world.random.nextInt(3);
      topic.partitions += more;
      world.cluster.addPartitions(name, more);
      world.note(Fault.ADDED_PARTITIONS, name + " grows to " + topic.partitions + " partitions");
    }
  }

  /** Writes an earlier record again, in a transaction that closing the writer aborts. */
  LogWriter openTransaction() {
    LogWriter writer = world.observer.writer("upstream-" + world.story.size());
    if (topics.isEmpty()) {
      return writer;
    }
    String name = world.anyOf(List.copyOf(topics.keySet()));
    List<LogRecord> earlier = world.records(name);
    if (!earlier.isEmpty()) {
      LogRecord record = world.anyOf(earlier);
      RecordBuffer again = new RecordBuffer(name, record.partition().number());
      again.add(record.timestamp(), record.key(), record.value(), List.of());
      writer.begin();
      writer.send(again);
      world.note(Fault.ABORTED_INPUT, "a transaction is open in " + record.partition());
    }
    return writer;
  }

  @SuppressWarnings("unchecked")
  private static byte[] encode(Codec<?> codec, Object value) {
    return value instanceof Script.Raw raw
        ? raw.bytes()
        : new TopicCodec<>((Codec<Object>) codec).encode("", new ArrayList<>(), value);
  }
}
