package io.millrace.connectors.file;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.millrace.connect.ConnectorException;
import io.millrace.connect.SinkConnector;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Where one partition's files wait until the engine has committed them.
 *
 * <p>Each set of files that roll together is a <i>lot</i>: a hidden folder named {@code
 * <offset>-<random>}, laid out like the sink's own. A receipt names one lot. Of the lots that rival
 * writers begin at an offset, only one has its receipt committed, so the rest are never seen.
 * Publishing renames the files one by one, and then leaves {@code <offset>.done}, by which a
 * repeated receipt is told from one whose files are lost.
 */
final class StagedFiles {
  /** So that no glob for the real extension matches. */
  static final String SUFFIX = ".tmp";

  private static final String DONE = ".done";
  private static final String RECEIPT_VERSION = "1";
  private static final Pattern ENTRY = Pattern.compile("(\\d{1,18})(?:-[-0-9a-f]+|\\.done)");

  /** Far longer than any file stays unfinished. */
  private static final Duration ABANDONED = Duration.ofDays(7);

  final Path folder;
  private final Path home;

  StagedFiles(Path folder, SinkConnector.Context context) throws IOException {
    this.folder = folder;
    Path sink = folder.resolve("_millrace").resolve(context.applicationId() + "-" + context.sink());
    Path stream = sink.resolve(context.streamId());
    home = stream.resolve(Integer.toString(context.partition()));
    Files.createDirectories(home);
    for (Path other : context.partition() == 0 ? entries(sink) : List.<Path>of()) {
      if (!other.equals(stream) && isAbandoned(other)) {
        delete(other);
      }
    }
  }

  Path begin(long offset) throws IOException {
    return Files.createDirectory(home.resolve(offset + "-" + UUID.randomUUID()));
  }

  /** Makes the names in a lot durable. Its files are already. */
  byte[] receipt(Path lot, long endOffset) throws IOException {
    for (Path path : tree(lot)) {
      if (Files.isDirectory(path)) {
        sync(path);
      }
    }
    sync(home);
    return (RECEIPT_VERSION + " " + lot.getFileName() + " " + endOffset).getBytes(UTF_8);
  }

  void publish(byte[] receipt) throws IOException {
    String[] parts = new String(receipt, UTF_8).split(" ", -1);
    if (parts.length != 3
        || !parts[0].equals(RECEIPT_VERSION)
        || !ENTRY.matcher(parts[1]).matches()) {
      throw ConnectorException.fatal(
          "The sink's last commit was not made by this version of the file sink.", null);
    }
    Path lot = home.resolve(parts[1]);
    long end = Long.parseLong(parts[2]);
    if (Files.exists(lot)) {
      reveal(lot);
      Files.write(home.resolve(end + DONE), new byte[0]);
      sync(home);
    } else if (entries(home).stream()
        .noneMatch(entry -> entry.toString().endsWith(DONE) && offsetOf(entry) >= end)) {
      throw ConnectorException.fatal(
          ("Committed files are missing: %s. Every instance must see the same folder. If they were"
                  + " deleted on purpose, create that folder, empty, and start again.")
              .formatted(lot),
          null);
    }
    for (Path entry : entries(home)) {
      if (offsetOf(entry) < end) {
        delete(entry);
      }
    }
  }

  private void reveal(Path lot) throws IOException {
    Set<Path> changed = new HashSet<>();
    for (Path staged : tree(lot)) {
      String name = lot.relativize(staged).toString();
      if (!name.endsWith(SUFFIX) || Files.isDirectory(staged)) {
        continue;
      }
      Path target = folder.resolve(name.substring(0, name.length() - SUFFIX.length()));
      Files.createDirectories(requireNonNull(target.getParent()));
      try {
        Files.move(staged, target, StandardCopyOption.ATOMIC_MOVE);
      } catch (NoSuchFileException e) {
        // Unless a rival has just published the same receipt.
        if (Files.exists(staged)) {
          throw e;
        }
      }
      for (Path above = target.getParent();
          above != null && above.startsWith(folder);
          above = above.getParent()) {
        changed.add(above);
      }
    }
    changed.forEach(StagedFiles::sync);
  }

  static void delete(Path root) throws IOException {
    List<Path> paths = tree(root);
    Collections.reverse(paths);
    for (Path path : paths) {
      try {
        Files.deleteIfExists(path);
      } catch (DirectoryNotEmptyException e) {
        // A writer that has lost the partition is still at it. The next publishing tries again.
        return;
      }
    }
  }

  private static long offsetOf(Path entry) {
    Matcher name = ENTRY.matcher(entry.getFileName().toString());
    return name.matches() ? Long.parseLong(name.group(1)) : Long.MAX_VALUE;
  }

  /** What an application left here before it was reset or resized. */
  private static boolean isAbandoned(Path stream) throws IOException {
    for (Path path : tree(stream)) {
      if (Files.getLastModifiedTime(path).toInstant().isAfter(Instant.now().minus(ABANDONED))) {
        return false;
      }
    }
    return true;
  }

  /** Parents first. A rival may be removing them meanwhile. */
  private static List<Path> tree(Path root) throws IOException {
    List<Path> paths = new ArrayList<>(List.of(root));
    for (int i = 0; i < paths.size(); i++) {
      if (Files.isDirectory(paths.get(i), LinkOption.NOFOLLOW_LINKS)) {
        paths.addAll(entries(paths.get(i)));
      }
    }
    return paths;
  }

  private static List<Path> entries(Path folder) throws IOException {
    try (Stream<Path> entries = Files.list(folder)) {
      return entries.toList();
    } catch (NoSuchFileException e) {
      return List.of();
    } catch (UncheckedIOException e) {
      throw e.getCause();
    }
  }

  private static void sync(Path folder) {
    try (FileChannel channel = FileChannel.open(folder)) {
      channel.force(true);
    } catch (IOException | UnsupportedOperationException e) {
      // Only POSIX file systems can sync a folder, or need to.
    }
  }
}
