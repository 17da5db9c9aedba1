package io.millrace.internal.operator;

import io.millrace.internal.wire.Stamp;
import io.millrace.state.internal.Key;
import io.millrace.state.internal.Store;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What the engine gives one task's instance of an operator. */
public interface OperatorContext extends TaskContext {
  /** With an input's number, it names the stored number that holds that input's watermark. */
  String WATERMARK = "watermark-";

  Store store();

  Headroom headroom();

  /** Whether the exchanges are being emptied, so that the wall clock must cause no output. */
  boolean isDraining();

  /** Says where an input's records go. Each input is bound once, as the operator is made. */
  <V> void bind(Input<V> input, Port<V> port);

  /** Says where partial aggregates go, for an input that has them. */
  <A> void bindPartials(Input.Partials<?, A> partials, Port<A> port);

  /**
   * An input's watermark in this task. It is durable and never goes back, and a record that is late
   * by it never reaches the port. It stays unknown unless this operator or a later one uses time.
   */
  long watermark(Input<?> input);

  /** The lowest of the inputs' watermarks. */
  long watermark();

  /**
   * The write time of the record that is at a port. At other moments it is estimated, for something
   * of this event time. Only an operator that uses the clock may ask.
   */
  long writeTime(long time);

  /**
   * The operator has had all input that was written before this, so deadlines up to it are over. It
   * stays unknown unless this operator or a later one uses write time.
   */
  long clock();

  /** How far event time had come for the key of the record that is at a port, just before it. */
  long watermarkAt(Stamp stamp);

  /**
   * Counts and reports a table's update that has come so long after the table's watermark passed
   * it.
   */
  void countBehind(long millis);

  /** The encoding of a value that has just reached a port, from its source record if possible. */
  <V> byte[] encode(Input<V> input, V value, Stamp stamp);

  /** Whether the key belongs to this task. */
  boolean owns(Key key);

  /** Runs the action, on the worker, once all that has been done so far is committed, if it is. */
  void afterCommit(Runnable action);

  /** The stamp for a result that has no single origin. */
  Stamp stampAt(long time);

  /** Whether a call with several of this key's values has failed, so that each should go alone. */
  boolean isSuspect(Key key);

  /**
   * Takes a failure of user code that has changed no state. It becomes a dead letter at once, with
   * no replay, if the settings or the failure allow that. Otherwise this throws.
   */
  void fail(Key key, Stamp stamp, Supplier<byte @Nullable []> value, Throwable cause);

  /**
   * Does work for one key outside its ports. If that fails, a replay can leave it out, and knows it
   * again by these arguments.
   *
   * @param what completes "failed on"
   * @param values each then gets a dead letter, and without any the work itself does
   */
  void perform(Key key, String what, Stamp stamp, Supplier<Stream<byte[]>> values, Runnable work);

  /**
   * Whether this attempt follows a failure here. If not, hot paths may do without {@link #perform}.
   */
  boolean isWatched();

  /** Dead-letters something that has waited in the store, if it is to be. Says whether it was. */
  boolean takeIfBlamed(Key key, Stamp stamp, byte @Nullable [] value);

  /** Whether the task's next owner might overlook records that wait in this operator's store. */
  boolean mustHoldNothing();

  /** Whether changed rows should go out at every step, without waiting for a commit. */
  boolean isContinuous();

  /** The unfinished calls of all the tasks of this worker. */
  Calls calls();
}
