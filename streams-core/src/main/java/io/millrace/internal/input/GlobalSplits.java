package io.millrace.internal.input;

import io.millrace.connect.SourceConnector;
import io.millrace.connect.Split;
import io.millrace.connect.SplitReader;
import io.millrace.connect.internal.SourceSpec;
import io.millrace.internal.connector.ConnectorThreads;
import io.millrace.internal.connector.Lister;
import io.millrace.internal.connector.RawBatch;
import io.millrace.internal.connector.Readers;
import io.millrace.internal.connector.SplitReading;
import io.millrace.internal.log.LogRecord;
import io.millrace.internal.operator.OperatorFailure;
import io.millrace.internal.wire.Watermarks;
import io.millrace.state.CodecUnavailableException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Reads all the splits of a global table's connector. Nothing is stored, so each instance reads
 * them from their start. It is used under its owner's lock.
 */
final class GlobalSplits<R, K, V> {
  private static final long BATCH_BYTES = 256 << 10;

  /** Takes a row, or a delete. */
  interface Rows<K, V> {
    void update(LogRecord origin, @Nullable K key, @Nullable V value, int bytes);
  }

  private record Known(String version, Split.Position position, boolean finished) {}

  private final String label;
  private final SourceSpec.Connected<K, V> source;
  private final SourceConnector<R, ?, V> connector;
  private final Rows<K, V> rows;
  private final ConnectorThreads errands;
  private final Map<String, Known> known = new HashMap<>();
  private Lister lister;
  private Readers<R> readers;
  private long listingTaken;
  private boolean loaded;
  private long wallMillis;

  /** Goes on when the wall clock is set back. */
  private long steadyMillis;

  GlobalSplits(
      String label,
      SourceSpec.Connected<K, V> source,
      SourceConnector<R, ?, V> connector,
      Rows<K, V> rows,
      ConnectorThreads errands) {
    this.label = label;
    this.source = source;
    this.connector = connector;
    this.rows = rows;
    this.errands = errands;
    this.lister = new Lister(label, connector, 1, errands);
    this.readers = new Readers<>(label, connector, errands);
    lister.request();
  }

  boolean isLoaded() {
    return loaded;
  }

  /** Applies one batch. Says whether it got anywhere. */
  boolean step(long nowMillis) {
    steadyMillis += Math.max(0, nowMillis - wallMillis);
    wallMillis = nowMillis;
    readers.settle(steadyMillis);
    lister.step(steadyMillis, loaded, Watermarks.UNKNOWN);
    if (lister.last().number() > listingTaken && !readers.hasFailed()) {
      listingTaken = lister.last().number();
      queue(lister.last().of(0));
    }
    if (!lister.isAwaited()) {
      readers.readAhead(steadyMillis, true, BATCH_BYTES, Watermarks.UNKNOWN);
    }
    RawBatch<R> batch = readers.first();
    boolean worked = batch != null && apply(batch, nowMillis);
    if (readers.dropFailed()) {
      lister.request();
    }
    if (!loaded && !lister.isAwaited() && !readers.isBehind() && !readers.isPending()) {
      loaded = true;
      return true;
    }
    return worked;
  }

  void lookAgain() {
    readers.pollNow();
    if (lister.isWatching()) {
      lister.request();
    }
  }

  /** Closes the readers. A worker that still runs opens others where these stopped. */
  void close() {
    lister.close();
    readers.close();
    lister = new Lister(label, connector, 1, errands);
    readers = new Readers<>(label, connector, errands);
    listingTaken = 0;
    lister.request();
  }

  private void queue(List<Split> listed) {
    Set<String> present = new HashSet<>();
    readers.open().all().forEach(reading -> present.add(reading.split.id()));
    List<SplitReading<R>> unread = new ArrayList<>();
    for (Split split : listed) {
      Known state = known.get(split.id());
      if (state == null || !state.version().equals(split.version())) {
        state = new Known(split.version(), Split.Position.START, false);
      }
      if (present.add(split.id()) && !state.finished()) {
        unread.add(
            new SplitReading<>(source.name(), split, state.position(), Watermarks.UNKNOWN, 0));
      }
    }
    known.keySet().retainAll(present);
    readers.queue(unread);
  }

  private boolean apply(RawBatch<R> batch, long nowMillis) {
    for (; batch.done < batch.size(); batch.done++) {
      LogRecord origin =
          new LogRecord(
              batch.reading.origin, batch.number(batch.done), nowMillis, null, null, List.of());
      try {
        RawBatch.Bad bad = batch.bad(batch.done);
        if (bad != null) {
          throw new OperatorFailure.Refused(bad.why());
        }
        R raw = batch.record(batch.done);
        V value = connector.value(raw);
        rows.update(
            origin,
            SplitDecoder.keyOf(source, connector, raw, value),
            value,
            batch.bytesPerRecord());
      } catch (CodecUnavailableException e) {
        throw e;
      } catch (Exception e) {
        throw GlobalTables.stop(label, origin, e);
      }
    }
    boolean ended = batch.next() == SplitReader.Next.END;
    Split split = batch.reading.split;
    known.put(split.id(), new Known(split.version(), batch.after(batch.size()), ended));
    readers.firstIsDone();
    if (batch.next() == SplitReader.Next.CHANGED && (!loaded || !lister.isWatching())) {
      lister.request();
    }
    return batch.size() > 0 || ended;
  }
}
