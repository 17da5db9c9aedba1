package io.millrace.examples.cli;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.GroupState;
import org.apache.kafka.common.errors.GroupIdNotFoundException;

/** The instances of a {@link Service}, each in a process of its own. Owned by one thread. */
public final class Instances implements AutoCloseable {
  private final Scratch scratch = new Scratch();
  private final Map<String, Process> running = new HashMap<>();
  private final String bootstrap;
  private final String applicationId;
  private final List<String> command;
  private final Admin admin;
  private List<String> configOption = List.of();

  /** Starts none yet. {@code command} is a main class and its first arguments. */
  public Instances(String bootstrap, String applicationId, String... command) throws IOException {
    this.bootstrap = bootstrap;
    this.applicationId = applicationId;
    this.command = List.of(command);
    admin = Clients.admin(bootstrap);
  }

  /** Gives the instances that start from now on these lines as their settings file. */
  public void configure(String... lines) throws IOException {
    Path file = Files.write(scratch.resolve("settings.properties"), List.of(lines));
    configOption = List.of("--config", file.toString());
  }

  /** Starts an instance, on the state folder of any that had this name before. */
  public void start(String name) throws IOException {
    start(name, System.getProperty("java.class.path"));
  }

  /** The same, with another version's classes. */
  public void start(String name, String classPath) throws IOException {
    // These runs are too short to repay the optimising compiler.
    var arguments = new ArrayList<>(List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"));
    arguments.addAll(List.of("-cp", classPath));
    arguments.addAll(command);
    arguments.addAll(List.of("--bootstrap", bootstrap, "--app-id", applicationId));
    arguments.addAll(List.of("--state-dir", stateFolder(name).toString()));
    arguments.addAll(configOption);
    running.put(name, scratch.startJava(arguments, log(name)));
  }

  /** Waits for the address that an instance with {@code --status-port} prints. Ask once. */
  public String statusPage(String name) throws IOException {
    // The JVM may print warnings there first.
    Optional<String> address =
        requireNonNull(running.get(name))
            .inputReader()
            .lines()
            .filter(line -> line.startsWith("http"))
            .findFirst();
    if (address.isEmpty()) {
      throw failure(name, "has no status page");
    }
    return address.get();
  }

  /** Ends an instance with {@code kill -9}, and returns its process id. */
  public long kill(String name) {
    return requireNonNull(running.remove(name)).destroyForcibly().onExit().join().pid();
  }

  /** Ends an instance with SIGTERM, and waits until it has closed. */
  public void stop(String name) throws IOException, InterruptedException {
    Process process = requireNonNull(running.remove(name));
    process.destroy();
    if (!process.waitFor(1, TimeUnit.MINUTES)) {
      throw failure(name, "did not close");
    }
  }

  /** Sends a running instance a signal, such as {@code STOP}. Needs a POSIX shell. */
  public void signal(String name, String signal) throws IOException, InterruptedException {
    String kill = "kill -s " + signal + " " + requireNonNull(running.get(name)).pid();
    if (new ProcessBuilder("sh", "-c", kill).start().waitFor() != 0) {
      throw failure(name, "could not be sent SIG" + signal);
    }
  }

  /** Where an instance keeps its state. */
  public Path stateFolder(String name) {
    return scratch.resolve(name);
  }

  /** Copies the instances' logs to a new temporary folder that outlasts this run. */
  public Path keepLogs() throws IOException {
    Path kept = Files.createTempDirectory("millrace-logs-");
    try (var logs = Files.newDirectoryStream(scratch.resolve(""), "*.log")) {
      for (Path log : logs) {
        Files.copy(log, kept.resolve(log.getFileName()));
      }
    }
    return kept;
  }

  /** Deletes the state folder of an instance that is not running. */
  public void deleteState(String name) throws IOException {
    scratch.delete(name);
  }

  /** Throws, with its log, if an instance has ended unasked. */
  public void checkAlive() throws IOException {
    for (var instance : running.entrySet()) {
      if (!instance.getValue().isAlive()) {
        throw failure(instance.getKey(), "ended with code " + instance.getValue().exitValue());
      }
    }
  }

  /** Whether the running instances, and no others, each have a share of the work. */
  public boolean allAtWork() throws IOException, InterruptedException {
    checkAlive();
    try {
      var group =
          requireNonNull(
              admin.describeConsumerGroups(List.of(applicationId)).all().get().get(applicationId));
      return group.groupState() == GroupState.STABLE
          && group.members().size() == running.size()
          && group.members().stream()
              .noneMatch(each -> each.assignment().topicPartitions().isEmpty());
    } catch (ExecutionException e) {
      if (e.getCause() instanceof GroupIdNotFoundException) {
        return false;
      }
      throw new IOException("Cannot describe the group " + applicationId, e);
    }
  }

  private IOException failure(String name, String what) throws IOException {
    return new IOException(
        "Instance " + name + " " + what + ". Its log:\n" + Files.readString(log(name)));
  }

  private Path log(String name) {
    return scratch.resolve(name + ".log");
  }

  /** Kills the instances that still run, and deletes all state. */
  @Override
  public void close() {
    scratch.close();
    admin.close();
  }
}
