package io.millrace.internal.engine;

import io.millrace.internal.worker.Worker;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Looks at where the workers are, to tell how long each stage takes at no cost to them. One thread
 * samples, and any may read.
 */
final class Sampler {
  static final long PERIOD_MILLIS = 100;

  private static final Pattern PLATFORM = Pattern.compile("(java|javax|jdk|sun)\\..*");

  private final List<Worker> workers;
  private final AtomicLongArray stageMillis;

  Sampler(Instance instance) {
    this.workers = instance.workers();
    this.stageMillis = new AtomicLongArray(instance.deployment().plan().nodes().size() + 1);
  }

  /** Call once in each period. */
  void sample() {
    workers.forEach(worker -> stageMillis.addAndGet(worker.activity().stage(), PERIOD_MILLIS));
  }

  /** By stage id. */
  List<Long> stageMillis() {
    return IntStream.range(0, stageMillis.length()).mapToObj(stageMillis::get).toList();
  }

  /** Where a worker is now, with the innermost call that is not the JDK's. */
  Symptoms.Stall stallOf(int worker, Thread thread, Duration age) {
    return new Symptoms.Stall(
        age,
        workers.get(worker).activity().stage(),
        Stream.of(thread.getStackTrace())
            .filter(frame -> !PLATFORM.matcher(frame.getClassName()).matches())
            .map(
                frame ->
                    "%s.%s(%s:%d)"
                        .formatted(
                            frame.getClassName(),
                            frame.getMethodName(),
                            frame.getFileName(),
                            frame.getLineNumber()))
            .findFirst()
            .orElse("no known place"));
  }
}
