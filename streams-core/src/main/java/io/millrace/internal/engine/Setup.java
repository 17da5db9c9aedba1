package io.millrace.internal.engine;

import static java.util.Objects.requireNonNull;

import io.millrace.config.Config;
import io.millrace.connect.Source;
import io.millrace.connect.StartAt;
import io.millrace.internal.log.Log;
import io.millrace.internal.log.Partition;
import io.millrace.internal.log.TopicInfo;
import io.millrace.internal.log.TopicSpec;
import io.millrace.internal.plan.Deployment;
import io.millrace.internal.plan.Manifest;
import io.millrace.internal.plan.Mistakes;
import io.millrace.internal.plan.Plan;
import io.millrace.internal.plan.Planner;
import io.millrace.internal.plan.Tuning;
import io.millrace.internal.task.Inputs;
import io.millrace.internal.task.Inputs.InputPartition;
import io.millrace.internal.wire.Topics;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Checks the cluster against a plan, agrees the manifest, and creates the internal topics. */
public final class Setup {
  private static final String HEADING = "The application cannot start";
  private static final int MAX_WIDTH = 1024;
  private static final long DEFAULT_TOMBSTONE_RETENTION_MILLIS = Duration.ofDays(1).toMillis();

  private final Plan plan;
  private final Config config;
  private final Log log;
  private final Topics topics;
  private final MetaTopic meta;

  private Setup(Plan plan, Config config, Log log) {
    this.plan = plan;
    this.config = config;
    this.log = log;
    this.topics = new Topics(config.applicationId());
    this.meta = new MetaTopic(log, topics);
  }

  /** Every check of what exists comes before the first write, so a refusal leaves all untouched. */
  public static Deployment deploy(Plan plan, Config config, Tuning tuning, Log log) {
    Setup setup = new Setup(plan, config, log);
    List<InputPartition> inputs = Inputs.find(log, plan, setup.topics);
    setup.meta.read();
    Manifest stored = setup.meta.manifest();
    int width = stored != null ? stored.width() : setup.firstWidth(inputs);
    setup.checkUserTopics(inputs, width);
    List<MetaTopic.Start> starts = setup.resolveStarts(inputs);

    Manifest manifest = setup.agreeManifest(width);
    if (!starts.isEmpty()) {
      starts.forEach(setup.meta::propose);
      setup.meta.read();
    }
    return new Deployment(
        Planner.plan(plan.nodes(), Set.copyOf(manifest.exchanges())),
        manifest,
        config,
        tuning,
        setup.createTopics(manifest),
        setup.meta.starts());
  }

  private int firstWidth(List<InputPartition> inputs) {
    if (config.width().isEmpty() && inputs.isEmpty()) {
      Mistakes.report(
          HEADING,
          List.of(
              "No topic matches the sources yet, so the width is unknown. Create one, or set the width"));
    }
    return config
        .width()
        .orElse(
            Math.min(
                MAX_WIDTH,
                inputs.stream().mapToInt(InputPartition::partitionsInTopic).max().orElse(1)));
  }

  private void checkUserTopics(List<InputPartition> inputs, int width) {
    Set<String> mistakes = new LinkedHashSet<>();
    Set<String> existing = log.describe(plan.sinkTopics()).keySet();
    plan.sinkTopics().stream()
        .filter(topic -> !existing.contains(topic))
        .forEach(
            topic ->
                mistakes.add(
                    "The output topic '"
                        + topic
                        + "' does not exist. Create it, or correct the name"));
    for (TopicSpec internal : internalTopics(Manifest.first(plan, width))) {
      if (!Topics.isLegal(internal.name())) {
        mistakes.add(
            "The internal topic '"
                + internal.name()
                + "' would have too long a name. Shorten the application id or the operator's name");
      } else if (plan.sinkTopics().contains(internal.name())) {
        mistakes.add(
            "A sink writes to '"
                + internal.name()
                + "', which the application needs for itself. Choose another topic");
      }
    }
    for (InputPartition input : inputs) {
      if (input.source().node().spec().alreadyPartitioned() && input.partitionsInTopic() != width) {
        mistakes.add(
            "'%s' has %d partitions and the width is %d, so it is not already partitioned. Remove alreadyPartitioned()"
                .formatted(input.partition().topic(), input.partitionsInTopic(), width));
      }
    }
    Mistakes.report(HEADING, List.copyOf(mistakes));
  }

  /** Each round that does not end it has seen another instance's revision win. */
  private Manifest agreeManifest(int width) {
    while (true) {
      Manifest stored = meta.manifest();
      if (stored != null) {
        Mistakes.report(HEADING, stored.conflictsWith(plan, config.width()));
      }
      Manifest wanted = stored == null ? Manifest.first(plan, width) : stored.covering(plan);
      if (wanted.equals(stored)) {
        return wanted;
      }
      List<String> foreign = foreignNames(stored, wanted);
      // An instance that started a moment ago writes its manifest before it uses any of those
      // names.
      meta.read();
      if (Objects.equals(stored, meta.manifest())) {
        Mistakes.report(HEADING, foreign);
        meta.propose(wanted);
      }
    }
  }

  private List<String> foreignNames(@Nullable Manifest stored, Manifest wanted) {
    List<String> mistakes = new ArrayList<>();
    if (stored == null && log.groupExists(config.applicationId())) {
      mistakes.add(
          "The consumer group '%s' belongs to something else. Choose another application id; StartAt.group(...) takes over a group's offsets"
              .formatted(config.applicationId()));
    }
    Map<String, TopicSpec> added = new TreeMap<>();
    internalTopics(wanted).forEach(spec -> added.put(spec.name(), spec));
    if (stored != null) {
      internalTopics(stored).forEach(spec -> added.remove(spec.name()));
    }
    for (TopicInfo topic : log.describe(added.keySet()).values()) {
      List<Partition> partitions =
          IntStream.range(0, topic.partitions())
              .mapToObj(number -> new Partition(topic.name(), number))
              .toList();
      if (topic.partitions() != requireNonNull(added.get(topic.name())).partitions()
          || log.endOffsets(partitions).values().stream().anyMatch(end -> end > 0)) {
        mistakes.add(
            "The topic '"
                + topic.name()
                + "' belongs to something else. Choose another application id");
      }
    }
    return mistakes;
  }

  private List<TopicSpec> internalTopics(Manifest manifest) {
    List<TopicSpec> specs =
        new ArrayList<>(List.of(topics.progressSpec(manifest.width()), topics.deadLettersSpec()));
    for (String operator : manifest.operators().keySet()) {
      specs.add(topics.changelogSpec(operator, manifest.width()));
      if (manifest.hasExchange(operator)) {
        specs.add(topics.exchangeSpec(operator, manifest.width()));
      }
    }
    return specs;
  }

  private Map<String, Deployment.Changelog> createTopics(Manifest manifest) {
    List<TopicSpec> specs = internalTopics(manifest);
    List<String> names = specs.stream().map(TopicSpec::name).toList();
    Map<String, TopicInfo> found = log.describe(names);
    if (found.size() < specs.size()) {
      log.create(specs);
      found = log.describe(names);
    }
    List<String> mistakes = new ArrayList<>();
    for (TopicSpec spec : specs) {
      int partitions = requireNonNull(found.get(spec.name()), spec.name()).partitions();
      if (partitions != spec.partitions() && !spec.name().equals(topics.deadLetters())) {
        mistakes.add(
            "The internal topic '%s' has %d partitions, but needs %d. Use a new application id"
                .formatted(spec.name(), partitions, spec.partitions()));
      }
    }
    Map<String, Deployment.Changelog> changelogs = new TreeMap<>();

    for (String operator : manifest.operators().keySet()) {
      String topic = topics.changelog(operator);
      Map<String, String> settings = log.settings(topic);
      if (!settings.getOrDefault("cleanup.policy", "compact").equals("compact")) {
        mistakes.add(
            "The changelog '"
                + topic
                + "' would lose state to retention. Set its cleanup.policy to compact");
      }
      String retention =
          settings.getOrDefault(
              "delete.retention.ms", String.valueOf(DEFAULT_TOMBSTONE_RETENTION_MILLIS));
      changelogs.put(
          operator,
          new Deployment.Changelog(
              requireNonNull(found.get(topic)).id(), Long.parseLong(retention)));
    }
    Mistakes.report(HEADING, mistakes);
    return changelogs;
  }

  /** Fixed once, or a crash before the first commit would move "latest" on and skip records. */
  private List<MetaTopic.Start> resolveStarts(List<InputPartition> inputs) {
    Map<String, List<InputPartition>> byTopic =
        inputs.stream()
            .collect(
                Collectors.groupingBy(InputPartition::topicId, TreeMap::new, Collectors.toList()));
    byTopic.keySet().removeAll(meta.starts().keySet());
    List<MetaTopic.Start> starts = new ArrayList<>();
    byTopic.forEach(
        (topicId, ofTopic) -> {
          Source.Spec<?, ?> source = ofTopic.get(0).source().node().spec();
          // A topic that came after its pattern's first start has only records from after that
          // start.
          boolean cameLater = source.pattern() != null && meta.starts().containsKey(source.name());
          if (!(source.startAt() instanceof StartAt.Earliest) && !cameLater) {
            List<Partition> partitions = ofTopic.stream().map(InputPartition::partition).toList();
            Map<Integer, Long> offsets = new TreeMap<>();
            startOffsets(source.startAt(), partitions)
                .forEach((partition, offset) -> offsets.put(partition.number(), offset));
            starts.add(new MetaTopic.Start(partitions.get(0).topic(), topicId, offsets));
          }
        });
    for (Plan.PlannedSource planned : plan.sources()) {
      Source.Spec<?, ?> source = planned.node().spec();
      if (source.pattern() != null && !meta.starts().containsKey(source.name())) {
        starts.add(new MetaTopic.Start(source.name(), source.name(), Map.of()));
      }
    }
    return starts;
  }

  private Map<Partition, Long> startOffsets(StartAt start, List<Partition> partitions) {
    Map<Partition, Long> offsets = new HashMap<>();
    if (start instanceof StartAt.Timestamp at) {
      offsets.putAll(log.offsetsAt(partitions, Math.max(0, at.time().toEpochMilli())));
    } else if (start instanceof StartAt.Group other) {
      if (!log.groupExists(other.groupId())) {
        Mistakes.report(
            HEADING,
            List.of(
                "The group '"
                    + other.groupId()
                    + "', whose offsets a source is to start at, does not exist. Correct the name"));
      }
      log.committed(other.groupId(), partitions)
          .forEach((partition, committed) -> offsets.put(partition, committed.offset()));
    } else if (start instanceof StartAt.Offsets given) {
      String topic = partitions.get(0).topic();
      given
          .offsets()
          .getOrDefault(topic, Map.of())
          .forEach((number, offset) -> offsets.put(new Partition(topic, number), offset));
    } else {
      offsets.putAll(log.endOffsets(partitions));
    }
    checkStartOffsets(offsets, partitions);
    return offsets;
  }

  private void checkStartOffsets(Map<Partition, Long> offsets, List<Partition> partitions) {
    Map<Partition, Long> oldest = log.startOffsets(partitions);
    Map<Partition, Long> ends = log.endOffsets(partitions);
    List<String> mistakes = new ArrayList<>();
    offsets.forEach(
        (partition, offset) -> {
          Long first = oldest.get(partition);
          Long end = ends.get(partition);
          if (first == null || end == null || offset < first || offset > end) {
            mistakes.add(
                "A source is to start at offset %d of %s, which %s. Correct its startAt(...)"
                    .formatted(
                        offset,
                        partition,
                        first == null ? "it does not read" : "holds only " + first + " to " + end));
          }
        });
    Mistakes.report(HEADING, mistakes);
  }
}
