package io.millrace.benchmarks.millrace;

import io.millrace.EventStream;
import io.millrace.benchmarks.millrace.Operators.Inputs;
import io.millrace.benchmarks.millrace.Operators.Item;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A job that would fill a small heap if anything in it were unbounded, with its input and its right
 * result. Each of the three is given the size of the run.
 *
 * @param size the usual size, which the sweep also runs ten times over
 * @param load shapes that follow each other with the same object and size share their topics
 * @param refusal part of the error with which the job must stop; null if it must finish
 */
record HeapShape(
    int size, Load load, Job job, Results.Kind kind, Oracle oracle, @Nullable String refusal) {
  /** Sends the input, all of it before the job starts. */
  interface Load {
    void send(int size, Sender to);
  }

  /** Writes to the topics of {@link Inputs}, which have four partitions. */
  interface Sender {
    /** The side is "left" or "right", and the event time is so long after a midnight in UTC. */
    void send(String side, String key, Item item, long millis);

    /** Adds a record to each partition, months later. Results with their keys are ignored. */
    void closeTime(String side);

    /** Has the broker store what follows with this compression, such as "zstd". */
    void compress(String side, String type);
  }

  /** A load in two parts. Between them the job stops, and loses its state folder. */
  record Resumed(Load first, Oracle afterFirst, Load second) implements Load {
    @Override
    public void send(int size, Sender to) {
      first.send(size, to);
    }
  }

  /** Builds the topology, in the JVM whose heap is capped. */
  interface Job {
    EventStream<String, Item> build(int size, Inputs in);
  }

  /** Works out the right result with no engine. */
  interface Oracle {
    void expect(int size, Results results);
  }

  /** One whose results each count. */
  static HeapShape ofEvents(int size, Load load, Job job, Oracle oracle) {
    return new HeapShape(size, load, job, Results.Kind.EVENTS, oracle, null);
  }

  /** One of whose results only each key's last counts. */
  static HeapShape ofTable(int size, Load load, Job job, Oracle oracle) {
    return new HeapShape(size, load, job, Results.Kind.TABLE, oracle, null);
  }

  /** One that passes a stated limit, and must say so before the heap is full. */
  static HeapShape refused(int size, Load load, Job job, String refusal) {
    return new HeapShape(size, load, job, Results.Kind.EVENTS, (unused, results) -> {}, refusal);
  }

  static Map<String, HeapShape> byName() {
    Map<String, HeapShape> all = new TreeMap<>();
    all.putAll(KeyedShapes.byName());
    all.putAll(ReadingShapes.byName());
    all.putAll(SqlShapes.byName());
    all.putAll(TimeShapes.byName());
    return all;
  }
}
