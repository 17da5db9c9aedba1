package io.millrace.internal.query;

import io.millrace.internal.graph.OperatorNode;
import io.millrace.internal.operator.Readout;
import io.millrace.process.KeyValue;
import io.millrace.query.Page;
import io.millrace.query.Stale;
import io.millrace.query.TableView;
import io.millrace.state.Codec;
import io.millrace.state.internal.Image;
import io.millrace.state.internal.ImageCursor;
import io.millrace.state.internal.Key;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.function.LongSupplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Reads rows by key, and merges the tasks' rows into ranges. Thread-safe. */
final class TableHandle<K, V> extends Finder<K, V> implements TableView<K, V> {
  private static final int MAX_PAGE_BYTES = 16 << 20;

  /** In two's complement the negative numbers lie from here on, above the others. */
  private static final Key FIRST_NEGATIVE = Key.of(new byte[] {(byte) 0x80});

  /** A run of keys in the order of their bytes. */
  private record Stretch(Key from, @Nullable Key to) {}

  private record Head(Key key, Image image, ImageCursor scan) {}

  private final Readout.Rows<V> rows;
  private final LongSupplier clock;

  TableHandle(OperatorNode<?, ?> operator, Readout.Rows<V> rows, QueryScope scope) {
    super(operator, rows, scope);
    this.rows = rows;
    this.clock = scope::nowMillis;
  }

  @Override
  public Optional<V> get(K key) {
    return read(key, false, this::row).value();
  }

  @Override
  public Stale<Optional<V>> getOrStandby(K key) {
    return read(key, true, this::row);
  }

  @Override
  public Page<K, V> range(@Nullable K from, @Nullable K to, int limit) {
    return range(
        IntStream.range(0, scope.width()).boxed().collect(Collectors.toSet()), from, to, limit);
  }

  @Override
  public Page<K, V> range(Set<Integer> tasks, @Nullable K from, @Nullable K to, int limit) {
    return range(tasks, stretches(from, to), limit, false).value();
  }

  @Override
  public Stale<Page<K, V>> rangeOrStandby(
      Set<Integer> tasks, @Nullable K from, @Nullable K to, int limit) {
    return range(tasks, stretches(from, to), limit, true);
  }

  private Optional<V> row(Image image, Key key) {
    byte[] stored = image.get(rows.map(), key);
    return Optional.ofNullable(stored == null ? null : rows.row(image, key, stored, clock));
  }

  private Stale<Page<K, V>> range(
      Set<Integer> tasks, List<Stretch> stretches, int limit, boolean orStandby) {
    int width = scope.width();
    if (limit < 1 || limit > MAX_ROWS) {
      throw new IllegalArgumentException(
          "A page has from 1 to %d rows, not %d. Go on from its next()".formatted(MAX_ROWS, limit));
    }
    if (tasks.stream().anyMatch(task -> task < 0 || task >= width)) {
      throw new IllegalArgumentException("The tasks are 0 to " + (width - 1) + ", not " + tasks);
    }
    return consistently(
        () -> {
          List<Stale<Image>> images = tasks.stream().map(task -> image(task, orStandby)).toList();
          return new Stale<>(
              page(images.stream().map(Stale::value).toList(), stretches, limit),
              images.stream().map(Stale::staleness).max(Duration::compareTo).orElse(Duration.ZERO));
        });
  }

  private Page<K, V> page(List<Image> images, List<Stretch> stretches, int limit) {
    List<KeyValue<K, V>> found = new ArrayList<>();
    long bytes = 0;
    for (Stretch stretch : stretches) {
      PriorityQueue<Head> heads = new PriorityQueue<>(Comparator.comparing(Head::key));
      images.forEach(
          image -> advance(image, image.scan(rows.map(), stretch.from(), stretch.to()), heads));
      for (Head head = heads.poll(); head != null; head = heads.poll()) {
        byte[] stored = head.scan().value();
        V row = rows.row(head.image(), head.key(), stored, clock);
        if (row != null) {
          K key = keyCodec().decode(head.key().bytes());
          if (found.size() == limit || bytes >= MAX_PAGE_BYTES) {
            return new Page<>(found, Optional.of(key));
          }
          found.add(KeyValue.of(key, row));
          bytes += head.key().bytes().length + stored.length;
        }
        advance(head.image(), head.scan(), heads);
      }
    }
    return new Page<>(found, Optional.empty());
  }

  private static void advance(Image image, ImageCursor scan, PriorityQueue<Head> heads) {
    if (scan.next()) {
      heads.add(new Head(Key.of(scan.key()), image, scan));
    }
  }

  /** The keys between two, in their order. */
  private List<Stretch> stretches(@Nullable K from, @Nullable K to) {
    String format = keyCodec().format();
    if (format.equals(Codec.doubles().format())) {
      throw new UnsupportedOperationException(
          label
              + " has doubles for keys, whose bytes are not in their order. Key it by whole numbers");
    }
    Key end = to == null ? null : encode(to);
    if (!format.equals(Codec.longs().format()) && !format.equals(Codec.ints().format())) {
      return List.of(new Stretch(from == null ? Key.EMPTY : encode(from), end));
    }
    Key start = from == null ? FIRST_NEGATIVE : encode(from);
    if (end != null && isNegative(end)) {
      return isNegative(start) ? List.of(new Stretch(start, end)) : List.of();
    }
    Key last = end == null ? FIRST_NEGATIVE : end;
    return isNegative(start)
        ? List.of(new Stretch(start, null), new Stretch(Key.EMPTY, last))
        : List.of(new Stretch(start, last));
  }

  private static boolean isNegative(Key number) {
    return number.compareTo(FIRST_NEGATIVE) >= 0;
  }
}
