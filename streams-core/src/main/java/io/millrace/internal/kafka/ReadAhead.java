package io.millrace.internal.kafka;

import io.millrace.internal.log.Fetched;
import io.millrace.internal.log.LogException;
import io.millrace.internal.log.LogReader;
import io.millrace.internal.log.Partition;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.apache.kafka.common.errors.InterruptException;
import org.jspecify.annotations.Nullable;

/**
 * While there is a backlog, has another thread unpack the next records as the caller processes the
 * last, which is about half the work of a simple job. Without one it reads on the caller's thread,
 * so it adds no latency. One thread owns it, and lends the reader out for one poll at a time.
 */
final class ReadAhead implements LogReader {
  /** Below this many records, a poll is not worth a change of threads. */
  private static final int WORTHWHILE_RECORDS = 500;

  private final LogReader reader;
  private final ExecutorService thread;
  private final Map<Partition, Long> lags = new HashMap<>();
  private final Set<Partition> paused = new HashSet<>();

  /** Read, but not yet handed out: at most one for each partition. */
  private final Map<Partition, Fetched> held = new LinkedHashMap<>();

  private @Nullable Future<List<Fetched>> ahead;

  ReadAhead(LogReader reader, String name) {
    this.reader = reader;
    this.thread =
        Executors.newSingleThreadExecutor(job -> new Thread(job, "millrace-reader-" + name));
  }

  @Override
  public void start(Map<Partition, Long> offsets) {
    forget(offsets.keySet());
    offsets.keySet().forEach(partition -> lags.put(partition, -1L));
    reader.start(offsets);
  }

  @Override
  public void stop(Collection<Partition> partitions) {
    forget(partitions);
    reader.stop(partitions);
  }

  @Override
  public void setPaused(Partition partition, boolean pause) {
    takeBack();
    if (pause && lags.containsKey(partition)) {
      paused.add(partition);
    } else {
      paused.remove(partition);
    }
    reader.setPaused(partition, pause);
  }

  @Override
  public List<Fetched> poll(Duration wait) {
    takeBack();
    List<Fetched> ready = new ArrayList<>(held.values());
    ready.removeIf(batch -> paused.contains(batch.partition()));
    ready.forEach(batch -> held.remove(batch.partition()));
    List<Fetched> fetched = ready.isEmpty() ? reader.poll(wait) : ready;
    lags.replaceAll((partition, before) -> lagWithHeld(partition));
    if (fetched.stream().mapToInt(batch -> batch.records().size()).sum() >= WORTHWHILE_RECORDS) {
      ahead = thread.submit(() -> reader.poll(Duration.ZERO));
    }
    return fetched;
  }

  @Override
  public long lag(Partition partition) {
    return lags.getOrDefault(partition, -1L);
  }

  @Override
  public void close() {
    try (reader) {
      takeBack();
    } catch (LogException ignored) {
      // Nobody wants what that poll would have read.
    } finally {
      thread.shutdown();
    }
  }

  private long lagWithHeld(Partition partition) {
    Fetched batch = held.get(partition);
    long lag = reader.lag(partition);
    return batch == null ? lag : Math.max(0, lag) + Math.max(1, batch.records().size());
  }

  private void forget(Collection<Partition> partitions) {
    takeBack();
    for (Partition partition : partitions) {
      held.remove(partition);
      paused.remove(partition);
      lags.remove(partition);
    }
  }

  private void takeBack() {
    Future<List<Fetched>> lent = ahead;
    ahead = null;
    if (lent != null) {
      try {
        lent.get().forEach(batch -> held.put(batch.partition(), batch));
      } catch (ExecutionException e) {
        throw e.getCause() instanceof RuntimeException cause
            ? cause
            : new IllegalStateException(e.getCause());
      } catch (InterruptedException e) {
        throw Failures.of("read from Kafka", new InterruptException(e));
      }
    }
  }
}
