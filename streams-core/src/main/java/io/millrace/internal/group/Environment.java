package io.millrace.internal.group;

import io.millrace.internal.connector.ConnectorThreads;
import io.millrace.internal.log.Log;
import io.millrace.state.internal.backend.Storage;
import java.time.InstantSource;
import java.util.concurrent.Executor;

/**
 * All that an instance takes from outside. Tests pass an in-memory side of each.
 *
 * @param background runs commits, writes to backends and fencing, up to four at a time for each
 *     worker. A job that it has not begun may be run by the worker instead, and then does nothing
 *     when its turn comes.
 * @param adminCalls runs the questions that workers ask the cluster
 */
public record Environment(
    Log log, Storage storage, InstantSource clock, Executor background, Executor adminCalls) {
  public Environment(Log log, Storage storage, InstantSource clock, Executor background) {
    this(log, storage, clock, background, background);
  }

  /** A new place for connectors to run, which also uses the background. */
  public ConnectorThreads connectorThreads() {
    return new ConnectorThreads(background, clock);
  }
}
