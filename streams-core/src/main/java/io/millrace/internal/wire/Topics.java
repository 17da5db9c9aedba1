package io.millrace.internal.wire;

import io.millrace.internal.log.TopicSpec;
import io.millrace.status.Application.Role;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The names of an application's internal topics, and the settings without which they lose data.
 *
 * @param generation 0 until a resize, which makes new topics, since Kafka cannot shrink or rename
 */
public record Topics(String applicationId, int generation) {
  private static final Pattern LEGAL = Pattern.compile("[a-zA-Z0-9._-]{1,249}");
  private static final Pattern PER_OPERATOR =
      Pattern.compile(".+-(changelog|exchange|progress(?=-))(-\\d+)?");

  public Topics(String applicationId) {
    this(applicationId, 0);
  }

  public static boolean isLegal(String name) {
    return LEGAL.matcher(name).matches();
  }

  /** Starts every transactional id. No application id holds a colon, so it is ours alone. */
  public String writerPrefix() {
    return applicationId + ":";
  }

  public String meta() {
    return applicationId + "-meta";
  }

  public String progress() {
    return applicationId + "-progress" + suffix();
  }

  public String deadLetters() {
    return applicationId + "-dead-letters";
  }

  public String changelog(String operator) {
    return applicationId + "-" + operator + "-changelog" + suffix();
  }

  public String exchange(String operator) {
    return applicationId + "-" + operator + "-exchange" + suffix();
  }

  /** Whether the name is of the kind that this application gives its own topics. */
  public boolean isInternal(String topic) {
    return topic.equals(meta())
        || topic.equals(applicationId + "-progress")
        || topic.equals(deadLetters())
        || (topic.startsWith(applicationId + "-") && PER_OPERATOR.matcher(topic).matches());
  }

  public TopicSpec metaSpec() {
    return kept(meta(), 1);
  }

  public TopicSpec deadLettersSpec() {
    return kept(deadLetters(), 1);
  }

  public TopicSpec exchangeSpec(String operator, int width) {
    return kept(exchange(operator), width);
  }

  public TopicSpec changelogSpec(String operator, int width) {
    return compacted(changelog(operator), width);
  }

  public TopicSpec progressSpec(int width) {
    return compacted(progress(), width);
  }

  /** Of an internal topic, in any generation. */
  public Role roleOf(String topic) {
    String kind = topic.replaceFirst("-\\d+$", "");
    return Stream.of(Role.values())
        .filter(role -> kind.endsWith("-" + role.name().toLowerCase(Locale.ROOT).replace('_', '-')))
        .findAny()
        .orElseThrow();
  }

  private String suffix() {
    return generation == 0 ? "" : "-" + generation;
  }

  private static TopicSpec kept(String name, int partitions) {
    return new TopicSpec(
        name,
        partitions,
        new TreeMap<>(
            Map.of("cleanup.policy", "delete", "retention.ms", "-1", "retention.bytes", "-1")));
  }

  private static TopicSpec compacted(String name, int partitions) {
    return new TopicSpec(name, partitions, Map.of("cleanup.policy", "compact"));
  }
}
