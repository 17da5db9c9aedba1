package io.millrace.testkit.connect;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.connect.ConnectorException;
import io.millrace.connect.Guarantee;
import io.millrace.connect.SinkBatch;
import io.millrace.connect.SinkConnector;
import io.millrace.connect.SinkWriter;
import io.millrace.process.KeyValue;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;

/** A sink that is exactly once in either of the two documented ways. Thread-safe. */
public final class Destination<K, V> implements SinkConnector<K, V> {
  public final AtomicInteger openWriters = new AtomicInteger();
  public final List<SinkBatch<K, V>> batches = new CopyOnWriteArrayList<>();
  public final List<Context> contexts = new CopyOnWriteArrayList<>();

  /** Runs before and after each change to the destination, and may throw. */
  public volatile Runnable hazard = () -> {};

  /** A value that this takes fails a writer as it prepares. */
  public volatile Predicate<V> refuses = value -> false;

  public volatile boolean oneWriter;

  /** Null if it stores offsets. */
  private final Duration rollAge;

  private final List<KeyValue<K, V>> visible = new ArrayList<>();
  private final Map<String, Long> offsets = new HashMap<>();
  private final Map<String, List<KeyValue<K, V>>> hidden = new HashMap<>();
  private int filesMade;
  private int publications;

  private Destination(Duration rollAge) {
    this.rollAge = rollAge;
  }

  /** Like a database. */
  public static <K, V> Destination<K, V> storingOffsets() {
    return new Destination<>(null);
  }

  /** Like files that roll at this age. */
  public static <K, V> Destination<K, V> publishing(Duration rollAge) {
    return new Destination<>(rollAge);
  }

  public synchronized List<KeyValue<K, V>> records() {
    return List.copyOf(visible);
  }

  public List<V> values() {
    return records().stream().map(KeyValue::value).toList();
  }

  public Map<K, V> latest() {
    Map<K, V> latest = new HashMap<>();
    records().forEach(record -> latest.compute(record.key(), (key, before) -> record.value()));
    return latest;
  }

  public synchronized int publications() {
    return publications;
  }

  @Override
  public String description() {
    return "a list";
  }

  @Override
  public Guarantee guarantee() {
    return Guarantee.EXACTLY_ONCE;
  }

  @Override
  public boolean hasOneWriter() {
    return oneWriter;
  }

  @Override
  public SinkWriter<K, V> open(Context context) {
    hazard.run();
    contexts.add(context);
    openWriters.incrementAndGet();
    return new Writer(context);
  }

  private final class Writer implements SinkWriter<K, V> {
    private final Context context;
    private final String place;
    private List<KeyValue<K, V>> pending = new ArrayList<>();
    private long from;
    private long to;
    private Instant begun;

    Writer(Context context) {
      this.context = context;
      this.place = context.streamId() + "/" + context.partition();
    }

    @Override
    public long storedPosition() {
      synchronized (Destination.this) {
        long stored = offsets.getOrDefault(place, 0L);
        from = Math.max(stored, context.position());
        to = from;
        return stored;
      }
    }

    @Override
    public void write(SinkBatch<K, V> batch) {
      hazard.run();
      if (batch.from() != to) {
        throw ConnectorException.fatal("a batch starts at " + batch.from() + ", not " + to, null);
      }
      to = batch.to();
      begun = begun == null ? context.clock().instant() : begun;
      batches.add(batch);
      batch.entries().forEach(row -> pending.add(KeyValue.of(row.key(), row.value())));
    }

    @Override
    public boolean isDue() {
      return rollAge == null || !context.clock().instant().isBefore(begun.plus(rollAge));
    }

    @Override
    public byte[] prepare() {
      hazard.run();
      if (pending.stream().map(KeyValue::value).anyMatch(refuses)) {
        throw ConnectorException.fatal("a row is refused", null);
      }
      String name = "";
      synchronized (Destination.this) {
        if (rollAge != null) {
          name = "file-" + ++filesMade;
          hidden.put(name, pending);
        } else if (offsets.getOrDefault(place, 0L) == from) {
          offsets.put(place, to);
          visible.addAll(pending);
        } else {
          throw ConnectorException.retriable("another writer has moved the offset", null);
        }
      }
      pending = new ArrayList<>();
      from = to;
      begun = null;
      hazard.run();
      return name.getBytes(UTF_8);
    }

    @Override
    public void publish(byte[] receipt) {
      hazard.run();
      synchronized (Destination.this) {
        List<KeyValue<K, V>> file = hidden.remove(new String(receipt, UTF_8));
        if (file != null) {
          visible.addAll(file);
          publications++;
        }
      }
      hazard.run();
    }

    @Override
    public void close() {
      openWriters.decrementAndGet();
    }
  }
}
