package io.millrace;

import io.millrace.config.Config;
import io.millrace.connect.Source;
import io.millrace.connect.internal.Specs;
import io.millrace.internal.engine.Engine;
import io.millrace.internal.group.Environment;
import io.millrace.internal.kafka.KafkaLog;
import io.millrace.internal.log.Log;
import io.millrace.internal.maintenance.Offline;
import io.millrace.internal.maintenance.Resize;
import io.millrace.internal.maintenance.Seed;
import io.millrace.internal.maintenance.Skips;
import io.millrace.internal.maintenance.Survey;
import io.millrace.internal.worker.Worker;
import io.millrace.state.internal.backend.Storage;
import io.millrace.status.Application;
import io.millrace.status.Lag;
import io.millrace.status.MaintenanceListener;
import io.millrace.status.Skip;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * Work on an application whose instances have all stopped. Each call waits until it is done, throws
 * {@link io.millrace.status.MillraceException} with the cause and the fix, and can be repeated
 * after an interruption.
 *
 * <pre>{@code
 * Maintenance.resize(topology, Config.of("shop", "localhost:9092"), 24);
 * }</pre>
 */
public final class Maintenance {
  private static final Duration WAIT = Duration.ofMillis(10);

  private Maintenance() {}

  /**
   * What the cluster holds of it; empty if it has never started. Only reads, so it may be running.
   */
  public static Optional<Application> describe(Config config) {
    return survey(config, Survey::application);
  }

  /**
   * How far it is behind in each partition, with inputs named after their topics. Empty if its
   * group has no offsets. Only reads.
   */
  public static List<Lag> lags(Config config) {
    return survey(config, Survey::lags);
  }

  /**
   * The topics that {@link #cleanUp} would delete. Only reads, so the application may be running.
   */
  public static List<String> unusedTopics(Topology topology, Config config) {
    return survey(config, survey -> survey.unusedBy(topology.plan()));
  }

  /**
   * Changes the width, and keeps all state. The state folder needs room for all of it. Asking for
   * the present width cancels a resize that was interrupted.
   */
  public static void resize(Topology topology, Config config, int width) {
    resize(topology, config, width, (step, done, total) -> {});
  }

  /** The same, with a listener for its progress. */
  public static void resize(
      Topology topology, Config config, int width, MaintenanceListener listener) {
    run(
        config.withWidth(width),
        offline -> {
          offline.reportTo(listener);
          new Resize(offline, topology.plan()).to(width);
        });
  }

  /** Processes the records that are on their way between tasks, and reads no input. */
  public static void drain(Topology topology, Config config) {
    run(config, offline -> offline.drain(topology.plan()));
  }

  /** Drains, and deletes the topics of dropped operators and of exchanges no longer needed. */
  public static void cleanUp(Topology topology, Config config) {
    run(config, offline -> offline.cleanUp(topology.plan()));
  }

  /**
   * Gives a {@code count}, {@code reduce}, {@code aggregate} or {@code updateStateByKey} its first
   * state: the last value of each key in the source, which must be of the operator's state type.
   * The topics are read whole, and nothing is emitted.
   */
  public static void seed(Topology topology, Config config, String operator, Source<?, ?> rows) {
    run(config, offline -> new Seed(offline, topology.plan(), operator).from(Specs.of(rows)));
  }

  /**
   * Deletes the application's state, offsets and dead letters, so that its next start is a first
   * one. Only topics that its own manifests name are touched, and never an input or an output.
   */
  public static void reset(Config config) {
    run(config, Offline::reset);
  }

  /**
   * Has the application dead-letter these records unprocessed, and returns all its skips. It may be
   * running: an instance looks for skips as it starts, and before it would stop at a record.
   */
  public static List<Skip> skip(Config config, Skip skip) {
    return ask(config, log -> new Skips(log, config.applicationId()).add(skip));
  }

  /**
   * Takes a skip back for the instances that start from now on, and returns those that are left.
   */
  public static List<Skip> undoSkip(Config config, Skip skip) {
    return ask(config, log -> new Skips(log, config.applicationId()).undo(skip));
  }

  /** The skips that hold, oldest first. Only reads, so the application may be running. */
  public static List<Skip> skips(Config config) {
    return ask(config, log -> new Skips(log, config.applicationId()).all());
  }

  private static <T> T survey(Config config, Function<Survey, T> question) {
    return ask(config, log -> question.apply(new Survey(log, config.applicationId())));
  }

  private static <T> T ask(Config config, Function<Log, T> question) {
    try (Log log = KafkaLog.connect(config)) {
      return question.apply(log);
    } catch (RuntimeException e) {
      throw Worker.explain(e);
    }
  }

  private static void run(Config config, Consumer<Offline> job) {
    try (Storage storage = Engine.storage(config);
        Log log = KafkaLog.connect(config);
        Offline offline =
            new Offline(
                config,
                new Environment(log, storage, InstantSource.system(), Runnable::run),
                WAIT)) {
      job.accept(offline);
    } catch (RuntimeException e) {
      throw Worker.explain(e);
    }
  }
}
