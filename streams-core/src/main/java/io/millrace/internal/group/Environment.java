package io.millrace.internal.group;

import io.millrace.internal.connector.ConnectorThreads;
import io.millrace.internal.log.Log;
import io.millrace.state.internal.backend.Storage;
import io.millrace.status.Status;
import java.time.InstantSource;
import java.util.Optional;
import java.util.concurrent.Executor;

/**
 * All that an instance takes from outside. Tests pass an in-memory side of each.
 *
 * @param background runs commits, writes to backends and fencing, up to four at a time for each
 *     worker. A job that it has not begun may be run by the worker instead, and then does nothing
 *     when its turn comes.
 * @param adminCalls runs the questions that workers ask the cluster
 * @param start what the instance tells the others of its start
 */
public record Environment(
    Log log,
    Storage storage,
    InstantSource clock,
    Executor background,
    Executor adminCalls,
    Optional<Status.Start> start) {
  public Environment(
      Log log, Storage storage, InstantSource clock, Executor background, Executor adminCalls) {
    this(log, storage, clock, background, adminCalls, Optional.empty());
  }

  public Environment(Log log, Storage storage, InstantSource clock, Executor background) {
    this(log, storage, clock, background, background);
  }

  /** The same for an instance that starts now. */
  public Environment starting(boolean restart) {
    return new Environment(
        log,
        storage,
        clock,
        background,
        adminCalls,
        Optional.of(new Status.Start(clock.instant(), restart)));
  }

  /** A new place for connectors to run, which also uses the background. */
  public ConnectorThreads connectorThreads() {
    return new ConnectorThreads(background, clock);
  }
}
