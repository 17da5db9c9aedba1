package io.millrace.internal.input;

import static java.util.Objects.requireNonNull;

import io.millrace.internal.context.Activity;
import io.millrace.internal.context.WorkerContext;
import io.millrace.internal.log.Fetched;
import io.millrace.internal.log.LogException;
import io.millrace.internal.log.LogReader;
import io.millrace.internal.log.Partition;
import io.millrace.internal.log.RecordCursor;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Polls the log and hands each record to its partition's feed. A worker owns it. */
public final class Intake implements AutoCloseable {
  private final LogReader reader;
  private final WorkerContext worker;
  private final Map<Partition, Feed> feeds = new LinkedHashMap<>();
  private final Deque<RecordCursor> fetched = new ArrayDeque<>();

  public Intake(LogReader reader, WorkerContext worker) {
    this.reader = reader;
    this.worker = worker;
  }

  /**
   * Processes records until they run out or the worker must yield, polling first if none is
   * waiting.
   *
   * @return whether any position moved
   */
  public boolean run(Duration wait) {
    for (Feed feed : feeds.values()) {
      if (feed.pausedInReader != (feed.pause() != null)) {
        feed.pausedInReader = !feed.pausedInReader;
        reader.setPaused(feed.partition, feed.pausedInReader);
      }
    }
    if (fetched.isEmpty()) {
      for (Fetched batch : poll(wait)) {
        feedOf(batch).waiting = true;
        feedOf(batch).fetchedUpTo = batch.nextOffset();
        fetched.add(batch.cursor());
      }
      feeds.values().forEach(feed -> feed.unfetched = reader.lag(feed.partition));
      worker.startTiming();
    }
    boolean moved = !fetched.isEmpty();
    while (!fetched.isEmpty() && processFirst()) {
      fetched.removeFirst();
    }
    worker.activity().enter(Activity.NO_STAGE);
    return moved;
  }

  /** Whether a running task has input to process right now. */
  public boolean hasBacklog() {
    return hasUnread(Feed.Committing.class);
  }

  /** The same, but changelogs and progress records count too. */
  public boolean isCatchingUp() {
    return hasUnread(Feed.class);
  }

  private boolean hasUnread(Class<? extends Feed> kind) {
    for (Feed feed : feeds.values()) {
      if (kind.isInstance(feed) && (feed.waiting || (feed.pause() == null && feed.unfetched > 0))) {
        return true;
      }
    }
    return false;
  }

  public void start(Collection<? extends Feed> added) {
    if (!added.isEmpty()) {
      Map<Partition, Long> positions = new LinkedHashMap<>();
      for (Feed feed : added) {
        assert !feeds.containsKey(feed.partition) : feed.partition + " is read twice";
        feed.pausedInReader = false;
        feed.waiting = false;
        feed.fetchedUpTo = feed.position;
        feeds.put(feed.partition, feed);
        positions.put(feed.partition, feed.position);
      }
      reader.start(positions);
    }
  }

  public void stop(Collection<? extends Feed> removed) {
    if (!removed.isEmpty()) {
      List<Partition> partitions = removed.stream().map(feed -> feed.partition).toList();
      fetched.removeIf(batch -> partitions.contains(batch.partition()));
      partitions.forEach(feeds::remove);
      reader.stop(partitions);
    }
  }

  /**
   * A worker that the group has dropped unawares finds its exchanges purged by the new owner. Only
   * the committed offsets can tell that from a real loss, and a task checks them as it starts.
   */
  private List<Fetched> poll(Duration wait) {
    try {
      return reader.poll(wait);
    } catch (LogException e) {
      throw e.isOffsetGone()
          ? LogException.retriable(
              "A partition no longer holds the offset that was to be read next", e)
          : e;
    }
  }

  /** Says whether the first batch was finished. */
  private boolean processFirst() {
    RecordCursor record = fetched.getFirst();
    Fetched batch = record.batch();
    Feed feed = feedOf(batch);
    worker.activity().enter(feed.stage());
    while (record.nextBefore(feed.limit)) {
      feed.process(record);
      feed.position = record.offset() + 1;
      if (worker.shouldYield()) {
        return false;
      }
    }
    feed.position = Math.max(feed.position, Math.min(feed.limit, batch.nextOffset()));
    feed.waiting = false;
    feed.batchEnded(batch.size());
    return true;
  }

  private Feed feedOf(Fetched batch) {
    return requireNonNull(feeds.get(batch.partition()));
  }

  @Override
  public void close() {
    reader.close();
  }
}
