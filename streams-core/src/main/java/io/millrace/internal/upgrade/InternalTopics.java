package io.millrace.internal.upgrade;

import io.millrace.config.Config;
import io.millrace.internal.log.Log;
import io.millrace.internal.log.TopicInfo;
import io.millrace.internal.log.TopicSpec;
import io.millrace.internal.wire.Topics;
import io.millrace.status.SafeLog;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Holds the cluster's topics to what an application needs of them. */
public final class InternalTopics {
  private static final SafeLog LOG = SafeLog.of(InternalTopics.class);

  private final Log log;
  private final Config config;

  public InternalTopics(Log log, Config config) {
    this.log = log;
    this.config = config;
  }

  /** Creates those that are missing, if that is allowed. Returns what is wrong after that. */
  public List<String> ensure(List<TopicSpec> specs) {
    if (config.createTopics() && find(specs).size() < specs.size()) {
      log.create(specs);
    }
    return faults(specs, true);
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
                .formatted(spec.name(), spec.partitions(), spec.settings()));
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
    boolean forPeople = spec.name().equals(new Topics(config.applicationId()).deadLetters());
    if (topic.partitions() != spec.partitions() && !forPeople) {
      faults.add(
          "The internal topic '%s' has %d partitions, but needs %d. If it is empty, create it again; if not, use a new application id"
              .formatted(spec.name(), topic.partitions(), spec.partitions()));
    }
    Map<String, String> actual = log.settings(spec.name());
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
    String limit = actual.get("max.message.bytes");
    if (limit != null && Long.parseLong(limit) < Log.MAX_RECORD_BYTES) {
      LOG.warn(
          "{} has max.message.bytes={}, so a larger record or state will stop the application",
          spec.name(),
          limit);
    }
  }
}
