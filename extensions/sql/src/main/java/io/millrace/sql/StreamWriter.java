package io.millrace.sql;

import static java.util.Objects.requireNonNull;

import io.millrace.Millrace;
import io.millrace.OutputMode;
import io.millrace.config.Config;
import io.millrace.config.Trigger;
import io.millrace.connect.Sink;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Starts an application with a frame as its query, from {@link DataFrame#writeStream}. Immutable:
 * each option returns a new writer.
 *
 * <pre>{@code
 * Millrace app =
 *     counts.writeStream().queryName("counts").outputMode("update").sink(Sink.kafka("counts"))
 *         .trigger(Trigger.processingTime(Duration.ofSeconds(5)))
 *         .start(config);
 * }</pre>
 */
public final class StreamWriter {
  private final SqlSession session;
  private final DataFrame frame;

  // Set only on a fresh copy, before it is returned.
  private @Nullable String name;
  private @Nullable Sink<Row, Row> sink;
  private @Nullable Trigger trigger;
  private OutputMode mode = OutputMode.APPEND;

  StreamWriter(SqlSession session, DataFrame frame) {
    this.session = session;
    this.frame = frame;
  }

  /** Required: it names the query's state, as a checkpoint folder does in Spark. */
  public StreamWriter queryName(String name) {
    return with(copy -> copy.name = requireNonNull(name, "name"));
  }

  /** The default is append. */
  public StreamWriter outputMode(OutputMode mode) {
    return with(copy -> copy.mode = requireNonNull(mode, "mode"));
  }

  public StreamWriter outputMode(String mode) {
    return outputMode(
        Stream.of(OutputMode.values())
            .filter(known -> known.name().equalsIgnoreCase(mode))
            .findFirst()
            .orElseThrow(
                () ->
                    new SqlException(
                        "There is no output mode '"
                            + mode
                            + "', only append, update and complete")));
  }

  /** The trigger of the whole application, in place of its configuration's. */
  public StreamWriter trigger(Trigger trigger) {
    return with(copy -> copy.trigger = requireNonNull(trigger, "trigger"));
  }

  /** Required. It gets the rows of {@link DataFrame#toStream(String, OutputMode)}. */
  public StreamWriter sink(Sink<Row, Row> sink) {
    return with(copy -> copy.sink = requireNonNull(sink, "sink"));
  }

  /**
   * Adds the query to its session's topology, and starts all that is in that. Further queries are
   * added beforehand, with {@link DataFrame#writeTo}.
   */
  public Millrace start(Config config) {
    if (name == null || sink == null) {
      throw new SqlException(
          "writeStream() needs " + (name == null ? "a queryName(...)" : "a sink(...)"));
    }
    frame.writeTo(name, mode, sink);
    return Millrace.start(session.build(), trigger == null ? config : config.withTrigger(trigger));
  }

  private StreamWriter with(Consumer<StreamWriter> change) {
    StreamWriter copy = new StreamWriter(session, frame);
    copy.name = name;
    copy.sink = sink;
    copy.trigger = trigger;
    copy.mode = mode;
    change.accept(copy);
    return copy;
  }
}
