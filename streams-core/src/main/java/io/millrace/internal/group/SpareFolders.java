package io.millrace.internal.group;

import static java.util.Objects.requireNonNull;

import io.millrace.status.SafeLog;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * Deletes the local state of tasks that have left. It waits first, since in a rolling restart they
 * come back. A worker owns it.
 */
final class SpareFolders {
  private static final SafeLog LOG = SafeLog.of(SpareFolders.class);
  private static final long KEEP_MILLIS = Duration.ofMinutes(10).toMillis();

  private final Environment environment;
  private final Map<Integer, Long> spareSinceMillis = new TreeMap<>();

  SpareFolders(Environment environment) {
    this.environment = environment;
  }

  void update(Set<Integer> spare) {
    spareSinceMillis.keySet().retainAll(spare);
    spare.forEach(task -> spareSinceMillis.putIfAbsent(task, environment.clock().millis()));
  }

  void deleteOld() {
    for (int task : List.copyOf(spareSinceMillis.keySet())) {
      if (environment.clock().millis() - requireNonNull(spareSinceMillis.get(task))
          >= KEEP_MILLIS) {
        LOG.debug("Deleting the local state of task {}, which has left", task);
        spareSinceMillis.remove(task);
        environment.storage().wipe(task);
      }
    }
  }
}
