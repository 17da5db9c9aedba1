package io.millrace.internal.upgrade;

import io.millrace.config.Config;
import io.millrace.internal.log.Log;
import io.millrace.internal.log.RecordLimit;
import io.millrace.internal.log.TopicSpec;
import io.millrace.internal.wire.Topics;
import io.millrace.status.Application.Role;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/**
 * The settings with which internal topics are asked for. Kafka cannot be asked what its policy
 * allows, so the first offer holds all that would be good to have, and each refusal is answered
 * with a smaller one. What correctness needs, and what the user has set, is in every offer.
 * Immutable.
 */
public final class TopicOffer {
  /** Only closed segments are compacted or purged, so Kafka's 1 GiB is lazy. */
  private static final Map<String, String> TUNING = Map.of("segment.bytes", "" + (64 << 20));

  /** Every worker reads the progress topic, so it is best compacted within minutes. */
  private static final Map<String, String> PROGRESS_TUNING =
      Map.of("segment.ms", "600000", "delete.retention.ms", "600000");

  /** Past the last, the cluster's default applies. */
  private static final List<Integer> SIZES =
      List.of(Log.MAX_BATCH_BYTES, 8 << 20, 4 << 20, 2 << 20);

  private final Config config;
  private final Set<String> withdrawn;
  private final int size;

  private TopicOffer(Config config, Set<String> withdrawn, int size) {
    this.config = config;
    this.withdrawn = Set.copyOf(withdrawn);
    this.size = size;
  }

  public static TopicOffer first(Config config) {
    return new TopicOffer(config, Set.of(), 0);
  }

  /** For a cluster that cannot be asked: no tuning, and the size that managed services allow. */
  public static TopicOffer modest(Config config) {
    return new TopicOffer(config, allTuning(), SIZES.indexOf(8 << 20));
  }

  /** Whether a progress topic with these settings may hold days of records that are outdated. */
  public static boolean isCompactedLate(Map<String, String> settings) {
    return Long.parseLong(settings.getOrDefault("segment.ms", "" + Long.MAX_VALUE)) > 3_600_000;
  }

  public TopicSpec of(TopicSpec needed) {
    Role role = new Topics(config.applicationId()).roleOf(needed.name());
    Map<String, String> settings = new TreeMap<>(TUNING);
    if (role == Role.PROGRESS) {
      settings.putAll(PROGRESS_TUNING);
    }
    settings.keySet().removeAll(withdrawn);
    if (size < SIZES.size()) {
      settings.put(RecordLimit.SETTING, SIZES.get(size).toString());
    }
    settings.putAll(needed.settings());
    settings.putAll(config.topicSettings(role));
    settings.values().removeIf(String::isEmpty);
    return new TopicSpec(needed.name(), needed.partitions(), settings);
  }

  /**
   * The next offer, or none if nothing is left to give up. It goes by the settings that the refusal
   * names. If that names none, the tuning goes first, since no record depends on it.
   */
  Optional<TopicOffer> after(String refusal) {
    Set<String> tuning = allTuning();
    tuning.removeAll(withdrawn);
    Set<String> named = new HashSet<>(tuning);
    named.removeIf(name -> !refusal.contains(name));
    boolean canShrink = size < SIZES.size();
    if (named.isEmpty()
        && canShrink
        && (tuning.isEmpty() || refusal.contains(RecordLimit.SETTING))) {
      return Optional.of(new TopicOffer(config, withdrawn, size + 1));
    }
    Set<String> more = new HashSet<>(withdrawn);
    return more.addAll(named.isEmpty() ? tuning : named)
        ? Optional.of(new TopicOffer(config, more, size))
        : Optional.empty();
  }

  private static Set<String> allTuning() {
    Set<String> names = new HashSet<>(TUNING.keySet());
    names.addAll(PROGRESS_TUNING.keySet());
    return names;
  }
}
