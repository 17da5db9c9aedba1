package io.millrace.connectors.file;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.millrace.connect.Guarantee;
import io.millrace.connect.SourceConnector;
import io.millrace.connect.Split;
import io.millrace.connect.SplitReader;
import io.millrace.connectors.format.Format;
import io.millrace.connectors.internal.OriginalRows;
import io.millrace.state.Codec;
import java.io.IOException;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A file, or the files in a folder and below it. Files are spread over tasks, and each row is read
 * once, across crashes. Immutable: each option returns a new source.
 *
 * <pre>{@code
 * topology.stream(Source.from("flights", FileSource.of(inbox, Format.csv(Flight.class)).watch()))
 * }</pre>
 *
 * <p>Every instance must see the same files. Hidden and temporary ones are left alone.
 */
public final class FileSource<T> implements SourceConnector<T, String, T> {
  private static final Duration LISTING_INTERVAL = Duration.ofSeconds(1);

  private final Path path;
  private final List<Choice<T>> choices;
  private final @Nullable Patience patience;
  private final Listing listing;

  private record Choice<T>(String glob, Predicate<Path> matches, Format<T> format) {
    static <T> Choice<T> of(Path root, String glob, Format<T> format) {
      PathMatcher matcher = root.getFileSystem().getPathMatcher("glob:" + glob);
      return new Choice<>(
          glob,
          relative -> matcher.matches(glob.contains("/") ? relative : relative.getFileName()),
          format);
    }
  }

  /** How long a file must be unchanged before it is read, and before its end is believed. */
  record Patience(Duration settle, Duration finish) {}

  private FileSource(Path path, List<Choice<T>> choices, @Nullable Patience patience) {
    this.path = path;
    this.choices = choices;
    this.patience = patience;
    this.listing =
        new Listing(
            path,
            relative -> formatOf(choices, relative) != null,
            patience == null ? Duration.ZERO : patience.settle());
  }

  /** What is there at the start. When all of it has been read, the source has ended. */
  public static <T> FileSource<T> of(Path fileOrFolder, Format<T> format) {
    return new FileSource<>(fileOrFolder, List.of(Choice.of(fileOrFolder, "*", format)), null);
  }

  /**
   * Reads only the files that match, such as {@code *.csv}. A glob with a slash is held against the
   * path within the folder, and one without against the name.
   */
  public FileSource<T> glob(String glob) {
    List<Choice<T>> changed = new ArrayList<>(choices);
    changed.set(0, Choice.of(path, glob, choices.get(0).format()));
    return new FileSource<>(path, changed, patience);
  }

  /** Also reads the files that match this glob and no earlier one, in another format. */
  public FileSource<T> orGlob(String glob, Format<T> format) {
    List<Choice<T>> changed = new ArrayList<>(choices);
    changed.add(Choice.of(path, glob, format));
    return new FileSource<>(path, changed, patience);
  }

  /** Goes on reading files as they appear or grow, with a patience of 1 s and 30 s. */
  public FileSource<T> watch() {
    return watch(Duration.ofSeconds(1), Duration.ofSeconds(30));
  }

  /**
   * Goes on reading files as they appear or grow. Where files are renamed into place, both times
   * can be zero.
   *
   * @param settle how long a file must be unchanged before it is read
   * @param finish how long it must be unchanged before a last row without a line end counts as
   *     whole, a file that is cut short as broken, or a table's row that it lacks as deleted
   */
  public FileSource<T> watch(Duration settle, Duration finish) {
    if (settle.isNegative() || finish.compareTo(settle) < 0) {
      throw new IllegalArgumentException(
          "Need 0 <= settle <= finish, not " + settle + " and " + finish);
    }
    return new FileSource<>(path, choices, new Patience(settle, finish));
  }

  @Override
  public String description() {
    return choices.stream()
        .map(
            choice ->
                choice.format() + " files" + (choice.glob().equals("*") ? "" : " " + choice.glob()))
        .collect(Collectors.joining(" and ", "", (isBounded() ? " at " : " watched at ") + path));
  }

  @Override
  public Guarantee guarantee() {
    return Guarantee.EXACTLY_ONCE;
  }

  @Override
  public boolean isBounded() {
    return patience == null;
  }

  @Override
  public Optional<Duration> listingInterval() {
    return isBounded() ? Optional.empty() : Optional.of(LISTING_INTERVAL);
  }

  @Override
  public Duration patience() {
    return patience == null ? Duration.ZERO : patience.finish();
  }

  @Override
  public List<Split> splits() {
    return listing.list(isBounded());
  }

  @Override
  public boolean hasOnlyGrown(Split split, String earlierVersion) {
    Path file = listing.resolve(split.id());
    try {
      return Fingerprint.startsWith(file, earlierVersion);
    } catch (IOException e) {
      throw FileFailures.of("read", file, e);
    }
  }

  @Override
  public SplitReader<T> open(Split split, Split.Position after, InstantSource clock) {
    Format<T> format = formatOf(choices, listing.relative(split.id()));
    return new FileReading<>(
        listing.resolve(split.id()),
        split.version(),
        requireNonNull(format),
        after,
        patience,
        clock,
        () -> listing.begin(split.id()));
  }

  /** Rows have no key, unless {@code Source.from} is given a function for it. */
  @Override
  public Codec<String> keyCodec() {
    return Codec.string();
  }

  @Override
  public Codec<T> valueCodec() {
    return choices.get(0).format().mapping().codec();
  }

  @Override
  public T value(T row) {
    return row;
  }

  @Override
  public byte[] original(T row) {
    return row instanceof String line
        ? line.getBytes(UTF_8)
        : OriginalRows.json(choices.get(0).format().mapping(), row);
  }

  private static <T> @Nullable Format<T> formatOf(List<Choice<T>> choices, Path relative) {
    for (Choice<T> choice : choices) {
      if (choice.matches().test(relative)) {
        return choice.format();
      }
    }
    return null;
  }
}
