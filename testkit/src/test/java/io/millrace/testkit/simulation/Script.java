package io.millrace.testkit.simulation;

import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Random;

/** The input of one run, in the order in which it is sent. Codecs are those of the sources. */
final class Script {
  /** Where event times start: well before the simulator's clock, and on a whole day. */
  static final long START = Instant.parse("2024-01-01T00:00:00Z").toEpochMilli();

  /** As a record's time: the next beat of the simulator's clock, at which it is written. */
  static final long NOW = Long.MIN_VALUE;

  /** Over what counts as live, so that no result hangs on the order of two partitions' records. */
  static final int BEAT_MILLIS = 2000;

  sealed interface Line {}

  record Send(String topic, Object key, Object value, long time) implements Line {}

  record Barrier() implements Line {}

  record Pause(int millis) implements Line {}

  /** Something that happens outside Kafka. */
  record Act(Runnable action) implements Line {}

  /** A value that is sent as these bytes, past the codec. */
  @SuppressWarnings("ArrayRecordComponent")
  record Raw(byte[] bytes) {}

  final Deque<Line> lines = new ArrayDeque<>();
  private final Random random;
  private final int size;
  private final int keys;
  private long latest = START;

  Script(Random random, int size) {
    this.random = random;
    this.size = size;
    this.keys = 1 + random.nextInt(random.nextBoolean() ? 8 : size);
  }

  /** About how many records to send. */
  int size() {
    return size;
  }

  /** One of this run's keys, of which there are a few or many. */
  String anyKey() {
    return "k" + random.nextInt(keys);
  }

  /** A time after all earlier ones, by at most this step. */
  long nextTime(int maxStepMillis) {
    latest += 1 + random.nextInt(maxStepMillis);
    return latest;
  }

  /** The same, less up to a delay. With a source of that delay, no such time is ever late. */
  long nextTime(int maxStepMillis, int delayMillis) {
    return nextTime(maxStepMillis) - random.nextInt(delayMillis + 1);
  }

  void send(String topic, Object key, Object value) {
    send(topic, key, value, nextTime(1));
  }

  /** The time is the record's Kafka timestamp. */
  void send(String topic, Object key, Object value, long time) {
    lines.add(new Send(topic, key, value, time));
  }

  /** Has all that was sent so far processed before anything more is sent. */
  void barrier() {
    lines.add(new Barrier());
  }

  void pause(int millis) {
    lines.add(new Pause(millis));
  }

  void act(Runnable action) {
    lines.add(new Act(action));
  }
}
