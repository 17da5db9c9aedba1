package io.millrace;

import static java.util.Objects.requireNonNull;

import io.millrace.connect.Source;
import io.millrace.connect.internal.SourceSpec;
import io.millrace.connect.internal.Specs;
import io.millrace.internal.TopologyPlan;
import io.millrace.internal.graph.Graph;
import io.millrace.internal.graph.Node;
import io.millrace.internal.graph.OperatorNode;
import io.millrace.internal.graph.SourceNode;
import io.millrace.internal.operator.SplitPositions;
import io.millrace.internal.plan.Drawing;
import io.millrace.internal.plan.Mistakes;
import io.millrace.internal.plan.Plan;
import io.millrace.internal.plan.Planner;
import io.millrace.internal.query.Queries;
import io.millrace.internal.upgrade.ManifestFile;
import io.millrace.internal.upgrade.UpgradeCheck;
import io.millrace.joins.internal.Owner;
import io.millrace.process.Metadata;
import io.millrace.status.Stage;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.ToLongBiFunction;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/**
 * What an application does with its records. Immutable, and can be run any number of times.
 *
 * <pre>{@code
 * var topology = Topology.builder();
 * topology.stream(Source.kafka("clicks", Codec.string(), Codec.string()))
 *     .count("clicks-by-user")
 *     .to(Sink.kafka("click-counts"));
 * Topology built = topology.build();
 * }</pre>
 */
public final class Topology {
  /** A topology's stages and how they connect: for people to read, and as a graph for programs. */
  public record Description(String text, String mermaid, List<Stage> stages) {
    @Override
    public String toString() {
      return text;
    }
  }

  static {
    TopologyPlan.readWith(Topology::plan);
  }

  private final Plan plan;

  private Topology(Plan plan) {
    this.plan = plan;
  }

  public static Builder builder() {
    return new Builder();
  }

  public Description describe() {
    Drawing drawing = new Drawing(plan);
    return new Description(drawing.text(), drawing.mermaid(), drawing.stages());
  }

  /** What its stored data means, as JSON to keep beside the code for {@link #checkUpgradeFrom}. */
  public String manifest() {
    return ManifestFile.write(plan);
  }

  /**
   * Checks, as start-up would but without a cluster, that it can take over from another version.
   *
   * @param deployed that version's {@link #manifest}
   * @return what the upgrade does to stored data, for people to read
   * @throws io.millrace.status.MillraceException with every conflict, and its fix
   */
  public List<String> checkUpgradeFrom(String deployed) {
    UpgradeCheck change = ManifestFile.compare(deployed, plan);
    Mistakes.report("This version cannot take over", change.conflicts());
    return List.copyOf(change.notes());
  }

  Plan plan() {
    return plan;
  }

  /** Gathers a topology's stages, on one thread. */
  public static final class Builder {
    private final Graph graph = new Graph();

    private final Set<String> dropped = new HashSet<>();

    private final Set<String> queried = new TreeSet<>();

    private final Map<String, String> assumptions = new TreeMap<>();

    private Builder() {}

    /** The source's records, as events. Those with a null value are skipped and counted. */
    public <K, V> EventStream<K, V> stream(Source<K, V> source) {
      return new EventStream<>(read(Specs.of(source), false));
    }

    /**
     * The source's records, as the latest row of each key. A null value deletes the row. Within a
     * partition the offset decides which update is the latest, and between partitions event time.
     *
     * @param name names the state that remembers where each key's latest update came from
     */
    public <K, V> Table<K, V> table(String name, Source<K, V> source) {
      return Tables.upserts(name, read(Specs.of(source), true));
    }

    /**
     * The same, where a version in the row decides between partitions. A delete has no row, so its
     * time decides.
     */
    public <K, V> Table<K, V> table(
        String name, Source<K, V> source, ToLongFunction<? super V> versionOf) {
      return Tables.upserts(
          name,
          read(Specs.of(source), true),
          "versioned",
          (row, stamp) -> row == null ? Owner.NO_VERSION : versionOf.applyAsLong(row));
    }

    /** The same, for versions that deletes have too, as in a header. A delete's row is empty. */
    public <K, V> Table<K, V> table(
        String name, Source<K, V> source, ToLongBiFunction<Optional<V>, Metadata> versionOf) {
      return Tables.upserts(
          name,
          read(Specs.of(source), true),
          "versioned",
          (row, stamp) -> versionOf.applyAsLong(Optional.ofNullable(row), stamp.toMetadata()));
    }

    /**
     * The source's rows, held whole in each instance's memory. An instance processes nothing until
     * it has read what the topics held at its start, and follows them from then on.
     */
    public <K, V> GlobalTable<K, V> globalTable(Source<K, V> source) {
      return GlobalTable.read(graph, Specs.of(source));
    }

    /**
     * Declares that a stateful operator of an earlier version is gone on purpose. Its state stays
     * in Kafka, for a rollback, until {@link Maintenance#cleanUp}.
     */
    public Builder dropState(String operator) {
      dropped.add(requireNonNull(operator, "operator"));
      return this;
    }

    /**
     * Lets an operator's committed state be read through {@link Millrace#table} or {@link
     * Millrace#windows}. It changes nothing that is stored, so any version may add or drop it.
     */
    public Builder allowQueries(String operator) {
      graph.requireUnbuilt("queries");
      queried.add(requireNonNull(operator, "operator"));
      return this;
    }

    /**
     * Records what an operator's state depends on beyond its codecs, such as {@code "the time zone
     * Europe/Oslo"}. A later version that records something else for it is refused. It also holds
     * for the operator's parts, whose names go on from its own with a hyphen.
     */
    public Builder assuming(String operator, String fact) {
      graph.requireUnbuilt("assumptions");
      assumptions.put(requireNonNull(operator, "operator"), requireNonNull(fact, "fact"));
      return this;
    }

    /**
     * Checks the topology.
     *
     * @throws io.millrace.status.MillraceException with every mistake found, and its fix
     */
    public Topology build() {
      List<Node<?, ?>> nodes = graph.finish();
      queried.forEach(operator -> Queries.allow(nodes, operator, graph::mistake));
      assumptions.forEach((operator, fact) -> assume(nodes, operator, fact));
      Mistakes.report(
          "The topology cannot be built",
          Stream.concat(graph.mistakes().stream(), Mistakes.in(nodes, dropped).stream()).toList());
      return new Topology(Planner.plan(nodes, Set.copyOf(dropped), Set.of()));
    }

    private void assume(List<Node<?, ?>> nodes, String name, String fact) {
      boolean found = false;
      for (Node<?, ?> node : nodes) {
        if (node instanceof OperatorNode<?, ?> operator
            && (operator.name() + "-").startsWith(name + "-")) {
          operator.assume(fact);
          found = true;
        }
      }
      if (!found) {
        graph.mistake("In assuming(...): there is no operator '" + name + "'");
      }
    }

    private <K, V> Flow<K, V> read(SourceSpec<K, V> spec, boolean table) {
      if (spec.connected() != null) {
        graph.add(
            new OperatorNode<>(spec.connected().name(), SplitPositions.spec(), List.of(), null));
      }
      return new Flow<>(
          graph, graph.add(new SourceNode<>(spec, table)), spec.keyCodec(), spec.valueCodec());
    }
  }
}
