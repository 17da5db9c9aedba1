package io.millrace.status;

import java.util.List;

/**
 * All that an instance measures. Records are counted once their commit is done. The tag {@code
 * node} is the number that the topology's description gives the node.
 */
public enum Measure {
  LIVE("live", Kind.GAUGE, "", "1 unless it has failed or is stuck"),
  READY("ready", Kind.GAUGE, "", "1 while its tasks run"),
  SYMPTOM("symptom", Kind.GAUGE, "", "1 while its health has this symptom", "symptom"),
  RECORDS_IN("records.in", Kind.COUNTER, "records", "Records read from all sources"),
  RECORDS_OUT("records.out", Kind.COUNTER, "records", "Records written by all sinks but callbacks"),
  RATE_IN("rate.in", Kind.GAUGE, "", "Records read in a second, over the last ten"),
  RATE_OUT("rate.out", Kind.GAUGE, "", "Records written in a second, over the last ten"),
  SOURCE_RECORDS(
      "source.records",
      Kind.COUNTER,
      "records",
      "Records that a source has read",
      "source",
      "node"),
  SOURCE_LAG(
      "source.lag",
      Kind.GAUGE,
      "records",
      "Records of a Kafka source that its tasks have yet to commit",
      "source",
      "node"),
  SOURCE_BEHIND(
      "source.behind",
      Kind.GAUGE,
      "seconds",
      "The age of the oldest of those records",
      "source",
      "node"),
  STAGE_TIME(
      "stage.time",
      Kind.COUNTER,
      "seconds",
      "Time that its workers have spent in a stage",
      "stage",
      "node"),
  OPERATOR_RECORDS_IN(
      "operator.records.in",
      Kind.COUNTER,
      "records",
      "Records that this instance has sent to an operator, wherever their task runs",
      "operator",
      "node"),
  OPERATOR_RECORDS_OUT(
      "operator.records.out",
      Kind.COUNTER,
      "records",
      "Records that an operator has emitted",
      "operator",
      "node"),
  SINK_RECORDS(
      "sink.records", Kind.COUNTER, "records", "Records that a sink has taken", "sink", "node"),
  SINK_DELAY(
      "sink.delay",
      Kind.GAUGE,
      "seconds",
      "A sink connector has been given all output that is at least this old",
      "sink",
      "node"),
  SKIPPED_NULLS(
      "skipped.nulls",
      Kind.COUNTER,
      "records",
      "Records left out of streams because their value was null"),
  LATE("late", Kind.COUNTER, "records", "Late records, wherever they went"),
  DEAD_LETTERS(
      "dead.letters",
      Kind.COUNTER,
      "records",
      "Records written to the dead-letter topic",
      "reason"),
  LAG(
      "lag",
      Kind.GAUGE,
      "offsets",
      "Offsets of inputs and exchanges that its tasks have yet to commit"),
  WATERMARK_DELAY(
      "watermark.delay",
      Kind.GAUGE,
      "seconds",
      "How far an operator's event time is behind the clock",
      "operator",
      "node"),
  COMMITS("commits", Kind.COUNTER, "", "Transactions committed"),
  COMMIT_TIME("commit.time", Kind.COUNTER, "seconds", "Time spent in writing those transactions"),
  RETRIES("retries", Kind.COUNTER, "", "Times that a worker has gone back to its last commit"),
  STEP_AGE("step.age", Kind.GAUGE, "seconds", "Time since the slowest worker last reported"),
  CACHE_HITS("cache.hits", Kind.COUNTER, "", "Reads of a key that needed no disk"),
  CACHE_MISSES("cache.misses", Kind.COUNTER, "", "Keys looked up on disk"),
  CACHE_SIZE("cache.size", Kind.GAUGE, "bytes", "The estimated heap that cached state holds"),
  DISK_SIZE(
      "disk.size", Kind.GAUGE, "bytes", "The size of its tasks' folders, at most five seconds ago"),
  TASKS_RUNNING("tasks.running", Kind.GAUGE, "", "Tasks that it runs"),
  TASKS_RESTORING("tasks.restoring", Kind.GAUGE, "", "Tasks that it owns and is restoring"),
  TASKS_STANDBY("tasks.standby", Kind.GAUGE, "", "Tasks that it stands by for or warms up"),
  RESTORE_PROGRESS(
      "restore.progress",
      Kind.GAUGE,
      "",
      "How much of its least restored task is restored, from 0 to 1"),
  RESTORE_LAG(
      "restore.lag",
      Kind.GAUGE,
      "offsets",
      "Changelog offsets that its restoring tasks have yet to read"),
  STANDBY_LAG(
      "standby.lag", Kind.GAUGE, "offsets", "Changelog offsets that its standbys have yet to read");

  /** How a value moves. */
  public enum Kind {
    /** It starts at zero with the instance, and never falls. */
    COUNTER,
    GAUGE
  }

  private final String id;
  private final Kind kind;
  private final String unit;
  private final String description;

  @SuppressWarnings("ImmutableEnumChecker") // It is made by List.of.
  private final List<String> tags;

  Measure(String id, Kind kind, String unit, String description, String... tags) {
    this.id = "millrace." + id;
    this.kind = kind;
    this.unit = unit;
    this.description = description;
    this.tags = List.of(tags);
  }

  /** Its name in monitoring systems, such as {@code millrace.records.in}. */
  public String id() {
    return id;
  }

  public Kind kind() {
    return kind;
  }

  /** Empty for a plain number. */
  public String unit() {
    return unit;
  }

  public String description() {
    return description;
  }

  /** The names of the tags that tell its metrics apart. */
  public List<String> tags() {
    return tags;
  }
}
