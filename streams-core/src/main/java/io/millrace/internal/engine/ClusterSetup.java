package io.millrace.internal.engine;

import static java.util.Objects.requireNonNull;

import io.millrace.config.Config;
import io.millrace.internal.input.Inputs;
import io.millrace.internal.input.Inputs.InputPartition;
import io.millrace.internal.log.Log;
import io.millrace.internal.log.Permission;
import io.millrace.internal.log.RecordLimit;
import io.millrace.internal.log.TopicInfo;
import io.millrace.internal.log.TopicSpec;
import io.millrace.internal.plan.Deployment;
import io.millrace.internal.plan.Manifest;
import io.millrace.internal.plan.Mistakes;
import io.millrace.internal.plan.Plan;
import io.millrace.internal.plan.Planner;
import io.millrace.internal.plan.Tuning;
import io.millrace.internal.upgrade.Gate;
import io.millrace.internal.upgrade.InternalTopics;
import io.millrace.internal.upgrade.LogScan;
import io.millrace.internal.upgrade.MetaTopic;
import io.millrace.internal.upgrade.Needs;
import io.millrace.internal.upgrade.TopicOffer;
import io.millrace.internal.upgrade.UpgradeCheck;
import io.millrace.internal.wire.Topics;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Checks the cluster against a plan, agrees the manifest, and creates the internal topics. */
public final class ClusterSetup {

  static final String HEADING = "The application cannot start";
  private static final long DEFAULT_TOMBSTONE_RETENTION_MILLIS = Duration.ofDays(1).toMillis();

  /** Room to scale out a little, without many small files from a sink's writers. */
  private static final int WIDTH_WITHOUT_KAFKA = 4;

  private final Plan declared;
  private final Config config;
  private final Log log;
  private final String id;
  private final String job;
  private final MetaTopic meta;
  private final InternalTopics internal;

  private ClusterSetup(Plan declared, Config config, Log log, String job) {
    this.declared = declared;
    this.config = config;
    this.log = log;
    this.id = config.applicationId();
    this.job = job;
    this.meta = new MetaTopic(log, id);
    this.internal = new InternalTopics(log, config);
  }

  /** Every check of what exists comes before the first write, so a refusal leaves all untouched. */
  public static Deployment deploy(Plan plan, Config config, Tuning tuning, Log log) {
    return deploy(plan, config, tuning, log, "");
  }

  /** The same for offline work, which may go on where it was interrupted. */
  public static Deployment deploy(Plan plan, Config config, Tuning tuning, Log log, String job) {
    return new ClusterSetup(plan, config, log, job).deploy(tuning);
  }

  private Deployment deploy(Tuning tuning) {
    if (!config.createTopics()) {
      Mistakes.report(HEADING, allThatIsMissing());
    }
    List<InputPartition> inputs = Inputs.find(log, declared, new Topics(id));
    meta.read();
    if (meta.latest() == null
        && config.width().isEmpty()
        && inputs.isEmpty()
        && declared.readsKafka()) {
      Mistakes.report(
          HEADING,
          List.of(
              "No topic matches the sources yet, so the width is unknown. Create one, or set the width"));
    }
    int widestInput = inputs.stream().mapToInt(InputPartition::partitionsInTopic).max().orElse(1);
    Mistakes.report(HEADING, faultsOfUserTopics(inputs, wanted(widestInput)));
    List<MetaTopic.Start> starts = new Starts(declared, log, meta).resolve(inputs);
    Manifest manifest = register(widestInput);
    starts.forEach(meta::propose);
    Mistakes.report(HEADING, internal.ensure(manifest.topicSpecs(id)));
    new LostOffsets(log, id, manifest)
        .mend(inputs.stream().map(InputPartition::partition).toList());
    return new Deployment(
        Planner.plan(declared.nodes(), declared.dropped(), manifest.exchangedInputs()),
        manifest,
        config,
        tuning,
        changelogs(manifest),
        manifest.topicSpecs(id).stream()
            .map(TopicSpec::name)
            .collect(
                Collectors.toMap(
                    name -> name, name -> RecordLimit.of(name, internal.settings(name)))),
        TopicOffer.isCompactedLate(internal.settings(manifest.topics(id).progress())),
        meta.starts(),
        meta.skips());
  }

  /** It keeps exchanges that it does not need, so that it can read what is left in them. */
  private Manifest wanted(int widestInput) {
    int width =
        declared.readsKafka() ? widestInput : Math.max(WIDTH_WITHOUT_KAFKA, config.workers());
    Manifest latest = meta.latest();
    Manifest active = meta.active();
    Plan plan =
        Planner.plan(
            declared.nodes(),
            declared.dropped(),
            active == null ? Set.of() : active.exchangedInputs());
    return latest != null
        ? Manifest.of(plan, latest.width(), latest.generation())
        : Manifest.of(plan, config.width().orElse(Math.min(Manifest.MAX_WIDTH, width)), 0);
  }

  /** A cluster's administrator should have to be asked only once. */
  private List<String> allThatIsMissing() {
    if (log.denied(
            List.of(
                new Permission(
                    Permission.Resource.TOPIC, new Topics(id).meta(), Permission.Operation.READ)))
        .isEmpty()) {
      meta.read();
    }
    List<Permission> denied = log.denied(Needs.permissions(declared, config, wanted(1)));
    List<String> missing = new ArrayList<>();
    denied.forEach(permission -> missing.add("This client lacks " + permission));
    // Kafka does not tell a client whether a topic exists that it may not see.
    Set<String> hidden =
        denied.stream()
            .filter(permission -> permission.resource() == Permission.Resource.TOPIC)
            .map(Permission::name)
            .collect(Collectors.toSet());
    Set<String> named = Needs.userTopics(declared);
    named.removeAll(hidden);
    Map<String, TopicInfo> found = log.describe(named);
    named.removeAll(found.keySet());
    named.forEach(
        topic ->
            missing.add(
                "The topic '" + topic + "' does not exist. Create it, or correct the name"));
    int widestInput =
        found.values().stream()
            .filter(
                topic ->
                    declared.sources().stream()
                        .anyMatch(source -> source.node().spec().reads(topic.name())))
            .mapToInt(TopicInfo::partitions)
            .max()
            .orElse(1);
    if (meta.latest() == null
        && config.width().isEmpty()
        && declared.sources().stream()
            .anyMatch(
                source ->
                    source.node().spec().pattern() != null
                        || !found.keySet().containsAll(source.node().spec().topics()))) {
      missing.add(
          "The internal topics cannot be checked, since the width is unknown. Set the width");
    } else {
      missing.addAll(
          internal.faults(
              wanted(widestInput).topicSpecs(id).stream()
                  .filter(spec -> !hidden.contains(spec.name()))
                  .toList(),
              true));
    }
    return missing;
  }

  private List<String> faultsOfUserTopics(List<InputPartition> inputs, Manifest wanted) {
    Set<String> faults = new LinkedHashSet<>();
    Set<String> existing = log.describe(declared.sinkTopics()).keySet();
    declared.sinkTopics().stream()
        .filter(topic -> !existing.contains(topic))
        .forEach(
            topic ->
                faults.add(
                    "The output topic '"
                        + topic
                        + "' does not exist. Create it, or correct the name"));
    for (TopicSpec own : wanted.topicSpecs(id)) {
      if (!Topics.isLegal(own.name())) {
        faults.add(
            "The internal topic '"
                + own.name()
                + "' would have too long a name. Shorten the application id or the operator's name");
      } else if (declared.sinkTopics().contains(own.name())) {
        faults.add(
            "A sink writes to '"
                + own.name()
                + "', which the application needs for itself. Choose another topic");
      }
    }
    for (InputPartition input : inputs) {
      if (input.source().node().spec().alreadyPartitioned()
          && input.partitionsInTopic() != wanted.width()) {
        faults.add(
            "'%s' has %d partitions and the width is %d, so it is not already partitioned. Remove alreadyPartitioned()"
                .formatted(input.partition().topic(), input.partitionsInTopic(), wanted.width()));
      }
    }
    return List.copyOf(faults);
  }

  /**
   * Makes this the latest manifest. A round that does not end it has seen another instance's win.
   */
  private Manifest register(int widestInput) {
    while (true) {
      Manifest latest = meta.latest();
      Manifest wanted = wanted(widestInput);
      Mistakes.report(HEADING, conflicts(wanted));
      if (latest != null && wanted.withRevision(latest.revision()).equals(latest)) {
        return latest;
      }
      List<String> foreign = foreignNames(wanted);
      // An instance that started a moment ago registers before it uses any of those names.
      meta.read();
      if (Objects.equals(latest, meta.latest())) {
        Mistakes.report(HEADING, foreign);
        Mistakes.report(HEADING, internal.obstacles(wanted.topicSpecs(id)));
        Mistakes.report(HEADING, internal.ensure(List.of(new Topics(id).metaSpec())));
        meta.register(wanted);
      }
    }
  }

  private List<String> conflicts(Manifest wanted) {
    List<String> conflicts = new ArrayList<>(meta.otherWork(job));
    if (config.width().orElse(wanted.width()) != wanted.width()) {
      conflicts.add(
          "The width is set to %d, but the state is divided %d ways. Remove the setting, or change the width with Maintenance.resize"
              .formatted(config.width().getAsInt(), wanted.width()));
    }
    UpgradeCheck change =
        UpgradeCheck.of(
            meta.activated(), wanted, declared, source -> LogScan.hasRead(log, id, source));
    conflicts.addAll(change.conflicts());
    if (conflicts.isEmpty() && !change.toStop().isEmpty() && log.groupHasMembers(id)) {
      conflicts.add(
          "The JSON fields of %s have changed, so that this version and the one that is running would misread each other's values. Stop all instances first, or keep the fields as they were"
              .formatted(change.toStop()));
    }
    if (conflicts.isEmpty() && !change.toDrain().isEmpty() && !log.groupHasMembers(id)) {
      List<String> undrained = LogScan.undrained(log, wanted.topics(id), change.toDrain());
      if (!undrained.isEmpty()) {
        conflicts.add(
            "The exchanges of "
                + undrained
                + " hold records that only the version that ran last can process: "
                + Gate.HOW_TO_DRAIN);
      }
      List<String> waiting = LogScan.waiting(log, wanted.topics(id), change.toDrain());
      if (!waiting.isEmpty()) {
        conflicts.add(
            "Records wait in the state of %s, and only the version that ran last can process them: start it again and then this one beside it. To give them up instead, move the group's offsets in '%s' to the end"
                .formatted(waiting, wanted.topics(id).progress()));
      }
    }
    return conflicts;
  }

  private List<String> foreignNames(Manifest wanted) {
    List<String> mistakes = new ArrayList<>();
    if (meta.latest() == null && log.groupExists(id)) {
      mistakes.add(
          "The consumer group '%s' belongs to something else. Choose another application id; StartAt.group(...) takes over a group's offsets"
              .formatted(id));
    }
    List<TopicSpec> added = new ArrayList<>(wanted.topicSpecs(id));
    meta.registered().forEach(earlier -> added.removeAll(earlier.topicSpecs(id)));
    mistakes.addAll(internal.foreign(added));
    return mistakes;
  }

  private Map<String, Deployment.Changelog> changelogs(Manifest manifest) {
    Topics topics = manifest.topics(id);
    Map<String, TopicInfo> found =
        log.describe(manifest.operators().keySet().stream().map(topics::changelog).toList());
    Map<String, Deployment.Changelog> changelogs = new TreeMap<>();
    for (String operator : manifest.operators().keySet()) {
      String topic = topics.changelog(operator);
      String retention =
          internal
              .settings(topic)
              .getOrDefault(
                  "delete.retention.ms", String.valueOf(DEFAULT_TOMBSTONE_RETENTION_MILLIS));
      changelogs.put(
          operator,
          new Deployment.Changelog(
              requireNonNull(found.get(topic)).id(), Long.parseLong(retention)));
    }
    return changelogs;
  }
}
