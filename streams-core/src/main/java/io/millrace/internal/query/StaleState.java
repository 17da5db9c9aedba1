package io.millrace.internal.query;

import io.millrace.state.internal.backend.Backend;
import java.util.ArrayList;
import java.util.List;

/**
 * The committed state that an attempt leaves behind when Kafka fails it. Queries that accept a
 * stale answer go on reading it through the outage. Nothing writes to it. One worker owns it.
 */
public final class StaleState {
  private final List<Mirror> mirrors = new ArrayList<>();
  private final List<Backend> backends = new ArrayList<>();

  public void keep(Mirror mirror) {
    mirror.abandon();
    mirrors.add(mirror);
  }

  public void keep(Backend backend) {
    backends.add(backend);
  }

  /** Ends the reads and closes the backends, so that the tasks can be opened again. */
  public void release() {
    mirrors.forEach(mirror -> mirror.overlay().close());
    mirrors.clear();
    backends.forEach(Backend::close);
    backends.clear();
  }
}
