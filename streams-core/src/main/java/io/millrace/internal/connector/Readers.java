package io.millrace.internal.connector;

import static java.util.Objects.requireNonNull;

import io.millrace.connect.SourceConnector;
import io.millrace.connect.SplitReader;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Reads one task's splits of one source, a batch ahead of the worker, which owns it. A split is
 * opened only when all that are open have caught up, so a folder's files are read one by one.
 */
public final class Readers<R> {
  /** One is processed while the next is read. */
  private static final int MAX_READY = 2;

  private final SourceConnector<R, ?, ?> connector;
  private final ConnectorThreads threads;
  private final ConnectorJob job;

  /**
   * Whether the splits are few and endless, so that one with a backlog must not keep out others.
   */
  private final boolean opensAll;

  private final Map<String, SplitReading<R>> waiting = new LinkedHashMap<>();

  /** One stays until its last batch has been processed. */
  private final OpenSplits<R> open = new OpenSplits<>();

  private final Deque<RawBatch<R>> ready = new ArrayDeque<>();
  private final List<SplitReading<R>> failed = new ArrayList<>();

  public Readers(String label, SourceConnector<R, ?, ?> connector, ConnectorThreads threads) {
    this.connector = connector;
    this.threads = threads;
    this.job = new ConnectorJob(label, threads);
    this.opensAll = !connector.isBounded() && connector.listingInterval().isEmpty();
  }

  public OpenSplits<R> open() {
    return open;
  }

  /** Replaces the splits that wait to be opened. */
  public void queue(List<SplitReading<R>> readings) {
    waiting.clear();
    readings.forEach(reading -> waiting.put(reading.split.id(), reading));
  }

  public @Nullable SplitReading<R> firstWaiting() {
    return waiting.isEmpty() ? null : waiting.values().iterator().next();
  }

  public int unfinished() {
    return waiting.size() + open.all().size() + failed.size();
  }

  /** Whether there are records to be had without waiting for new ones. */
  public boolean isBehind() {
    return hasBacklog() || !ready.isEmpty() || open.isBehind();
  }

  /** The same, but not for a mere look at a split that had caught up. */
  public boolean hasBacklog() {
    return !waiting.isEmpty()
        || !failed.isEmpty()
        || ready.stream().anyMatch(batch -> batch.size() > 0)
        || open.any(SplitReader.Next.MORE);
  }

  /** Whether a split is holding records back. */
  public boolean isPending() {
    return open.any(SplitReader.Next.PENDING);
  }

  public Optional<String> trouble() {
    return job.trouble();
  }

  /**
   * Gives up the splits whose reads have failed, once all that they gave has been processed. Says
   * whether there were any. They must be queued again, unless they have gone.
   */
  public boolean dropFailed() {
    if (failed.isEmpty() || !ready.isEmpty()) {
      return false;
    }
    failed.clear();
    return true;
  }

  public boolean hasFailed() {
    return !failed.isEmpty();
  }

  /** Has each open split read until it has caught up again. */
  public void catchUp() {
    open.trigger();
  }

  /** Makes each open split's next poll due. */
  public void pollNow() {
    open.pollNow();
  }

  /** Takes a finished read. */
  public void settle(long nowMillis) {
    job.settle(nowMillis);
  }

  /**
   * Begins the next read, if there is room for it.
   *
   * @param polls whether splits that have caught up are asked again
   */
  public void readAhead(long nowMillis, boolean polls, long batchBytes, long timeToFollow) {
    if (ready.size() >= MAX_READY || awaitsPage() || hasFailed() || !job.mayStart(nowMillis)) {
      return;
    }
    SplitReading<R> reading = takeTurn(nowMillis, polls);
    if (reading != null) {

      RawBatch<R> batch = new RawBatch<>(reading, batchBytes, timeToFollow);
      job.start(
          () -> fill(batch),
          filled -> {
            open.hasRead(reading, filled.next);
            reading.readTo = filled.after(filled.size());
            ready.add(filled);
          },
          () -> {
            open.remove(reading);
            failed.add(reading);
          });
    }
  }

  /** The batch to process, if one has been read. */
  public @Nullable RawBatch<R> first() {
    return ready.peekFirst();
  }

  public void firstIsDone() {
    RawBatch<R> batch = ready.removeFirst();
    if (batch.isLast()) {
      open.remove(batch.reading);
    }
  }

  public void close() {
    List<SplitReading<R>> closing = List.copyOf(open.all());
    job.abandon(() -> closing.forEach(Readers::closeReader));
  }

  /** A page is looked up once the batch that asks for it has been processed. */
  private boolean awaitsPage() {
    return !ready.isEmpty() && ready.getLast().wantedPage.isPresent();
  }

  private @Nullable SplitReading<R> takeTurn(long nowMillis, boolean polls) {
    SplitReading<R> chosen = firstWaiting();
    if (chosen != null && (opensAll || !open.any(SplitReader.Next.MORE))) {
      waiting.remove(chosen.split.id());
      open.add(chosen, nowMillis);
      return chosen;
    }
    return open.takeTurn(nowMillis, polls);
  }

  /** Runs off the worker. */
  private RawBatch<R> fill(RawBatch<R> batch) throws IOException {
    SplitReading<R> reading = batch.reading;
    boolean goesOn = false;
    try {
      if (reading.reader == null) {
        reading.reader = connector.open(reading.split, batch.after(0), threads.clock);
        if (reading.memo != null) {
          reading.reader.recall(reading.memo);
        }
      }
      if (reading.hasAskedForPage) {
        reading.reader.recallPage(reading.page);
      }
      batch.next = requireNonNull(reading.reader.read(batch));
      reading.hasAskedForPage = batch.wantedPage.isPresent();
      if (reading.hasAskedForPage && !batch.isLast()) {
        batch.next = SplitReader.Next.MORE;
      }
      goesOn = !batch.isLast();
      return batch;
    } catch (Throwable e) {
      // An endless split is the whole source.
      if (!opensAll) {
        job.blame(new ConnectorJob.Culprit("", reading.origin.skip(0, Long.MAX_VALUE)));
      }
      throw e;
    } finally {
      if (!goesOn) {
        closeReader(reading);
      }
    }
  }

  private static void closeReader(SplitReading<?> reading) {
    ConnectorJob.closeQuietly(reading.reader);
    reading.reader = null;
  }
}
