package io.millrace.internal.kafka;

import io.millrace.internal.log.Fetched;
import io.millrace.internal.log.LogReader;
import io.millrace.internal.log.Partition;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.BooleanSupplier;
import org.apache.kafka.common.errors.InterruptException;
import org.jspecify.annotations.Nullable;

/**
 * While there is a backlog, has another thread unpack the next records as the caller processes the
 * last, which is about half the work of a simple job. Without one it reads on the caller's thread,
 * so it adds no latency.
 *
 * <ul>
 *   <li>One thread owns it, and lends the reader out until enough is held or the backlog ends.
 *   <li>Only the thread that has the reader calls it, and never under this object's lock, which
 *       guards all that the two share.
 *   <li>It holds no more than its limits and one poll. Past them only the owner reads, and takes at
 *       once what it has read.
 * </ul>
 */
final class ReadAhead implements LogReader {
  // A poll that is below both is not worth a change of threads.
  private static final int WORTHWHILE_RECORDS = 500;
  private static final int WORTHWHILE_BYTES = 512 << 10;

  /** For a fetch that is on its way. It is also how long taking the reader back may take. */
  private static final Duration FETCH_WAIT = Duration.ofMillis(2);

  private final LogReader reader;
  private final ExecutorService thread;

  /** As of the caller's last poll. */
  private final Map<Partition, Long> lags = new HashMap<>();

  private final Unread unread;

  /** What the reader is to be told before its next poll. */
  private final Map<Partition, Boolean> newPauses = new LinkedHashMap<>();

  private boolean lent;
  private boolean recalled;
  private long polls;
  private @Nullable Throwable failure;

  ReadAhead(LogReader reader, String name, ReadLimits limits) {
    this.unread = new Unread(limits);
    this.reader = reader;
    this.thread =
        Executors.newSingleThreadExecutor(job -> new Thread(job, "millrace-reader-" + name));
  }

  @Override
  public void start(Map<Partition, Long> offsets) {
    forget(offsets.keySet());
    offsets.keySet().forEach(unread::add);
    reader.start(offsets);
  }

  @Override
  public void stop(Collection<Partition> partitions) {
    forget(partitions);
    reader.stop(partitions);
  }

  @Override
  public synchronized void setPaused(Partition partition, boolean paused) {
    if (unread.setPaused(partition, paused)) {
      newPauses.put(partition, paused);
    }
  }

  @Override
  public List<Fetched> poll(Duration wait) {
    if (mustReadHere(wait)) {
      read(wait);
    }
    return handOut();
  }

  @Override
  public long lag(Partition partition) {
    return lags.getOrDefault(partition, -1L);
  }

  @Override
  public void close() {
    try (reader) {
      takeBack();
    } finally {
      thread.shutdown();
    }
  }

  /** Each poll of the other thread wakes it, and it waits for one at least. */
  private synchronized boolean mustReadHere(Duration wait) {
    long before = polls;
    long startNanos = System.nanoTime();
    awaitWhile(
        () ->
            lent
                && !unread.hasReady()
                && (polls == before || System.nanoTime() - startNanos < wait.toNanos()));
    throwIfFailed();
    return !lent && !unread.hasReady();
  }

  private synchronized List<Fetched> handOut() {
    List<Fetched> fetched = unread.takeReady();
    unread.putLags(lags);
    if (!lent && failure == null && isWorthwhile(fetched) && unread.isLow()) {
      lent = true;
      thread.execute(this::readWhileWanted);
    }
    return fetched;
  }

  private void readWhileWanted() {
    Throwable thrown = null;
    try {
      for (Duration wait = Duration.ZERO; isWanted(read(wait)); ) {
        wait = FETCH_WAIT;
      }
    } catch (Throwable e) {
      thrown = e;
    }
    synchronized (this) {
      failure = thrown;
      lent = false;
      notifyAll();
    }
  }

  private synchronized boolean isWanted(List<Fetched> last) {
    return !recalled
        && !unread.isFull()
        && (isWorthwhile(last) || unread.unfetched() >= WORTHWHILE_RECORDS);
  }

  private List<Fetched> read(Duration wait) {
    Map<Partition, Boolean> pauses;
    synchronized (this) {
      pauses = new LinkedHashMap<>(newPauses);
      newPauses.clear();
    }
    pauses.forEach(reader::setPaused);
    List<Fetched> fetched = reader.poll(wait);
    // The set of partitions changes only while the reader is at home.
    Map<Partition, Long> unfetched = new HashMap<>();
    unread.partitions().forEach(partition -> unfetched.put(partition, reader.lag(partition)));
    synchronized (this) {
      unread.hold(fetched, unfetched);
      polls++;
      notifyAll();
    }
    return fetched;
  }

  /** A failure of the other thread stays for the next poll, where callers expect it. */
  private synchronized void forget(Collection<Partition> partitions) {
    takeBack();
    for (Partition partition : partitions) {
      unread.remove(partition);
      newPauses.remove(partition);
      lags.remove(partition);
    }
  }

  /** It outlasts an interrupt, since a reader that is lent out cannot even be closed. */
  private synchronized void takeBack() {
    recalled = true;
    boolean interrupted = false;
    while (lent) {
      try {
        wait();
      } catch (InterruptedException e) {
        interrupted = true;
      }
    }
    recalled = false;
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  private void throwIfFailed() {
    Throwable thrown = failure;
    failure = null;
    if (thrown != null) {
      throw thrown instanceof RuntimeException cause ? cause : new IllegalStateException(thrown);
    }
  }

  private void awaitWhile(BooleanSupplier condition) {
    try {
      while (condition.getAsBoolean()) {
        wait();
      }
    } catch (InterruptedException e) {
      throw Failures.of("read from Kafka", new InterruptException(e));
    }
  }

  private static boolean isWorthwhile(List<Fetched> fetched) {
    int records = 0;
    long bytes = 0;
    for (Fetched batch : fetched) {
      records += batch.size();
      bytes += batch.heapBytes();
    }
    return records >= WORTHWHILE_RECORDS || bytes >= WORTHWHILE_BYTES;
  }
}
