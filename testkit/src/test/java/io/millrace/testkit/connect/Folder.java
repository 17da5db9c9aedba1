package io.millrace.testkit.connect;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.connect.ConnectorException;
import io.millrace.connect.Guarantee;
import io.millrace.connect.SourceBatch;
import io.millrace.connect.SourceConnector;
import io.millrace.connect.Split;
import io.millrace.connect.SplitReader;
import io.millrace.state.Codec;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/**
 * A replayable source of named lists of lines. A line is {@code key,number}; the number is its
 * value and may serve as its time. Thread-safe.
 */
public final class Folder implements SourceConnector<String, String, Long> {
  public enum Kind {
    BOUNDED,
    WATCHED,
    /** Its splits are fixed, and grow. */
    ENDLESS
  }

  public final AtomicInteger openReaders = new AtomicInteger();
  public final AtomicLong linesRead = new AtomicLong();

  /** Runs before each listing, opening and read, and may throw. */
  public volatile Runnable hazard = () -> {};

  /** A split that fails for good as it is opened. */
  public volatile String unreadable = "";

  public volatile int linesPerRead = 7;

  private final Kind kind;
  private final Map<String, List<String>> files = new ConcurrentSkipListMap<>();

  public Folder(Kind kind) {
    this.kind = kind;
  }

  public Folder put(String name, String... lines) {
    return put(name, List.of(lines));
  }

  public Folder put(String name, List<String> lines) {
    files.put(name, new CopyOnWriteArrayList<>(lines));
    return this;
  }

  public void append(String name, String... lines) {
    files.get(name).addAll(List.of(lines));
  }

  public List<String> remove(String name) {
    return files.remove(name);
  }

  @Override
  public String description() {
    return "lists of lines";
  }

  @Override
  public Guarantee guarantee() {
    return Guarantee.EXACTLY_ONCE;
  }

  @Override
  public boolean isBounded() {
    return kind == Kind.BOUNDED;
  }

  @Override
  public Optional<Duration> listingInterval() {
    return kind == Kind.WATCHED ? Optional.of(Duration.ofMillis(200)) : Optional.empty();
  }

  @Override
  public List<Split> splits() {
    hazard.run();
    return files.entrySet().stream()
        .map(
            file ->
                new Split(
                    file.getKey(), kind == Kind.ENDLESS ? "" : "" + file.getValue().hashCode()))
        .toList();
  }

  @Override
  public SplitReader<String> open(Split split, Split.Position after, InstantSource clock) {
    hazard.run();
    List<String> lines = files.get(split.id());
    if (lines == null) {
      throw ConnectorException.retriable(split.id() + " is gone", null);
    }
    if (split.id().equals(unreadable)) {
      throw ConnectorException.fatal("a split is damaged", null);
    }
    openReaders.incrementAndGet();
    return new SplitReader<>() {
      private int next = (int) after.number();

      @Override
      public Next read(SourceBatch<String> batch) {
        for (int count = 0;
            count < linesPerRead && next < lines.size() && !batch.isFull();
            count++) {
          String line = lines.get(next++);
          linesRead.incrementAndGet();
          if (line.contains(",")) {
            batch.add(line, line.length(), next, 0);
          } else {
            batch.addBad("it has no comma", line.getBytes(UTF_8), next, 0);
          }
        }
        hazard.run();
        return next < lines.size() ? Next.MORE : kind == Kind.ENDLESS ? Next.CAUGHT_UP : Next.END;
      }

      @Override
      public void close() {
        openReaders.decrementAndGet();
      }
    };
  }

  @Override
  public Codec<String> keyCodec() {
    return Codec.string();
  }

  @Override
  public Codec<Long> valueCodec() {
    return Codec.longs();
  }

  @Override
  public String key(String line) {
    return line.substring(0, line.indexOf(','));
  }

  @Override
  public Long value(String line) {
    return line.endsWith(",") ? null : Long.valueOf(line.substring(line.indexOf(',') + 1));
  }

  @Override
  public byte[] original(String line) {
    return line.getBytes(UTF_8);
  }
}
