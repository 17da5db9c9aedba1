package io.millrace.status;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.net.URLEncoder;

/**
 * Records that an application is to send to its dead-letter topic unprocessed.
 *
 * <pre>{@code
 * Maintenance.skip(config, Skip.ofTopic("orders", 3, 1200, 1200));
 * }</pre>
 *
 * @param name a topic, or the name of a source connector
 * @param partition -1 for a connector
 * @param split empty for a topic
 * @param first an offset, or the number of a split's line or row
 * @param last the same, and is skipped too
 */
public record Skip(String name, int partition, String split, long first, long last) {
  private static final int NO_PARTITION = -1;

  /** Checks the place. */
  public Skip {
    requireNonNull(split);
    if (name.isEmpty() || partition < NO_PARTITION || (partition >= 0 && !split.isEmpty())) {
      throw new IllegalArgumentException(
          "A skip names a topic with a partition from 0, or a source with a split");
    }
    if (first < 0 || last < first) {
      throw new IllegalArgumentException(
          "The offsets of a skip must be 0 or more, and in order, not " + first + " to " + last);
    }
  }

  public static Skip ofTopic(String topic, int partition, long first, long last) {
    if (partition < 0) {
      throw new IllegalArgumentException("Partitions are numbered from 0, not " + partition);
    }
    return new Skip(topic, partition, "", first, last);
  }

  public static Skip ofSplit(String source, String split, long first, long last) {
    return new Skip(source, NO_PARTITION, split, first, last);
  }

  /** All that is left of a split, which is then not even opened. It leaves one dead letter. */
  public static Skip ofSplit(String source, String split) {
    return ofSplit(source, split, 0, Long.MAX_VALUE);
  }

  public boolean isOfSplit() {
    return partition == NO_PARTITION;
  }

  public boolean isWholeSplit() {
    return isOfSplit() && first == 0 && last == Long.MAX_VALUE;
  }

  public boolean covers(long offset) {
    return first <= offset && offset <= last;
  }

  /**
   * The options that name it to {@code millrace skip}. A split may be named after any file, so it
   * is percent-encoded, and a shell takes the text as it stands.
   */
  public String options() {
    String place =
        isOfSplit()
            ? "--source " + name + " --split " + encoded(split)
            : "--topic " + name + " --partition " + partition;
    return isWholeSplit() ? place : place + " --offset " + first + (last > first ? "-" + last : "");
  }

  private static String encoded(String text) {
    String all =
        URLEncoder.encode(text, UTF_8).replace("+", "%20").replace("*", "%2A").replace("%2F", "/");
    return all.isEmpty() ? "''" : all.replaceFirst("^-", "%2D");
  }
}
