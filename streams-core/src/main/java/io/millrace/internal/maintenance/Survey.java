package io.millrace.internal.maintenance;

import static java.util.Objects.requireNonNull;

import io.millrace.internal.engine.LagMeter;
import io.millrace.internal.log.Log;
import io.millrace.internal.log.Partition;
import io.millrace.internal.log.TopicSpec;
import io.millrace.internal.plan.Manifest;
import io.millrace.internal.plan.Plan;
import io.millrace.internal.upgrade.MetaTopic;
import io.millrace.internal.wire.Topics;
import io.millrace.status.Application;
import io.millrace.status.Lag;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/** Reads what a cluster holds of an application, and changes nothing. One thread owns it. */
public final class Survey {
  private final Log log;
  private final String id;
  private final MetaTopic meta;

  public Survey(Log log, String applicationId) {
    this.log = log;
    this.id = applicationId;
    this.meta = new MetaTopic(log, applicationId);
  }

  /** Empty if it has never started. */
  public Optional<Application> application() {
    meta.read();
    return Optional.ofNullable(meta.active() != null ? meta.active() : meta.latest())
        .map(
            manifest ->
                new Application(
                    manifest.width(),
                    manifest.generation(),
                    operators(manifest),
                    starts(),
                    topics(),
                    Optional.ofNullable(meta.work()).map(MetaTopic.Work::job),
                    versions()));
  }

  /** Its inputs are known from its offsets, and from where it started. */
  public List<Lag> lags() {
    meta.read();
    Manifest manifest = meta.active() != null ? meta.active() : meta.latest();
    if (manifest == null) {
      return List.of();
    }
    Map<String, Map<Integer, Long>> starts = starts();
    Set<String> inputs = new TreeSet<>(starts.keySet());
    log.lastCommitted(id).keySet().forEach(partition -> inputs.add(partition.topic()));
    if (inputs.isEmpty()) {
      return List.of();
    }
    topics().forEach(internal -> inputs.remove(internal.name()));
    List<LagMeter.Watched> watched = new ArrayList<>();
    new TreeMap<>(log.describe(inputs))
        .forEach(
            (name, topic) -> {
              for (int number = 0; number < topic.partitions(); number++) {
                long start = starts.getOrDefault(name, Map.of()).getOrDefault(number, 0L);
                watched.add(
                    new LagMeter.Watched(Lag.Kind.INPUT, name, new Partition(name, number), start));
              }
            });
    watched.addAll(LagMeter.exchangesOf(manifest, id));
    return new LagMeter(log, id, manifest.width()).measure(watched, System.currentTimeMillis());
  }

  /** The topics that exist, and that this plan has no use for. */
  public List<String> unusedBy(Plan plan) {
    meta.read();
    Manifest last = meta.latest();
    if (last == null) {
      return List.of();
    }
    List<String> used =
        Manifest.of(plan, last.width(), last.generation()).topicSpecs(id).stream()
            .map(TopicSpec::name)
            .toList();
    return topics().stream()
        .map(Application.Topic::name)
        .filter(name -> !used.contains(name))
        .toList();
  }

  private static List<Application.Operator> operators(Manifest manifest) {
    List<Application.Operator> operators = new ArrayList<>();
    new TreeMap<>(manifest.operators())
        .forEach(
            (name, stored) ->
                operators.add(
                    new Application.Operator(
                        name, stored.kind(), stored.parameters(), stored.stateFormats())));
    return List.copyOf(operators);
  }

  private List<Application.Version> versions() {
    List<Application.Version> versions = new ArrayList<>();
    Manifest before = null;
    for (MetaTopic.Succession next : meta.successions()) {
      versions.add(
          new Application.Version(
              Instant.ofEpochMilli(next.millis()),
              before == null ? List.of() : changes(before, next.manifest())));
      before = next.manifest();
    }
    return List.copyOf(versions);
  }

  private static List<String> changes(Manifest before, Manifest after) {
    List<String> changes = new ArrayList<>();
    if (before.width() != after.width()) {
      changes.add("changes the width from " + before.width() + " to " + after.width());
    }
    Map<String, Manifest.Stored> dropped = new TreeMap<>(before.operators());
    new TreeMap<>(after.operators())
        .forEach(
            (name, stored) -> {
              Manifest.Stored earlier = dropped.remove(name);
              if (!stored.equals(earlier)) {
                changes.add((earlier == null ? "adds '" : "changes '") + name + "'");
              }
            });
    dropped.keySet().forEach(name -> changes.add("drops '" + name + "'"));
    return List.copyOf(changes);
  }

  private Map<String, Map<Integer, Long>> starts() {
    Map<String, Map<Integer, Long>> inputs = new TreeMap<>();
    Map<String, Map<Integer, Long>> starts = meta.starts();
    log.describe(meta.startedTopics().stream().filter(Topics::isLegal).toList())
        .forEach(
            (name, topic) -> {
              if (starts.containsKey(topic.id())) {
                inputs.put(name, starts.get(topic.id()));
              }
            });
    return inputs;
  }

  private List<Application.Topic> topics() {
    Map<String, Application.Role> roles = new HashMap<>();
    for (Manifest manifest : meta.everNamed()) {
      Topics names = manifest.topics(id);
      roles.put(names.meta(), Application.Role.META);
      roles.put(names.progress(), Application.Role.PROGRESS);
      roles.put(names.deadLetters(), Application.Role.DEAD_LETTERS);
      manifest
          .operators()
          .forEach(
              (operator, stored) -> {
                roles.put(names.changelog(operator), Application.Role.CHANGELOG);
                if (stored.hasExchange()) {
                  roles.put(names.exchange(operator), Application.Role.EXCHANGE);
                }
              });
    }
    return log.describe(roles.keySet()).values().stream()
        .map(
            topic ->
                new Application.Topic(
                    topic.name(), requireNonNull(roles.get(topic.name())), topic.partitions()))
        .sorted(Comparator.comparing(Application.Topic::name))
        .toList();
  }
}
