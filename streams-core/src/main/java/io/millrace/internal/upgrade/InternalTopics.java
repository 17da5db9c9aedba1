package io.millrace.internal.upgrade;

import io.millrace.config.Config;
import io.millrace.internal.log.Log;
import io.millrace.internal.log.LogException;
import io.millrace.internal.log.RecordLimit;
import io.millrace.internal.log.TopicInfo;
import io.millrace.internal.log.TopicSpec;
import io.millrace.internal.wire.Topics;
import io.millrace.status.Application.Role;
import io.millrace.status.SafeLog;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/** Holds the cluster's topics to what an application needs of them. One thread owns it. */
public final class InternalTopics {
  private static final SafeLog LOG = SafeLog.of(InternalTopics.class);

  /** State is logged in pages of half this size. */
  private static final int LOWEST_LIMIT_BYTES = 256 << 10;

  private final Log log;
  private final Config config;
  private final Map<String, Map<String, String>> settings = new HashMap<>();
  private TopicOffer offer;

  public InternalTopics(Log log, Config config) {
    this.log = log;
    this.config = config;
    this.offer = TopicOffer.first(config);
  }

  /** Creates those that are missing, if that is allowed. Returns what is wrong after that. */
  public List<String> ensure(List<TopicSpec> specs) {
    List<String> refused = negotiate(specs, log::create);
    return refused.isEmpty() ? faults(specs, true) : refused;
  }

  /** What {@link #ensure} would find wrong with those that exist, or refused. Creates nothing. */
  public List<String> obstacles(List<TopicSpec> specs) {
    List<String> obstacles = new ArrayList<>(faults(specs, !config.createTopics()));
    obstacles.addAll(negotiate(specs, log::validate));
    return obstacles;
  }

  /** Those that an existing topic really has; empty if they may not be read. */
  public Map<String, String> settings(String topic) {
    return settings.computeIfAbsent(topic, this::readSettings);
  }

  private List<String> negotiate(List<TopicSpec> specs, Consumer<List<TopicSpec>> request) {
    if (!config.createTopics() || find(specs).size() == specs.size()) {
      return List.of();
    }
    while (true) {
      try {
        request.accept(specs.stream().map(offer::of).toList());
        return List.of();
      } catch (LogException e) {
        if (!e.isTopicRefused()) {
          throw e;
        }
        String refusal = String.valueOf(e.getMessage()).replaceFirst("\\.$", "");
        Optional<TopicOffer> next = offer.after(refusal);
        if (next.isEmpty()) {
          return List.of(
              refusal
                  + ". It asks only for the policy and retention that keep its data, and for the topic.* settings. Change those or the width, or have an administrator create what 'millrace requirements' lists");
        }
        LOG.info("{}. Asking for less", refusal);
        offer = next.get();
      }
    }
  }

  /** What is wrong with the topics, each with its fix. */
  public List<String> faults(List<TopicSpec> specs, boolean mustExist) {
    Map<String, TopicInfo> found = find(specs);
    List<String> faults = new ArrayList<>();
    for (TopicSpec spec : specs) {
      TopicInfo topic = found.get(spec.name());
      if (topic != null) {
        check(spec, topic, faults);
      } else if (mustExist) {
        faults.add(
            "The internal topic '%s' does not exist. Create it with %d partitions and %s"
                .formatted(
                    spec.name(), spec.partitions(), TopicOffer.modest(config).of(spec).settings()));
      } else {
        checkLimit(spec.name(), offer.of(spec).settings(), faults);
      }
    }
    return faults;
  }

  /** Reasons not to start using these topics: an empty one may have been created for us. */
  public List<String> foreign(List<TopicSpec> specs) {
    return find(specs).values().stream()
        .filter(
            topic ->
                log.endOffsets(LogScan.partitions(topic)).values().stream()
                    .anyMatch(end -> end > 0))
        .map(
            topic ->
                "The topic '"
                    + topic.name()
                    + "' belongs to something else. Choose another application id")
        .sorted()
        .toList();
  }

  private Map<String, TopicInfo> find(List<TopicSpec> specs) {
    return log.describe(specs.stream().map(TopicSpec::name).toList());
  }

  private void check(TopicSpec spec, TopicInfo topic, List<String> faults) {
    // Dead letters are for people, who may spread them and let them expire.
    boolean forPeople = roleOf(spec.name()) == Role.DEAD_LETTERS;
    if (topic.partitions() < spec.partitions()) {
      faults.add(
          "The internal topic '%s' has %d partitions, but needs %d. Add the others with kafka-topics --alter"
              .formatted(spec.name(), topic.partitions(), spec.partitions()));
    }
    Map<String, String> actual = settings(spec.name());
    for (String key :
        forPeople
            ? List.of("cleanup.policy")
            : List.of("cleanup.policy", "retention.ms", "retention.bytes")) {
      String needed = spec.settings().get(key);
      if (needed != null && !actual.getOrDefault(key, needed).equals(needed)) {
        faults.add(
            "The internal topic '%s' has %s=%s, and would lose data. Set its %s to %s"
                .formatted(spec.name(), key, actual.get(key), key, needed));
      }
    }
    checkLimit(spec.name(), actual, faults);
  }

  private void checkLimit(String topic, Map<String, String> itsSettings, List<String> faults) {
    String limit = itsSettings.get(RecordLimit.SETTING);
    if (limit != null
        && Long.parseLong(limit) < LOWEST_LIMIT_BYTES
        && Set.of(Role.CHANGELOG, Role.EXCHANGE).contains(roleOf(topic))) {
      faults.add(
          "The internal topic '%s' has max.message.bytes=%s, too little for a page of state. Set its max.message.bytes to %d or more"
              .formatted(topic, limit, LOWEST_LIMIT_BYTES));
    }
  }

  private Map<String, String> readSettings(String topic) {
    Map<String, String> actual = log.settings(topic);
    config
        .topicSettings(roleOf(topic))
        .forEach(
            (key, wanted) -> {
              if (!wanted.isEmpty() && !actual.getOrDefault(key, wanted).equals(wanted)) {
                LOG.warn(
                    "{} keeps {}={}: topic.* settings apply only as a topic is created",
                    topic,
                    key,
                    actual.get(key));
              }
            });
    return actual;
  }

  private Role roleOf(String topic) {
    return new Topics(config.applicationId()).roleOf(topic);
  }
}
