package io.millrace.internal.maintenance;

import static java.util.Objects.requireNonNull;

import io.millrace.connect.internal.SourceSpec;
import io.millrace.internal.context.TopicCodec;
import io.millrace.internal.engine.ClusterSetup;
import io.millrace.internal.graph.OperatorNode;
import io.millrace.internal.log.Log;
import io.millrace.internal.log.LogReader;
import io.millrace.internal.log.LogRecord;
import io.millrace.internal.log.Partition;
import io.millrace.internal.log.TopicInfo;
import io.millrace.internal.operator.Aggregate;
import io.millrace.internal.operator.Trait;
import io.millrace.internal.plan.Deployment;
import io.millrace.internal.plan.Mistakes;
import io.millrace.internal.plan.Plan;
import io.millrace.internal.plan.Tuning;
import io.millrace.internal.upgrade.Gate;
import io.millrace.internal.upgrade.LogScan;
import io.millrace.internal.upgrade.TableCopies;
import io.millrace.state.Codec;
import io.millrace.state.internal.Key;
import io.millrace.state.internal.Store;
import io.millrace.status.MillraceException;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Fills an aggregate that has no state yet from a topic's rows. One thread owns it. */
public final class Seed {
  private final Offline offline;
  private final Log log;
  private final Plan plan;
  private final String name;
  private final String heading;

  public Seed(Offline offline, Plan plan, String name) {
    this.offline = offline;
    this.log = offline.log;
    this.plan = plan;
    this.name = name;
    this.heading = "'" + name + "' cannot be seeded";
  }

  /** Does it, from the start if an earlier try was interrupted. */
  public void from(SourceSpec<?, ?> source) {
    OperatorNode<?, ?> operator = operator();
    List<Partition> partitions = partitionsOf(source);
    refuseCopiesOf(operator);
    Predecessor predecessor = new Predecessor(offline, plan, name, source, partitions, heading);
    predecessor.requireStopped();
    String job = "seeding of '" + name + "'";
    Deployment deployment = ClusterSetup.deploy(plan, offline.config, Tuning.DEFAULT, log, job);
    String changelog = deployment.topics().changelog(name);
    List<Partition> shards =
        IntStream.range(0, deployment.width())
            .mapToObj(task -> new Partition(changelog, task))
            .toList();
    offline.meta.read();
    if (offline.meta.work() == null) {
      if (log.endOffsets(shards).values().stream().anyMatch(end -> end > 0)) {
        throw new MillraceException(
            heading + ": it has state already. Seed an operator before it first runs");
      }
      if (!activate(deployment)) {
        throw new MillraceException(
            heading + ": an instance has run meanwhile. Stop them all, and try again");
      }
      offline.meta.beginWork(job, deployment.manifest());
    }
    offline.requireStopped();

    try (LogReader reader = log.reader("seed")) {
      // What an earlier try wrote may have come from a wrong topic.
      readAll(
          reader,
          shards,
          row -> {
            if (row.value() != null) {
              offline.writer.add(row.partition(), requireNonNull(row.key()), null);
            }
          });
      readAll(reader, partitions, row -> write(row, source, operator, shards));
    }
    offline.writer.commit();
    predecessor.requireStopped();
    offline.meta.endWork();
  }

  /** A seeded row is not emitted. A sink's destination has it from the application before. */
  private void refuseCopiesOf(OperatorNode<?, ?> operator) {
    Mistakes.report(
        heading,
        TableCopies.in(plan).stream()
            .filter(copy -> copy.origin().equals(operator) && !copy.isAtDestination())
            .map(
                copy ->
                    copy.keeper().label()
                        + " keeps a copy of its rows, and would miss the seeded ones. Leave that out, or seed nothing and start the sources early enough to rebuild both")
            .distinct()
            .toList());
  }

  /** From then on a change of the seeded operator is refused. With no group, it has every turn. */
  private boolean activate(Deployment deployment) {
    Gate gate = new Gate(deployment, log);
    Gate.View view = gate.look(true, -1);
    while (view.verdict() == Gate.Verdict.REJOIN) {
      view = gate.look(true, view.turn());
    }
    return view.verdict() == Gate.Verdict.RUN;
  }

  private OperatorNode<?, ?> operator() {
    return plan.operators().stream()
        .<OperatorNode<?, ?>>map(Plan.PlannedOperator::node)
        .filter(
            node ->
                node.name().equals(name)
                    && node.spec().has(Trait.AGGREGATES)
                    && !node.spec().has(Trait.EXPIRES))
        .findAny()
        .orElseThrow(
            () ->
                new MillraceException(
                    heading
                        + ": the topology has no count, reduce, aggregate or updateStateByKey of that name without a window or a time to live"));
  }

  private List<Partition> partitionsOf(SourceSpec<?, ?> source) {
    Map<String, TopicInfo> found = log.describe(source.topics());
    if (source.pattern() != null
        || source.connected() != null
        || !found.keySet().containsAll(source.topics())) {
      throw new MillraceException(heading + " from " + source.name() + ". Name topics that exist");
    }
    return source.topics().stream()
        .flatMap(topic -> LogScan.partitions(requireNonNull(found.get(topic))).stream())
        .filter(
            partition ->
                source.partitions().isEmpty() || source.partitions().contains(partition.number()))
        .toList();
  }

  private void readAll(LogReader reader, List<Partition> partitions, Consumer<LogRecord> action) {
    Map<Partition, Long> starts = log.startOffsets(partitions);
    partitions.forEach(
        partition ->
            LogScan.all(log, reader, partition, requireNonNull(starts.get(partition)), action));
  }

  private void write(
      LogRecord row, SourceSpec<?, ?> source, OperatorNode<?, ?> operator, List<Partition> shards) {
    Key key;
    byte[] state;
    try {
      key =
          Key.of(
              requireNonNull(
                  recode(row, row.key(), source.keyCodec(), operator.inputs().get(0).keyCodec())));
      state = recode(row, row.value(), source.valueCodec(), operator.spec().stored().get(0));
    } catch (RuntimeException e) {
      throw new MillraceException(
          "%s: the record at offset %d of %s has no key, or does not decode to the types of its keys and state. Correct the source, and seed again"
              .formatted(heading, row.offset(), row.partition()),
          e);
    }
    offline.writer.add(
        shards.get(key.partition(shards.size())), Store.changelogKey(Aggregate.ROWS, key), state);
  }

  /** An operator's name carries no types, so each value proves that it is of the right one. */
  @SuppressWarnings("unchecked")
  private static byte @Nullable [] recode(
      LogRecord row, byte @Nullable [] bytes, Codec<?> from, Codec<?> to) {
    if (bytes == null) {
      return null;
    }
    Codec<Object> target = (Codec<Object>) to;
    return target.encode(
        target.decode(target.encode(requireNonNull(new TopicCodec<>(from).decode(row, bytes)))));
  }
}
