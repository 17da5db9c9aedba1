package io.millrace;

import io.millrace.config.Config;
import io.millrace.internal.engine.Engine;
import io.millrace.internal.maintenance.Survey;
import io.millrace.internal.operator.Readout;
import io.millrace.internal.query.Queries;
import io.millrace.internal.worker.Worker;
import io.millrace.query.StateView;
import io.millrace.query.TableView;
import io.millrace.query.WindowView;
import io.millrace.status.Application;
import io.millrace.status.Health;
import io.millrace.status.Listener;
import io.millrace.status.Metric;
import io.millrace.status.MillraceException;
import io.millrace.status.Status;
import java.time.Duration;
import java.util.List;

/**
 * A running instance of an application. Start more, with the same application id and a state folder
 * each, and they share the work. Thread-safe.
 *
 * <pre>{@code
 * try (var app = Millrace.start(topology, Config.of("shop", "localhost:9092"))) {
 *   Runtime.getRuntime().addShutdownHook(new Thread(app::close));
 *   app.awaitTermination();
 * }
 * }</pre>
 */
public final class Millrace implements AutoCloseable {
  private static final Duration DEFAULT_CLOSE_TIMEOUT = Duration.ofSeconds(30);

  private final Engine engine;
  private final Survey survey;

  private final Topology topology;
  private final Config config;

  private Millrace(Engine engine, Topology topology, Config config) {
    this.topology = topology;
    this.config = config;
    this.engine = engine;
    this.survey = new Survey(engine.log(), config.applicationId());
  }

  /**
   * Checks the cluster, creates the internal topics, and starts processing on threads of its own.
   *
   * @throws MillraceException if it cannot start, with the cause and the fix
   */
  public static Millrace start(Topology topology, Config config) {
    return start(topology, config, (from, to) -> {});
  }

  /** The same, with a listener for changes of state and for failure. */
  public static Millrace start(Topology topology, Config config, Listener listener) {
    return new Millrace(Engine.start(topology.plan(), config, listener), topology, config);
  }

  public Status status() {
    return engine.monitor().status();
  }

  /** Whether it is live and ready, and why. */
  public Health health() {
    return engine.monitor().health();
  }

  /**
   * Its metrics, which are also in JMX while it runs. Every call gives the same measures and tags
   * in the same order, with values about a tenth of a second old at most.
   */
  public List<Metric> metrics() {
    return engine.monitor().metrics();
  }

  /**
   * What the cluster holds of the application, as {@link Maintenance#describe} gives it, but over
   * this instance's connection. It waits for the brokers.
   *
   * @throws MillraceException if they do not answer, or the instance has stopped
   */
  public Application describe() {
    if (engine.monitor().hasStopped()) {
      throw new MillraceException("The instance has stopped. Use Maintenance.describe");
    }
    synchronized (survey) {
      try {
        return survey.application().orElseThrow();
      } catch (RuntimeException e) {
        throw Worker.explain(e);
      }
    }
  }

  /**
   * A handle on the committed rows of an operator that {@linkplain Topology.Builder#allowQueries
   * allows queries}. The types are those of its table's keys and rows.
   *
   * @throws IllegalArgumentException if the operator cannot be read in this way, with the fix
   */
  public <K, V> TableView<K, V> table(String operator) {
    return table(operator, Readout.ONLY);
  }

  /** The same for one of a processor's value states. */
  public <K, V> TableView<K, V> table(String operator, String state) {
    return queries().table(operator, state);
  }

  /** The same for the open windows of an aggregate over fixed or session windows. */
  public <K, V> WindowView<K, V> windows(String operator) {
    return queries().windows(operator);
  }

  /** Its {@link #table} or its {@link #windows}, for a tool that serves any operator. */
  public StateView<?, ?> view(String operator) {
    return queries().view(operator);
  }

  private Queries queries() {
    return new Queries(topology.plan(), engine.monitor());
  }

  /** What it was started with. */
  public Topology topology() {
    return topology;
  }

  /** What it was started with. */
  public Config config() {
    return config;
  }

  /**
   * Waits until the instance has stopped.
   *
   * @throws MillraceException if a failure stopped it
   */
  public void awaitTermination() throws InterruptedException {
    awaitTermination(java.time.temporal.ChronoUnit.FOREVER.getDuration());
  }

  /** The same, for at most the given time. Says whether it has stopped. */
  public boolean awaitTermination(Duration timeout) throws InterruptedException {
    boolean ended = engine.awaitEnd(timeout);
    MillraceException failure = engine.failure();
    if (ended && failure != null) {
      throw failure;
    }
    return ended;
  }

  /**
   * Commits what has been processed and hands the tasks over to the other instances. A task goes on
   * running here until its next owner has caught up, for up to two thirds of the timeout.
   *
   * @return whether that was done in time. If not, it goes on in the background.
   */
  public boolean close(Duration timeout) {
    engine.askToStop(timeout.dividedBy(3).multipliedBy(2));
    try {
      return engine.awaitEnd(timeout);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return false;
    }
  }

  /** Closes, and waits for up to 30 seconds. */
  @Override
  public void close() {
    close(DEFAULT_CLOSE_TIMEOUT);
  }
}
