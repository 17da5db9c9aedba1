package io.millrace;

import io.millrace.config.Config;
import io.millrace.connect.internal.SinkSpec;
import io.millrace.internal.graph.SinkNode;
import io.millrace.internal.log.Permission;
import io.millrace.internal.log.TopicSpec;
import io.millrace.internal.plan.Manifest;
import io.millrace.internal.plan.Plan;
import io.millrace.internal.upgrade.Needs;
import io.millrace.internal.upgrade.TopicOffer;
import io.millrace.status.MillraceException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalInt;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;

/**
 * All that an application needs of a cluster, worked out without one. {@link #commands} gives it as
 * calls of Kafka's own tools.
 *
 * <pre>{@code
 * Requirements.of(topology, config.withWidth(12).withCreateTopics(false)).commands("User:shop")
 * }</pre>
 *
 * @param internalTopics with the {@code topic.*} settings applied
 * @param userTopics the inputs and outputs, which are never created by the application
 * @param unlisted what depends on names that are known only at run time
 */
public record Requirements(
    List<Topic> internalTopics, List<String> userTopics, List<Acl> acls, List<String> unlisted) {
  /**
   * A topic, with Kafka topic settings.
   *
   * @param settings what to create it with; the common managed services allow these
   * @param preferred what the application would set over those, where a cluster allows it
   * @param replicationFactor empty for the brokers' default
   */
  public record Topic(
      String name,
      int partitions,
      Map<String, String> settings,
      Map<String, String> preferred,
      OptionalInt replicationFactor) {}

  /** An operation that must be allowed. */
  public record Acl(ResourcePattern resource, AclOperation operation) {}

  /** For an application that has never been resized. The configuration must set the width. */
  public static Requirements of(Topology topology, Config config) {
    return of(topology, config, 0);
  }

  /** The same after resizes: the generation is the number that ends the changelogs' names. */
  public static Requirements of(Topology topology, Config config, int generation) {
    if (config.width().isEmpty() || generation < 0) {
      throw new MillraceException(
          "The requirements need a width, and a generation of 0 or more. Set the width: as a rule, the widest input's partition count");
    }
    Plan plan = topology.plan();
    Manifest manifest = Manifest.of(plan, config.width().getAsInt(), generation);
    return new Requirements(
        manifest.topicSpecs(config.applicationId()).stream()
            .map(spec -> topic(spec, config))
            .toList(),
        List.copyOf(Needs.userTopics(plan)),
        Needs.permissions(plan, config, manifest).stream().map(Requirements::acl).toList(),
        unlisted(plan));
  }

  /**
   * Shell commands, one a line, which take their connection options from {@code $KAFKA_OPTIONS}.
   */
  public String commands(String principal) {
    StringBuilder out =
        new StringBuilder("# These topics must exist: " + String.join(", ", userTopics) + "\n");
    unlisted.forEach(
        need -> out.append("# Also allow ").append(need.replaceAll("\\R", " ")).append('\n'));
    for (Topic topic : internalTopics) {
      out.append(
          "kafka-topics.sh $KAFKA_OPTIONS --create --if-not-exists --topic %s --partitions %d"
              .formatted(topic.name(), topic.partitions()));
      topic
          .replicationFactor()
          .ifPresent(count -> out.append(" --replication-factor ").append(count));
      topic
          .settings()
          .forEach((key, value) -> out.append(" --config ").append(word(key + "=" + value)));
      out.append('\n');
      if (!topic.preferred().isEmpty()) {
        out.append(
            "kafka-configs.sh $KAFKA_OPTIONS --alter --topic %s --add-config %s || true # Optional\n"
                .formatted(
                    topic.name(),
                    topic.preferred().entrySet().stream()
                        .map(Object::toString)
                        .collect(Collectors.joining(","))));
      }
    }
    acls.stream()
        .collect(Collectors.groupingBy(Acl::resource, LinkedHashMap::new, Collectors.toList()))
        .forEach(
            (resource, onIt) -> {
              out.append(
                  "kafka-acls.sh $KAFKA_OPTIONS --add --allow-principal %s --%s %s --resource-pattern-type %s"
                      .formatted(
                          quoted(principal),
                          option(resource.resourceType()),
                          quoted(resource.name()),
                          option(resource.patternType())));
              onIt.forEach(acl -> out.append(" --operation ").append(pascalCase(acl.operation())));
              out.append('\n');
            });
    return out.toString();
  }

  private static Topic topic(TopicSpec needed, Config config) {
    Map<String, String> settings = TopicOffer.modest(config).of(needed).settings();
    Map<String, String> preferred = new TreeMap<>(TopicOffer.first(config).of(needed).settings());
    preferred.entrySet().removeAll(settings.entrySet());
    return new Topic(
        needed.name(), needed.partitions(), settings, preferred, config.replicationFactor());
  }

  private static String word(String text) {
    return text.matches("[\\w.=,-]*") ? text : quoted(text);
  }

  private static String option(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  private static String pascalCase(AclOperation operation) {
    return Stream.of(operation.name().split("_"))
        .map(word -> word.charAt(0) + word.substring(1).toLowerCase(Locale.ROOT))
        .collect(Collectors.joining());
  }

  private static String quoted(String text) {
    return "'" + text.replace("'", "'\\''") + "'";
  }

  private static Acl acl(Permission permission) {
    String name = permission.name();
    return new Acl(
        switch (permission.resource()) {
          case TOPIC -> new ResourcePattern(ResourceType.TOPIC, name, PatternType.LITERAL);
          case GROUP -> new ResourcePattern(ResourceType.GROUP, name, PatternType.LITERAL);
          case WRITER_PREFIX ->
              new ResourcePattern(ResourceType.TRANSACTIONAL_ID, name, PatternType.PREFIXED);
        },
        AclOperation.valueOf(permission.operation().name()));
  }

  private static List<String> unlisted(Plan plan) {
    List<String> needs = new ArrayList<>();
    Needs.sources(plan).stream()
        .filter(source -> source.pattern() != null)
        .forEach(source -> needs.add("READ on the topics that match " + source.name()));
    if (plan.nodes().stream()
        .anyMatch(
            node ->
                node instanceof SinkNode<?, ?> sink
                    && sink.sink() instanceof SinkSpec.Kafka<?, ?> kafka
                    && kafka.topic() == null)) {
      needs.add("WRITE and DESCRIBE_CONFIGS on the topics that a sink chooses for each record");
    }
    if (plan.sources().stream()
        .anyMatch(source -> source.usesTime() && source.node().spec().connected() == null)) {
      needs.add(
          "DESCRIBE on the group, the input topics and the internal topics of each earlier Millrace application whose output it reads");
    }
    return List.copyOf(needs);
  }
}
