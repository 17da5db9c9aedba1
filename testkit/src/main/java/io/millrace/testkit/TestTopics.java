package io.millrace.testkit;

import io.millrace.internal.log.Fetched;
import io.millrace.internal.log.LogRecord;
import io.millrace.internal.log.Partition;
import io.millrace.internal.log.TopicSpec;
import io.millrace.internal.plan.Plan;
import io.millrace.internal.wire.Topics;
import io.millrace.testkit.internal.Venue;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Creates and reads the topics of one driver, whose thread owns it. */
final class TestTopics {
  /** A test's timestamps may be of any age, and outputs keep them. */
  private static final Map<String, String> TOPIC_SETTINGS =
      Map.of("retention.ms", "-1", "message.timestamp.after.max.ms", "" + Long.MAX_VALUE);

  private final Venue venue;
  private final TestOptions options;
  private final Topics own;

  /** Where the dead letters that are not forgotten start. */
  private final Map<Integer, Long> forgotten = new HashMap<>();

  TestTopics(Venue venue, TestOptions options, String applicationId) {
    this.venue = venue;
    this.options = options;
    this.own = new Topics(applicationId);
  }

  /** Creates those that the options or the plan name. */
  void createFor(Plan plan) {
    options.partitionsByTopic.keySet().forEach(this::createIfMissing);
    new Parts(plan).sources().forEach(source -> source.topics().forEach(this::createIfMissing));
    plan.sinkTopics().forEach(this::createIfMissing);
  }

  void createIfMissing(String topic) {
    if (partitions(topic) == 0 && !own.isInternal(topic)) {
      int count = options.partitionsByTopic.getOrDefault(topic, options.partitions);
      venue.createTopic(new TopicSpec(topic, count, TOPIC_SETTINGS));
    }
  }

  int partitions(String topic) {
    return venue.partitions(topic);
  }

  /** The committed records after these positions, which it moves on. */
  List<LogRecord> read(String topic, Map<Integer, Long> positions) {
    List<LogRecord> records = new ArrayList<>();
    for (int number = 0, count = partitions(topic); number < count; number++) {
      Fetched batch = venue.read(new Partition(topic, number), positions.getOrDefault(number, 0L));
      positions.put(number, batch.nextOffset());
      records.addAll(batch.records());
    }
    return records;
  }

  List<DeadLetter> deadLetters() {
    return read(own.deadLetters(), new HashMap<>(forgotten)).stream().map(DeadLetter::of).toList();
  }

  List<LogRecord> changelog(String operator) {
    return read(own.changelog(operator), new HashMap<>());
  }

  void forgetHistory() {
    read(own.deadLetters(), forgotten);
    forgotten.forEach((number, end) -> venue.purge(new Partition(own.deadLetters(), number), end));
    venue.compact();
  }
}
