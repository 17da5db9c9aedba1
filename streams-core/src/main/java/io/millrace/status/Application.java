package io.millrace.status;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * What a cluster holds of an application, whether it runs or not.
 *
 * @param generation ends the names of the internal topics that a resize replaces
 * @param operators the stateful ones, of the version that processes or last did
 * @param starts by topic and partition, where it started in inputs that it does not read whole
 * @param topics its internal topics that exist, those of earlier versions included
 * @param unfinished maintenance that is under way or was interrupted, and keeps instances out
 * @param versions those that have processed, oldest first
 */
public record Application(
    int width,
    int generation,
    List<Operator> operators,
    Map<String, Map<Integer, Long>> starts,
    List<Topic> topics,
    Optional<String> unfinished,
    List<Version> versions) {
  /** A stateful operator, as the manifest records it. */
  public record Operator(String name, String kind, String parameters, List<String> stateFormats) {}

  /**
   * A width and a set of stateful operators. Code that changes neither is no new version.
   *
   * @param since when it took over
   * @param changes from the version before, in words; empty for the first
   */
  public record Version(Instant since, List<String> changes) {}

  /** An internal topic. */
  public record Topic(String name, Role role, int partitions) {}

  /** What an internal topic holds. */
  public enum Role {
    META,
    PROGRESS,
    DEAD_LETTERS,
    CHANGELOG,
    EXCHANGE
  }
}
