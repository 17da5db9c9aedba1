package io.millrace.config;

import io.millrace.status.Application.Role;
import java.util.Collections;
import java.util.EnumMap;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.kafka.common.config.ConfigException;
import org.jspecify.annotations.Nullable;

/**
 * Checks the settings for internal topics, and sorts them by the kind of topic. Names that it does
 * not know are left to the cluster, since each vendor has its own. Immutable.
 */
final class TopicSettings {
  static final String PREFIX = "topic.";

  private static final Pattern NAME = Pattern.compile("[a-z][a-z0-9._-]*");

  private final Map<String, String> forAll = new TreeMap<>();
  private final Map<Role, Map<String, String>> byRole = new EnumMap<>(Role.class);

  TopicSettings(Map<String, Object> given) {
    given.forEach((key, value) -> add(key, Settings.text(value).strip()));
  }

  Map<String, String> of(Role role) {
    Map<String, String> settings = new TreeMap<>(forAll);
    settings.putAll(byRole.getOrDefault(role, Map.of()));
    return Collections.unmodifiableMap(settings);
  }

  private void add(String key, String value) {
    Role role =
        Stream.of(Role.values()).filter(it -> key.startsWith(prefix(it))).findAny().orElse(null);
    String name = key.substring((role == null ? PREFIX : prefix(role)).length());
    String objection = objection(role, name, value);
    if (objection != null) {
      throw new ConfigException("Setting " + key + " is refused: " + objection);
    }
    (role == null ? forAll : byRole.computeIfAbsent(role, unused -> new TreeMap<>()))
        .put(name, value);
  }

  private static @Nullable String objection(@Nullable Role role, String name, String value) {
    if (!NAME.matcher(name).matches() || value.chars().anyMatch(Character::isISOControl)) {
      return "give a Kafka topic setting and one line of text, as in topic.min.insync.replicas=2";
    }
    return switch (name) {
      case "cleanup.policy" -> "each internal topic would lose data under another policy";
      case "retention.ms", "retention.bytes" ->
          role == Role.DEAD_LETTERS || value.equals("-1")
              ? null
              : "only dead letters may expire, so use " + prefix(Role.DEAD_LETTERS) + name;
      case "max.message.bytes" ->
          value.matches("\\d{0,10}") ? null : "give a number of bytes, with no unit";
      case "replication.factor" -> "it is the same for all: use " + Settings.REPLICATION_FACTOR;
      case "partitions", "num.partitions" -> "the width decides the number of partitions";
      default -> null;
    };
  }

  private static String prefix(Role role) {
    return PREFIX + role.name().toLowerCase(Locale.ROOT).replace('_', '.') + ".";
  }
}
