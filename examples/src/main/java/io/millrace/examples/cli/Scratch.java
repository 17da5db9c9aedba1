package io.millrace.examples.cli;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.kafka.common.utils.Utils;

/**
 * A temporary folder, and the child JVMs that work in it. Both go at {@link #close()}, or when a
 * signal stops this JVM. Safe for any thread.
 */
public final class Scratch implements AutoCloseable {
  private final Path folder = Files.createTempDirectory("millrace-");
  private final List<Process> children = new CopyOnWriteArrayList<>();

  /** Creates the folder. */
  public Scratch() throws IOException {
    Runtime.getRuntime().addShutdownHook(new Thread(this::close, "scratch-cleaner"));
  }

  /** A path inside the folder. */
  public Path resolve(String name) {
    return folder.resolve(name);
  }

  /** Starts a JVM with these arguments. Its standard error is appended to {@code log}. */
  public Process startJava(List<String> arguments, Path log) throws IOException {
    var command = new ArrayList<>(arguments);
    command.add(0, Path.of(System.getProperty("java.home"), "bin", "java").toString());
    // What a killed JVM leaves in its temporary folder then goes with ours.
    command.add(1, "-Djava.io.tmpdir=" + folder);
    Process child =
        new ProcessBuilder(command)
            .redirectError(ProcessBuilder.Redirect.appendTo(log.toFile()))
            .start();
    children.add(child);
    return child;
  }

  /** Deletes a file or folder inside the folder, if it is there. */
  public void delete(String name) throws IOException {
    Utils.delete(resolve(name).toFile());
  }

  @Override
  public synchronized void close() {
    children.forEach(child -> child.destroyForcibly().onExit().join());
    try {
      Utils.delete(folder.toFile());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
