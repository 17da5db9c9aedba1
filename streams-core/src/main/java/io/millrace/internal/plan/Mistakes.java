package io.millrace.internal.plan;

import io.millrace.connect.StartAt;
import io.millrace.connect.internal.SinkSpec;
import io.millrace.connect.internal.SourceSpec;
import io.millrace.internal.graph.Edge;
import io.millrace.internal.graph.GlobalNode;
import io.millrace.internal.graph.Node;
import io.millrace.internal.graph.OperatorNode;
import io.millrace.internal.graph.SinkNode;
import io.millrace.internal.graph.SourceNode;
import io.millrace.internal.operator.Input;
import io.millrace.internal.wire.Topics;
import io.millrace.state.internal.ConvertingCodec;
import io.millrace.state.internal.Vetted;
import io.millrace.state.internal.Vetted.Use;
import io.millrace.status.MillraceException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds what is wrong with a topology as a whole, and reports everything at once. */
public final class Mistakes {
  private static final Pattern OPERATOR_NAME = Pattern.compile("[a-zA-Z0-9._-]{1,100}");

  private Mistakes() {}

  public static List<String> in(List<Node<?, ?>> nodes, Set<String> dropped) {
    List<String> mistakes = new ArrayList<>();
    List<SourceSpec<?, ?>> sources = new ArrayList<>();
    Set<String> names = new HashSet<>();
    Set<String> outputs = new TreeSet<>();
    for (Node<?, ?> node : nodes) {
      objections(node)
          .map(why -> node.label() + " has a codec that " + why)
          .distinct()
          .forEach(mistakes::add);
      if (node instanceof SourceNode<?, ?> source) {
        checkSource(source, sources, mistakes);
        sources.add(source.spec());
      } else if (node instanceof GlobalNode<?, ?> global) {
        global.spec().topics().forEach(topic -> checkTopic(node, topic, mistakes));
      } else if (node instanceof OperatorNode<?, ?> operator) {
        checkUpgrade(operator, dropped, mistakes);
        if (!OPERATOR_NAME.matcher(operator.name()).matches()) {
          mistakes.add(
              operator.label()
                  + " has a name that no topic can have. Use 1 to 100 letters, digits, '.', '_' and '-'");
        } else if (!names.add(operator.name().replace('.', '_'))) {
          mistakes.add(
              operator.label()
                  + " has the name of another operator ('.' and '_' count as alike). Give each its own: it names the state");
        }
      } else if (node instanceof SinkNode<?, ?> sink
          && sink.sink() instanceof SinkSpec.Kafka<?, ?> kafka
          && kafka.topic() != null) {
        checkTopic(node, kafka.topic(), mistakes);
        outputs.add(kafka.topic());
      }
    }
    sources.forEach(source -> checkPattern(source, outputs, mistakes));
    if (sources.isEmpty()) {
      mistakes.add("The topology has no source. Add one with stream(Source.kafka(...))");
    }
    return mistakes;
  }

  /** Throws if there are any. */
  public static void report(String heading, List<String> mistakes) {
    if (!mistakes.isEmpty()) {
      throw MillraceException.listing(
          Stream.concat(Stream.of(heading + ":"), mistakes.stream().map(mistake -> mistake + "."))
              .toList());
    }
  }

  /** A group has one offset for each partition, so a topic can have only one source. */
  public static String readTwice(String topic) {
    return "The topic '"
        + topic
        + "' is read by two sources. Read it once, and use that stream in both places";
  }

  /** A sink has none, since what it writes need not be read again. */
  private static Stream<String> objections(Node<?, ?> node) {
    List<Optional<String>> all = new ArrayList<>();
    if (node instanceof SourceNode<?, ?> source) {
      all.add(Vetted.objection(source.spec().keyCodec(), Use.READ));
      all.add(Vetted.objection(source.spec().valueCodec(), Use.READ));
    } else if (node instanceof GlobalNode<?, ?> global) {
      all.add(Vetted.objection(global.spec().keyCodec(), Use.KEY));
      all.add(Vetted.objection(global.spec().valueCodec(), Use.READ));
    } else if (node instanceof OperatorNode<?, ?> operator) {
      operator.spec().stored().forEach(codec -> all.add(Vetted.objection(codec, Use.STORED)));
      for (Edge<?, ?> edge : operator.inputs()) {
        Input<?> input = edge.input();
        boolean byKey = !input.isOutbound() && !input.startsTime();
        all.add(Vetted.objection(edge.keyCodec(), byKey ? Use.KEY : Use.READ));
        if (input.partials() == null) {
          all.add(Vetted.objection(input.codec(), Use.STORED));
        }
      }
    }
    return all.stream().flatMap(Optional::stream);
  }

  private static void checkSource(
      SourceNode<?, ?> source, List<SourceSpec<?, ?>> earlier, List<String> mistakes) {
    SourceSpec<?, ?> spec = source.spec();
    spec.topics().forEach(topic -> checkTopic(source, topic, mistakes));
    for (SourceSpec<?, ?> other : earlier) {
      Stream.concat(
              spec.topics().stream().filter(other::reads),
              other.topics().stream().filter(spec::reads))
          .distinct()
          .forEach(topic -> mistakes.add(readTwice(topic)));
    }
    if (spec.connected() != null
        && (spec.alreadyPartitioned()
            || !spec.partitions().isEmpty()
            || !(spec.startAt() instanceof StartAt.Earliest))) {
      mistakes.add(
          source.label()
              + " is a connector, which has no partitions or offsets. Remove partitions(...), startAt(...) and alreadyPartitioned()");
    }
    if (spec.advanceWhenQuiet() && spec.delay() == null) {
      mistakes.add(
          source.label() + " has advanceWhenQuiet() but no event time. Add eventTime(...)");
    }
    if (spec.alreadyPartitioned() && !spec.partitions().isEmpty()) {
      mistakes.add(
          source.label()
              + " cannot both choose partitions and be alreadyPartitioned(). Remove the latter");
    }
    if (spec.startAt() instanceof StartAt.Offsets given) {
      given.offsets().keySet().stream()
          .filter(topic -> !spec.reads(topic))
          .forEach(
              topic ->
                  mistakes.add(
                      source.label()
                          + " has start offsets for '"
                          + topic
                          + "', which it does not read. Correct the name"));
    }
  }

  /** A loop through a topic may be meant, but hardly by way of a pattern. */
  private static void checkPattern(
      SourceSpec<?, ?> source, Set<String> outputs, List<String> mistakes) {
    for (String topic : outputs) {
      if (source.pattern() != null && source.reads(topic)) {
        mistakes.add(
            "The pattern %s matches the output topic '%s', so the application would read what it writes. Narrow the pattern, and if that is meant, name the topic in a source of its own"
                .formatted(source.name(), topic));
      }
    }
  }

  private static void checkUpgrade(
      OperatorNode<?, ?> operator, Set<String> dropped, List<String> mistakes) {
    if (dropped.contains(operator.name())) {
      mistakes.add(
          operator.label()
              + " is also named in dropState(...). To start it empty, give it a new name");
    }
    if (operator.inputs().stream().anyMatch(edge -> ConvertingCodec.isIn(edge.keyCodec()))) {
      mistakes.add(
          operator.label()
              + " has a key codec with convertedFrom(...), but keys cannot be converted. Give it a new name, and seed it");
    }
  }

  private static void checkTopic(Node<?, ?> node, String topic, List<String> mistakes) {
    if (!Topics.isLegal(topic)) {
      mistakes.add(
          node.label()
              + " names the topic '"
              + topic
              + "', which Kafka does not allow. Use 1 to 249 letters, digits, '.', '_' and '-'");
    }
  }
}
