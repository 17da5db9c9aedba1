package io.millrace.internal.upgrade;

import io.millrace.config.Config;
import io.millrace.connect.StartAt;
import io.millrace.connect.internal.SourceSpec;
import io.millrace.internal.graph.GlobalNode;
import io.millrace.internal.log.Permission;
import io.millrace.internal.log.Permission.Operation;
import io.millrace.internal.log.Permission.Resource;
import io.millrace.internal.log.TopicSpec;
import io.millrace.internal.plan.Manifest;
import io.millrace.internal.plan.Plan;
import io.millrace.internal.wire.Topics;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The permissions that an application's clients use, and no others. */
public final class Needs {
  private Needs() {}

  public static List<Permission> permissions(Plan plan, Config config, Manifest manifest) {
    String id = config.applicationId();
    Topics topics = manifest.topics(id);
    Set<Permission> all = new LinkedHashSet<>();
    all.add(new Permission(Resource.GROUP, id, Operation.READ));
    all.add(new Permission(Resource.WRITER_PREFIX, topics.writerPrefix(), Operation.WRITE));
    for (SourceSpec<?, ?> source : sources(plan)) {
      source.topics().forEach(topic -> add(all, topic, Operation.READ));
      if (source.startAt() instanceof StartAt.Group other) {
        all.add(new Permission(Resource.GROUP, other.groupId(), Operation.DESCRIBE));
      }
    }
    plan.sinkTopics()
        .forEach(topic -> add(all, topic, Operation.WRITE, Operation.DESCRIBE_CONFIGS));
    Set<String> exchanges =
        manifest.operators().keySet().stream().map(topics::exchange).collect(Collectors.toSet());
    for (TopicSpec spec : manifest.topicSpecs(id)) {
      add(all, spec.name(), Operation.WRITE, Operation.DESCRIBE_CONFIGS);
      if (!spec.name().equals(topics.deadLetters())) {
        add(all, spec.name(), Operation.READ);
      }
      if (exchanges.contains(spec.name())) {
        // Kafka asks for this to purge records.
        add(all, spec.name(), Operation.DELETE);
      }
      if (config.createTopics()) {
        add(all, spec.name(), Operation.CREATE);
      }
    }
    return List.copyOf(all);
  }

  /** The sources of streams, tables and global tables. */
  public static List<SourceSpec<?, ?>> sources(Plan plan) {
    return Stream.<SourceSpec<?, ?>>concat(
            plan.sources().stream().map(source -> source.node().spec()),
            plan.globalTables().stream().map(GlobalNode::spec))
        .toList();
  }

  /** The topics that the plan names, which are the user's to create. */
  public static Set<String> userTopics(Plan plan) {
    Set<String> topics = new TreeSet<>(plan.sinkTopics());
    sources(plan).forEach(source -> topics.addAll(source.topics()));
    return topics;
  }

  private static void add(Set<Permission> all, String topic, Operation... operations) {
    for (Operation operation : operations) {
      all.add(new Permission(Resource.TOPIC, topic, operation));
    }
  }
}
