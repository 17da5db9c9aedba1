package io.millrace.internal.input;

import static java.util.Objects.requireNonNull;

import io.millrace.connect.Split;
import io.millrace.connect.internal.SourceSpec;
import io.millrace.internal.connector.Lister;
import io.millrace.internal.connector.SplitReading;
import io.millrace.internal.context.WorkerContext;
import io.millrace.internal.graph.SourceNode;
import io.millrace.internal.log.LogRecord;
import io.millrace.internal.log.Partition;
import io.millrace.internal.operator.OperatorFailure;
import io.millrace.internal.operator.Receiver;
import io.millrace.internal.operator.RecordFailure;
import io.millrace.internal.operator.SplitKeys;
import io.millrace.internal.operator.SplitKeys.Sighting;
import io.millrace.internal.operator.SplitKeys.Summary;
import io.millrace.internal.operator.SplitPositions;
import io.millrace.internal.wire.SplitState;
import io.millrace.internal.wire.Stamp;
import io.millrace.state.internal.Key;
import io.millrace.status.MillraceException;
import io.millrace.status.Printable;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Deletes the rows that a table has from a split which no longer has them, since it has changed or
 * gone. One task's, whose worker owns it.
 *
 * <p>Each key is kept with the version in which its split last had it. Once a new version has been
 * read to its end and has stood for the source's patience, the keys of earlier ones are lost. A
 * lost key may be in another split too. Where that cannot be told, or that split's row would have
 * to come back, the application stops.
 */
final class LostRows<K, V> {
  private static final long NOTHING_KNOWN = Long.MIN_VALUE;

  /** A split that may have lost keys. Its version is null if it has gone. */
  private static final class Doubt {
    final @Nullable String version;
    long dueMillis = Long.MAX_VALUE;

    /** The least number of a listing that began when it was due; 0 before. */
    long confirmedBy;

    Key resumeFrom = Key.EMPTY;

    Doubt(@Nullable String version) {
      this.version = version;
    }
  }

  private final SplitSource source;
  private final SourceNode<K, V> node;
  private final SourceSpec.Connected<K, V> connected;
  private final SplitPositions positions;
  private final SplitKeys keys;
  private final Receiver<K, V> next;
  private final WorkerContext worker;
  private final Map<String, Doubt> doubts = new LinkedHashMap<>();

  /** The version of each of the task's splits in the last listing. */
  private Map<String, String> listed = Map.of();

  private boolean isAlone;

  LostRows(
      SplitSource source,
      SourceNode<K, V> node,
      SplitPositions positions,
      Receiver<K, V> next,
      WorkerContext worker) {
    this.source = source;
    this.node = node;
    this.connected = requireNonNull(node.spec().connected());
    this.positions = positions;
    this.keys = positions.keys;
    this.next = next;
    this.worker = worker;
  }

  /** Stands between a split's records and the table. */
  Receiver<K, V> receiverOf(SplitReading<?> reading) {
    String id = reading.split.id();
    String version = reading.split.version();
    long knownUpTo = begin(id, version).knownUpTo();
    return (key, row, stamp) -> {
      LogRecord origin = requireNonNull(stamp.origin());
      if (key != null && row == null) {
        keys.delete(id, encode(key, stamp));
      } else if (key != null) {
        keys.put(
            id, encode(key, stamp), new Sighting(version, origin.offset(), origin.timestamp()));
      }
      if (origin.offset() > knownUpTo) {
        next.accept(key, row, stamp);
      }
    };
  }

  private Key encode(K key, Stamp stamp) {
    try {
      return Key.of(node.spec().keyCodec().encode(key));
    } catch (RuntimeException e) {
      throw OperatorFailure.of(node.label(), stamp, e);
    }
  }

  private Summary begin(String id, String version) {
    Summary summary = keys.summaries().get(id);
    if (summary == null || !summary.version().equals(version)) {
      summary = new Summary(version, summary != null, NOTHING_KNOWN);
      keys.summarize(id, summary);
    }
    return summary;
  }

  /** Takes a listing, before the splits that are left to read are picked from it. */
  void take(Lister.Listing listing, int task) {
    listed = listing.of(task).stream().collect(Collectors.toMap(Split::id, Split::version));
    isAlone = listed.size() == 1 && listing.byTask().size() == 1;
    listed.forEach(this::readAgainIfKeysAreUnknown);
    Map<String, Doubt> before = new HashMap<>(doubts);
    doubts.clear();
    keys.summaries()
        .forEach(
            (id, summary) -> {
              String version = listed.get(id);
              // A split that is skipped keeps the rows that it has given.
              if ((summary.mixed() || !summary.version().equals(version))
                  && !worker.blame().isSkippedWhole(placeOf(id))) {
                Doubt known = before.get(id);
                boolean stands = known != null && Objects.equals(known.version, version);
                doubts.put(id, stands ? known : new Doubt(version));
              }
            });
  }

  /** An earlier release has kept none. The table does not get the rows a second time. */
  private void readAgainIfKeysAreUnknown(String id, String version) {
    SplitState state = positions.get(id);
    if (state != null
        && !state.position().equals(Split.Position.START)
        && state.version().equals(version)
        && !keys.summaries().containsKey(id)) {
      keys.summarize(id, new Summary(version, false, state.position().number()));
      positions.forget(id);
    }
  }

  /** Whether the table may hold rows that it should not. */
  boolean isInDoubt() {
    return !doubts.isEmpty();
  }

  /** Whether only a listing keeps it from going on. */
  boolean awaits(Lister.Listing listing) {
    return doubts.values().stream().anyMatch(doubt -> doubt.confirmedBy > listing.number());
  }

  /** Deletes what is due, until the worker must yield. Says whether it got anywhere. */
  boolean step(Lister.Listing listing, long watermark) {
    boolean worked = false;
    for (String id : List.copyOf(doubts.keySet())) {
      Doubt doubt = requireNonNull(doubts.get(id));
      if (doubt.confirmedBy == 0 && isDue(id, doubt)) {
        doubt.confirmedBy = source.lister.isWatching() ? source.lister.request() : listing.number();
        worked = true;
      }
      if (doubt.confirmedBy != 0 && doubt.confirmedBy <= listing.number()) {
        if (!sweep(id, doubt, watermark)) {
          return true;
        }
        doubts.remove(id);
        worked = true;
      }
    }
    return worked;
  }

  private boolean isDue(String id, Doubt doubt) {
    SplitState state = positions.get(id);
    boolean isRead = state != null && state.finished() && state.version().equals(doubt.version);
    if (doubt.dueMillis == Long.MAX_VALUE && (doubt.version == null || isRead)) {
      // One that has lost nothing holds nothing up.
      boolean isWhole =
          keys.visit(id, Key.EMPTY, entry -> entry.sighting().version().equals(doubt.version));
      doubt.dueMillis =
          worker.steadyMillis() + (isWhole ? 0 : connected.connector().patience().toMillis());
    }
    return worker.steadyMillis() >= doubt.dueMillis;
  }

  /** Says whether it has finished. */
  private boolean sweep(String id, Doubt doubt, long watermark) {
    boolean finished =
        keys.visit(
            id,
            doubt.resumeFrom,
            entry -> {
              if (!entry.sighting().version().equals(doubt.version)) {
                lose(id, entry.key(), entry.sighting(), watermark);
              }
              doubt.resumeFrom = entry.key().next();
              return !worker.shouldYield();
            });
    if (finished && doubt.version == null) {
      keys.forget(id);
    } else if (finished) {
      keys.summarize(id, new Summary(requireNonNull(doubt.version), false, NOTHING_KNOWN));
    }
    return finished;
  }

  private void lose(String id, Key key, Sighting lost, long watermark) {
    if (!node.isGlobal() && !(isAlone && listed.containsKey(id))) {
      throw refusal(
          id,
          "a table can delete them only while that is its one split, since others may have the same"
              + " keys. Put them back, or give the source and the table new names to read all"
              + " afresh. A globalTable deletes such rows, and a stream with toTable keeps them");
    }
    if (!listed.containsKey(id)) {
      // If it comes back, it must be read again.
      positions.forget(id);
    }
    if (!isReplaced(id, key, lost)) {
      long now = worker.nowMillis();
      Partition split = Partition.ofSplit(connected.name(), id);
      LogRecord origin = new LogRecord(split, lost.number(), now, null, null, List.of());
      if (!worker.deadLetters().takeIfBlamed(node.label(), origin, key.bytes(), null)) {
        next.accept(
            node.spec().keyCodec().decode(key.bytes()), null, new Stamp(now, watermark, origin));
      }
    }
    keys.delete(id, key);
  }

  /** Whether the table has the key's row from another split, which was read later. */
  private boolean isReplaced(String id, Key key, Sighting lost) {
    String hidden = null;
    for (Map.Entry<String, String> other : listed.entrySet()) {
      Sighting there = keys.get(other.getKey(), key);
      if (there != null && there.version().equals(other.getValue())) {
        if (node.spec().timeOf() == null && there.millis() > lost.millis()) {
          return true;
        }
        hidden = other.getKey();
      }
    }
    if (hidden != null) {
      throw refusal(
          id,
          "%s has a row for one of their keys, which it may have hidden. Start the application again, which reads the table afresh"
              .formatted(Printable.of(hidden)));
    }
    return false;
  }

  private MillraceException refusal(String id, String why) {
    return new RecordFailure(
        "%s failed: %s %s, and %s."
            .formatted(
                node.label(),
                Printable.of(id),
                listed.containsKey(id) ? "has lost rows" : "has gone with its rows",
                why),
        placeOf(id).skip(0, Long.MAX_VALUE),
        false,
        null);
  }

  private Partition placeOf(String id) {
    return Partition.ofSplit(connected.name(), id);
  }
}
