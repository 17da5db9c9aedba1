package io.millrace.connectors.file;

import io.millrace.connect.ConnectorException;
import io.millrace.connect.Split;
import io.millrace.status.Printable;
import java.io.IOException;
import java.net.URI;
import java.nio.file.FileSystemLoopException;
import java.nio.file.FileVisitOption;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Lists the files of a source, oldest first. Workers share it. */
final class Listing {
  private static final int MAX_FILES = 1_000_000;
  private static final int MAX_DEPTH = 100;

  /** As tools name what they have not finished, or keep for themselves. */
  private static final Pattern LEFT_ALONE =
      Pattern.compile(
          "(?is)(?:[._]|~\\$).*|.*(?:~|\\.(?:tmp|temp|part|partial|filepart|crdownload|download|inprogress|swp|crc|_copying_))|#.*#|thumbs\\.db|desktop\\.ini");

  private static final Pattern DEVICE = Pattern.compile("dev=\\w+,");

  /** The path within the folder is kept only if the id does not lead back to it. */
  private record Seen(
      Split split, long size, FileTime modified, @Nullable Object key, @Nullable Path relative) {
    /** What a rename keeps. */
    List<Object> identity() {
      return List.of(split.version(), Objects.requireNonNullElse(key, ""));
    }
  }

  private final Path root;
  private final Predicate<Path> wanted;

  /** Spares reading the files that have not changed. */
  private volatile Map<String, Seen> seen = Map.of();

  /** The files that this process has read from. */
  private final Set<String> begun = ConcurrentHashMap.newKeySet();

  private final Duration settle;
  private boolean existed;

  /** A file that was no newer than this at the last listing may have been read by anyone. */
  private Instant settledBy = Instant.MIN;

  Listing(Path root, Predicate<Path> wanted, Duration settle) {
    this.settle = settle;
    this.root = root;
    this.wanted = wanted;
  }

  void begin(String id) {
    begun.add(id);
  }

  Path resolve(String id) {
    return Files.isRegularFile(root) ? root : root.resolve(relative(id));
  }

  Path relative(String id) {
    Seen known = seen.get(id);
    try {
      return known != null && known.relative() != null
          ? known.relative()
          : root.getFileSystem().getPath(id);
    } catch (InvalidPathException e) {
      throw ConnectorException.retriable("The file " + id + " has gone from " + root + ".", null);
    }
  }

  /** The same in every locale, though the JVM cannot spell a name that is not in its own. */
  private String idOf(Path file) {
    String name = root.relativize(file).toString();
    if (isSpelled(name) || file.toUri().isOpaque()) {
      return name.replace(root.getFileSystem().getSeparator(), "/");
    }
    URI relative = root.toUri().relativize(file.toUri());
    return isSpelled(relative.getPath()) ? relative.getPath() : relative.getRawPath();
  }

  private static boolean isSpelled(String name) {
    return name.indexOf('\ufffd') < 0;
  }

  synchronized List<Split> list(boolean once) {
    Map<String, Seen> now = new HashMap<>();
    try {
      BasicFileAttributes attributes = Files.readAttributes(root, BasicFileAttributes.class);
      existed = true;
      if (attributes.isDirectory()) {
        Files.walkFileTree(
            root, EnumSet.of(FileVisitOption.FOLLOW_LINKS), Integer.MAX_VALUE, new Walk(now));
      } else if (wanted.test(root.getFileName())) {
        note(root, root.getFileName().toString(), attributes, now);
      }
    } catch (IOException e) {
      throw e instanceof NoSuchFileException && (once || !existed)
          ? ConnectorException.fatal(
              "There is no file or folder " + root.toAbsolutePath() + ".", null)
          : FileFailures.of("list", root, e);
    }
    if (once && now.isEmpty()) {
      throw ConnectorException.fatal(
          "No file to read in "
              + root
              + ". Check the glob, or watch() the folder for files to come.",
          null);
    }
    refuseRenames(now);
    seen = now;
    begun.retainAll(now.keySet());
    settledBy = Instant.now().minus(settle);
    return now.values().stream()
        .sorted(Comparator.comparing(Seen::modified).thenComparing(file -> file.split().id()))
        .map(Seen::split)
        .toList();
  }

  /**
   * Files are known by path, so the rows of one that is renamed would come twice. The task that
   * read it would notice too, but this is before any other task can see the new name.
   */
  private void refuseRenames(Map<String, Seen> now) {
    Map<List<Object>, String> gone = new HashMap<>();
    seen.forEach(
        (id, before) -> {
          Seen after = now.get(id);
          if ((after == null || !Objects.equals(after.key(), before.key()))
              && before.size() > 0
              && (begun.contains(id) || !before.modified().toInstant().isAfter(settledBy))) {
            gone.put(before.identity(), id);
          }
        });
    if (gone.isEmpty()) {
      return;
    }
    for (Seen file : now.values()) {
      String id = file.split().id();
      Seen before = seen.get(id);
      String earlier = gone.get(file.identity());
      if (earlier != null && (before == null || !before.identity().equals(file.identity()))) {
        throw ConnectorException.fatal(
            ("The file %s in %s has been renamed to %s, so its rows would be read twice. Before"
                    + " starting again, rename it back or move it out of the source's sight, as into"
                    + " a folder named _done.")
                .formatted(Printable.of(earlier), root, Printable.of(id)),
            null);
      }
    }
  }

  /** Without the device's number, which differs between machines and mounts. */
  private static String identityOf(@Nullable Object key, String version) {
    return key == null ? version : DEVICE.matcher(key.toString()).replaceFirst("");
  }

  private void note(Path file, String id, BasicFileAttributes attributes, Map<String, Seen> now)
      throws IOException {
    Seen known = seen.get(id);
    if (known == null
        || !Objects.equals(known.key(), attributes.fileKey())
        || known.size() != attributes.size()
        || !known.modified().equals(attributes.lastModifiedTime())) {
      try {
        String version = Fingerprint.of(file, attributes);
        known =
            new Seen(
                new Split(id, version, identityOf(attributes.fileKey(), version)),
                attributes.size(),
                attributes.lastModifiedTime(),
                attributes.fileKey(),
                isSpelled(file.toString()) ? null : root.relativize(file));
      } catch (NoSuchFileException e) {
        return;
      } catch (IOException e) {
        throw FileFailures.of("read", file, e);
      }
    }
    now.put(id, known);
    if (now.size() > MAX_FILES) {
      throw ConnectorException.fatal(
          root + " has more than " + MAX_FILES + " files. Move away those that have been read.",
          null);
    }
  }

  private final class Walk extends SimpleFileVisitor<Path> {
    private final Map<String, Seen> now;

    Walk(Map<String, Seen> now) {
      this.now = now;
    }

    @Override
    public FileVisitResult preVisitDirectory(Path folder, BasicFileAttributes attributes) {
      if (folder.getNameCount() - root.getNameCount() > MAX_DEPTH) {
        throw ConnectorException.fatal(
            root + " has folders more than " + MAX_DEPTH + " deep.", null);
      }
      // A link to a folder could show the same files under a second name.
      return !folder.equals(root) && (isLeftAlone(folder) || Files.isSymbolicLink(folder))
          ? FileVisitResult.SKIP_SUBTREE
          : FileVisitResult.CONTINUE;
    }

    @Override
    public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) throws IOException {
      Path relative = root.relativize(file);
      if (attributes.isRegularFile() && !isLeftAlone(file) && wanted.test(relative)) {
        note(file, idOf(file), attributes, now);
      }
      return FileVisitResult.CONTINUE;
    }

    @Override
    public FileVisitResult visitFileFailed(Path file, IOException e) {
      boolean harmless =
          e instanceof NoSuchFileException
              || e instanceof FileSystemLoopException
              || isLeftAlone(file)
              || file.endsWith("lost+found");
      if (file.equals(root) || !harmless) {
        throw FileFailures.of("list", file, e);
      }
      return FileVisitResult.CONTINUE;
    }

    /** A folder such as {@code _id=5} or {@code host=a.tmp} is a partition. */
    private static boolean isLeftAlone(Path path) {
      String name = String.valueOf(path.getFileName());
      return LEFT_ALONE.matcher(name).matches()
          && !(name.contains("=") && !name.startsWith(".") && Files.isDirectory(path));
    }
  }
}
