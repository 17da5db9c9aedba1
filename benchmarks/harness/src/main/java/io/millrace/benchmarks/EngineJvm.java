package io.millrace.benchmarks;

import io.millrace.benchmarks.job.FirstInput;
import io.millrace.benchmarks.job.Job;
import io.millrace.examples.cli.Scratch;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/** A fresh JVM that runs one job. Owned by the harness's main thread. */
final class EngineJvm implements AutoCloseable {
  /** A reading of the wall clock, and of the CPU time that the JVM has used. */
  record Moment(long epochMillis, long cpuNanos) {}

  private static final List<String> SAME_FOR_ALL =
      List.of(
          "-Xms3g",
          "-Xmx3g",
          "-XX:+UseParallelGC",
          "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn");

  private final Scratch scratch;
  private final Job job;
  private final Path firstInput;
  private final Process process;

  EngineJvm(Scratch scratch, Engine engine, Job job, List<String> inputs, List<String> jvmOptions)
      throws IOException {
    this.scratch = scratch;
    this.job = job;
    firstInput = scratch.resolve(job.applicationId() + ".first");
    var arguments = new ArrayList<>(SAME_FOR_ALL);
    arguments.add("-D" + FirstInput.TOPICS + "=" + String.join(",", inputs));
    arguments.add("-D" + FirstInput.FILE + "=" + firstInput);
    arguments.addAll(jvmOptions);
    arguments.addAll(engine.launch());
    arguments.addAll(job.arguments());
    process = scratch.startJava(arguments, logOf(job.workload(), engine));
    var echo = new Thread(() -> process.inputReader().lines().forEach(System.err::println));
    echo.setDaemon(true);
    echo.start();
  }

  Job job() {
    return job;
  }

  String applicationId() {
    return job.applicationId();
  }

  /** When the engine got its first input. */
  Moment firstInput() throws IOException {
    List<String> lines = Files.readAllLines(firstInput);
    return new Moment(Long.parseLong(lines.get(0)), Long.parseLong(lines.get(1)));
  }

  /** The present moment, if the engine is still alive. */
  Moment now() {
    Optional<Duration> cpu = process.info().totalCpuDuration();
    if (cpu.isEmpty() || !process.isAlive()) {
      throw new WrongRun("its JVM ended early");
    }
    return new Moment(System.currentTimeMillis(), cpu.get().toNanos());
  }

  /** Fails if the engine has. */
  void check() {
    if (hasEnded()) {
      throw new WrongRun("its JVM ended early");
    }
  }

  boolean hasEnded() {
    return !process.isAlive();
  }

  /** Ends the JVM as {@code kill -9} does. */
  void kill() {
    process.toHandle().destroyForcibly();
    process.onExit().join();
  }

  /** Asks the JVM to shut down, as {@code kill} does. */
  void terminate() {
    process.toHandle().destroy();
  }

  void deleteState() throws IOException {
    scratch.delete(job.stateDir().getFileName().toString());
  }

  /** The most memory that the JVM has had resident. Only Linux tells; elsewhere it is 0. */
  long peakRssBytes() throws IOException {
    return statusBytes("VmHWM:");
  }

  long rssBytes() throws IOException {
    return statusBytes("VmRSS:");
  }

  /** The size of the state folder. A file that goes meanwhile counts as empty. */
  long stateBytes() {
    return sizeOf(job.stateDir().toFile());
  }

  private static long sizeOf(File file) {
    File[] inside = file.listFiles();
    return inside == null
        ? file.length()
        : Arrays.stream(inside).mapToLong(EngineJvm::sizeOf).sum();
  }

  private long statusBytes(String field) throws IOException {
    Path status = Path.of("/proc", Long.toString(process.pid()), "status");
    return !Files.exists(status)
        ? 0
        : Files.readAllLines(status).stream()
            .filter(line -> line.startsWith(field))
            .mapToLong(line -> 1024 * Long.parseLong(line.replaceAll("\\D", "")))
            .sum();
  }

  /** Where a run's JVMs log. It outlives the harness. */
  static Path logOf(String workload, Engine engine) {
    return Engine.home().resolve("target/logs/" + workload + "." + engine.name() + ".log");
  }

  /** Lets the JVM exit by itself, so that a profiler can write its report. */
  @Override
  public void close() throws IOException {
    process.getOutputStream().close();
    process.onExit().completeOnTimeout(process, 30, TimeUnit.SECONDS).join();
    process.destroyForcibly().onExit().join();
    deleteState();
  }
}
