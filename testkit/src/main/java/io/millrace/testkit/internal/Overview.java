package io.millrace.testkit.internal;

import io.millrace.internal.group.Directory;
import io.millrace.internal.query.Mirror;
import io.millrace.internal.query.QueryScope;
import io.millrace.internal.worker.Worker;
import io.millrace.status.Status;
import java.time.InstantSource;
import java.util.Comparator;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Lets a handle read from several instances as if they were one. The test's thread owns it.
 *
 * @param beforeRead may bring the application to rest
 */
public record Overview(
    Supplier<List<SteppedInstance>> running, InstantSource clock, Runnable beforeRead)
    implements QueryScope {
  @Override
  public int width() {
    beforeRead.run();
    return hasStopped() ? 1 : running.get().get(0).width();
  }

  @Override
  public @Nullable Mirror find(String operator, int task) {
    return running.get().stream()
        .flatMap(instance -> Stream.ofNullable(instance.mirrors().find(operator, task)))
        .filter(mirror -> mirror.overlay().image() != null)
        .max(Comparator.comparing(Mirror::isRunning))
        .orElse(null);
  }

  @Override
  public List<Status.Instance> instances() {
    return Directory.latest(
            SteppedInstance.snapshots(running.get()).stream().map(Worker.Snapshot::directory))
        .instances();
  }

  @Override
  public boolean hasStopped() {
    return running.get().isEmpty();
  }

  @Override
  public long nowMillis() {
    return clock.millis();
  }
}
