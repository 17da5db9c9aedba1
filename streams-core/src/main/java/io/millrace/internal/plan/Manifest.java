package io.millrace.internal.plan;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonInclude;
import io.millrace.connect.internal.SinkSpec;
import io.millrace.internal.graph.Node;
import io.millrace.internal.graph.OperatorNode;
import io.millrace.internal.graph.SinkNode;
import io.millrace.internal.log.TopicSpec;
import io.millrace.internal.operator.Input;
import io.millrace.internal.operator.OperatorSpec;
import io.millrace.internal.wire.Topics;
import io.millrace.state.Codec;
import io.millrace.state.internal.ConvertingCodec;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * What an application's stored data means. It is kept, as JSON, in the meta topic.
 *
 * @param revision counts registrations; of the instances in the group, the latest is given tasks
 * @param generation ends the names of the topics that a resize replaces
 * @param shapes of the operators that have any. Earlier releases wrote none and ignore them, so
 *     they have no say in whether two manifests match.
 */
public record Manifest(
    int revision,
    int width,
    int generation,
    Map<String, Stored> operators,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) Map<String, Shapes> shapes) {
  public static final int MAX_WIDTH = 1024;

  private static final String NO_EXCHANGE = "";

  /** JSON may leave anything out, so decoding relies on these checks. */
  public Manifest {
    if (width < 1 || width > MAX_WIDTH || generation < 0) {
      throw new IllegalArgumentException("the width or the generation is out of range");
    }
    operators.values().forEach(Objects::requireNonNull);
    shapes = Objects.requireNonNullElse(shapes, Map.of());
    shapes.values().forEach(Objects::requireNonNull);
  }

  /**
   * What decides how one operator's bytes are read. An earlier version has left only these texts,
   * so their meaning is worked out here and nowhere else.
   *
   * @param exchanges for each input, the format of what its exchange carries; empty if it has none
   * @param feeds the operators and sinks that its results reach, however indirectly
   */
  public record Stored(
      String kind,
      String parameters,
      List<String> keyFormats,
      List<String> stateFormats,
      List<String> exchanges,
      List<String> feeds) {
    /** The kinds that an operator with the trait of aggregating is recorded as. */
    private static final Set<String> AGGREGATES =
        Set.of("count", "reduce", "aggregate", "updateStateByKey");

    public Stored {
      requireNonNull(kind);
      requireNonNull(parameters);
      keyFormats = List.copyOf(keyFormats);
      stateFormats = List.copyOf(stateFormats);
      exchanges = List.copyOf(exchanges);
      feeds = List.copyOf(feeds);
    }

    public boolean hasExchange() {
      return exchanges.stream().anyMatch(format -> !format.equals(NO_EXCHANGE));
    }

    /** Whether its exchange holds a sink connector's output. */
    @JsonIgnore
    public boolean isOutbox() {
      return kind.equals("outbox");
    }

    public boolean aggregates() {
      return AGGREGATES.contains(kind);
    }

    /** Whether a SQL query chose its state's codecs, so that the user cannot change them. */
    public boolean hasQueryCodecs() {
      return stateFormats.stream().anyMatch(Stored::isOfQuery);
    }

    public static boolean isOfQuery(String format) {
      return format.contains("SQL ");
    }

    /** Whether it understands all that the earlier one has put in its exchange. */
    public boolean readsExchangeOf(Stored earlier) {
      return IntStream.range(0, earlier.exchanges.size())
          .allMatch(
              input ->
                  earlier.exchanges.get(input).equals(NO_EXCHANGE)
                      || ConvertingCodec.reads(exchanges.get(input), earlier.exchanges.get(input)));
    }

    /** Whether its codecs decode the earlier one's values. */
    public boolean readsValuesOf(Stored earlier) {
      return stateFormats.size() == earlier.stateFormats.size()
          && IntStream.range(0, stateFormats.size())
              .allMatch(
                  i -> ConvertingCodec.reads(stateFormats.get(i), earlier.stateFormats.get(i)));
    }
  }

  /** The manifest of a plan, with no revision yet. */
  public static Manifest of(Plan plan, int width, int generation) {
    Map<String, Stored> operators = new TreeMap<>();
    Map<String, Shapes> shapes = new TreeMap<>();
    for (Plan.PlannedOperator operator : plan.operators()) {
      OperatorSpec<?, ?> spec = operator.node().spec();
      operators.put(
          operator.name(),
          new Stored(
              spec.kind(),
              spec.parameters(),
              operator.node().inputs().stream().map(edge -> edge.keyCodec().format()).toList(),
              spec.stored().stream().map(Codec::format).toList(),
              operator.inputs().stream().map(Manifest::exchangeFormat).toList(),
              fedBy(operator.node(), plan)));
      shapes.put(operator.name(), Shapes.of(operator));
    }
    shapes.values().removeIf(each -> !each.tellAnything());
    return new Manifest(0, width, generation, operators, shapes);
  }

  public Manifest withRevision(int number) {
    return new Manifest(number, width, generation, operators, shapes);
  }

  /** Whether instances with the two may process at the same time. */
  public boolean matches(@Nullable Manifest other) {
    return other != null
        && width == other.width
        && generation == other.generation
        && operators.equals(other.operators);
  }

  /** The names of the operator inputs that go through an exchange. */
  public Set<String> exchangedInputs() {
    Set<String> inputs = new TreeSet<>();
    operators.forEach(
        (name, stored) ->
            IntStream.range(0, stored.exchanges.size())
                .filter(input -> !stored.exchanges.get(input).equals(NO_EXCHANGE))
                .forEach(input -> inputs.add(Planner.inputName(name, input))));
    return inputs;
  }

  public Topics topics(String applicationId) {
    return new Topics(applicationId, generation);
  }

  /** Every internal topic that it needs. */
  public List<TopicSpec> topicSpecs(String applicationId) {
    Topics topics = topics(applicationId);
    List<TopicSpec> specs =
        new ArrayList<>(
            List.of(topics.metaSpec(), topics.progressSpec(width), topics.deadLettersSpec()));
    operators.forEach(
        (name, stored) -> {
          specs.add(topics.changelogSpec(name, width));
          if (stored.hasExchange()) {
            specs.add(topics.exchangeSpec(name, width));
          }
        });
    return specs;
  }

  private static String exchangeFormat(Plan.PlannedInput planned) {
    Input<?> input = planned.edge().input();
    Input.Partials<?, ?> partials = input.partials();
    if (!planned.exchanged()) {
      return NO_EXCHANGE;
    }
    return partials != null
        ? "partials of " + partials.aggregator().codec().format()
        : "values of " + requireNonNull(input.codec()).format();
  }

  private static List<String> fedBy(Node<?, ?> operator, Plan plan) {
    Set<Node<?, ?>> reached = new HashSet<>(Set.of(operator));
    Set<String> names = new TreeSet<>();
    for (Node<?, ?> node : plan.nodes()) {
      if (node.parents().stream().anyMatch(reached::contains)) {
        reached.add(node);
        nameOf(node).ifPresent(names::add);
      }
    }
    return List.copyOf(names);
  }

  /** How {@link Stored#feeds} names a node. No line number is in it, so that code may move. */
  public static Optional<String> nameOf(Node<?, ?> node) {
    if (node instanceof SinkNode<?, ?> sink) {
      return Optional.of(sink.sink() instanceof SinkSpec.Callback ? "a callback" : sink.label());
    }
    return node instanceof OperatorNode<?, ?> operator
        ? Optional.of(operator.name())
        : Optional.empty();
  }
}
