package io.millrace.internal.wire;

import io.millrace.internal.log.Log;
import io.millrace.internal.log.TopicSpec;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;

/**
 * The names and settings of an application's internal topics.
 *
 * @param generation 0 until a resize, which makes new topics, since Kafka cannot shrink or rename
 */
public record Topics(String applicationId, int generation) {
  private static final Pattern LEGAL = Pattern.compile("[a-zA-Z0-9._-]{1,249}");
  private static final Pattern PER_OPERATOR =
      Pattern.compile(".+-(changelog|exchange|progress(?=-))(-\\d+)?");

  /** Only closed segments are compacted or purged, so Kafka's 1 GiB would be far too lazy. */
  private static final String SEGMENT_BYTES = String.valueOf(64 << 20);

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
    return spec(changelog(operator), width, Map.of("cleanup.policy", "compact"));
  }

  /** Every worker reads this topic whole, so it is compacted within minutes. */
  public TopicSpec progressSpec(int width) {
    return spec(
        progress(),
        width,
        Map.of(
            "cleanup.policy", "compact", "segment.ms", "600000", "delete.retention.ms", "600000"));
  }

  private String suffix() {
    return generation == 0 ? "" : "-" + generation;
  }

  private static TopicSpec kept(String name, int partitions) {
    return spec(
        name,
        partitions,
        Map.of("cleanup.policy", "delete", "retention.ms", "-1", "retention.bytes", "-1"));
  }

  private static TopicSpec spec(String name, int partitions, Map<String, String> own) {
    Map<String, String> settings = new TreeMap<>(own);

    settings.put("segment.bytes", SEGMENT_BYTES);
    settings.put("max.message.bytes", String.valueOf(Log.MAX_BATCH_BYTES));
    return new TopicSpec(name, partitions, settings);
  }
}
