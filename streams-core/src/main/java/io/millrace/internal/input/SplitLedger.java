package io.millrace.internal.input;

import static java.util.Objects.requireNonNull;

import io.millrace.connect.ConnectorException;
import io.millrace.connect.SourceConnector;
import io.millrace.connect.Split;
import io.millrace.internal.connector.SplitReading;
import io.millrace.internal.context.WorkerContext;
import io.millrace.internal.graph.SourceNode;
import io.millrace.internal.log.LogRecord;
import io.millrace.internal.log.Partition;
import io.millrace.internal.operator.SplitPositions;
import io.millrace.internal.wire.SplitState;
import io.millrace.status.BadRecord;
import io.millrace.status.MillraceException;
import io.millrace.status.Printable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Holds a listing against what a task remembers of its splits: which are to be read, which have
 * changed or gone, and which can be forgotten. A worker owns it.
 */
record SplitLedger(SourceNode<?, ?> node, SplitPositions positions, WorkerContext worker) {
  /** A folder that looks empty for a while, as one that is not mounted does, is not read again. */
  private static final long REMEMBER_MILLIS = Duration.ofDays(1).toMillis();

  /** In place of a mark that belongs to content which has been replaced. */
  private static final long GIVEN_UP = Long.MIN_VALUE;

  /** Returns the listed splits that are left to read, but for those that are open. */
  <R> List<SplitReading<R>> reconcile(
      List<Split> listed, Map<String, Split> byIdentity, Set<String> open) {
    Map<String, String> identities = positions.identities();
    refuseRenames(byIdentity);
    Set<String> present = new HashSet<>(open);
    List<SplitReading<R>> unread = new ArrayList<>();
    for (Split split : listed) {
      if (present.add(split.id())) {
        // A table may read a renamed split again, since rows replace their like.
        if (!node.isTable() && byIdentity.containsKey(split.identity())) {
          positions.identify(split.id(), split.identity());
        } else {
          positions.forgetIdentity(split.id());
        }
        SplitState state = stateNowOf(split);
        boolean isLeft = state == null || !state.finished();
        if (isLeft && worker.blame().isSkippedWhole(Partition.ofSplit(name(), split.id()))) {
          skip(split, state);
        } else if (isLeft) {
          SplitReading<R> reading =
              new SplitReading<>(
                  name(),
                  split,
                  state == null ? Split.Position.START : state.position(),
                  state == null ? positions.watermark.get() : state.watermark(),
                  worker.steadyMillis());
          reading.memo = state == null ? null : positions.memo(split.id());
          unread.add(reading);
        }
      }
    }
    positions.ids().stream().filter(id -> !present.contains(id)).forEach(this::missing);
    identities.keySet().stream()
        .filter(id -> !present.contains(id) && positions.get(id) == null)
        .forEach(positions::forgetIdentity);
    return unread;
  }

  private void skip(Split split, @Nullable SplitState state) {
    SplitState ended =
        new SplitState(
            split.version(),
            state == null ? Split.Position.START : state.position(),
            state == null ? positions.watermark.get() : state.watermark(),
            true,
            SplitState.LISTED);
    positions.put(split.id(), ended);
    worker.deadLetters().addSkipped(node.label(), placeOf(split.id(), ended), null, null);
  }

  void refuseRenames(Map<String, Split> byIdentity) {
    positions.identities().forEach((id, identity) -> refuseRename(id, byIdentity.get(identity)));
  }

  /** The heir has the identity that the split had. Its own task cannot know that it was read. */
  private void refuseRename(String id, @Nullable Split heir) {
    SplitState state = positions.get(id);
    if (heir == null
        || heir.id().equals(id)
        || state == null
        || state.position().equals(Split.Position.START)
        || state.position().mark() == GIVEN_UP) {
      return;
    }
    // An identity may be given out again once its split has gone, so the content must agree too.
    if (heir.version().equals(state.version())
        || (!state.isMissing() && ask(source -> source.hasOnlyGrown(heir, state.version())))) {
      throw new MillraceException(
          ("%s failed: %s has been renamed to %s, so its records would be read twice. Before"
                  + " starting again, rename it back or move it out of the source's sight.")
              .formatted(node.label(), Printable.of(id), Printable.of(heir.id())));
    }
  }

  /** Null if it is to be read from its start. */
  private @Nullable SplitState stateNowOf(Split split) {
    SplitState state = positions.get(split.id());
    if (state == null) {
      return null;
    }
    if (state.version().equals(split.version())) {
      state = state.missingSince(SplitState.LISTED);
    } else if (!node.isTable() && hasOnlyGrown(split, state)) {
      state =
          new SplitState(
              split.version(), state.position(), state.watermark(), false, SplitState.LISTED);
    } else if (node.isTable()
        || state.isMissing()
        || state.position().equals(Split.Position.START)) {
      // Rows replace their like, and what comes after a split has gone is another of its name.
      positions.forget(split.id());
      return null;
    } else {
      report(
          split.id(),
          state,
          "it has changed since it was begun, and is read no further. Put new records in a new split, such as a file of another name");
      state =
          new SplitState(
              split.version(),
              new Split.Position(state.position().number(), GIVEN_UP),
              state.watermark(),
              true,
              SplitState.LISTED);
    }
    positions.put(split.id(), state);
    return state;
  }

  private boolean hasOnlyGrown(Split split, SplitState state) {
    return state.position().mark() != GIVEN_UP
        && ask(source -> source.hasOnlyGrown(split, state.version()));
  }

  private boolean ask(Predicate<SourceConnector<?, ?, ?>> question) {
    try {
      return question.test(requireNonNull(node.spec().connected()).connector());
    } catch (ConnectorException e) {
      throw SplitDecoder.failure(node.label(), e);
    }
  }

  private void missing(String id) {
    SplitState state = requireNonNull(positions.get(id));
    if (!state.isMissing()) {
      if (!state.finished()) {
        report(
            id,
            state,
            "it has gone before it was read to its end. If it is put back within a day, the rest is read");
      }
      positions.put(id, state.missingSince(worker.nowMillis()));
    } else if (worker.nowMillis() - state.missingSinceMillis() >= REMEMBER_MILLIS) {
      positions.forget(id);
    }
  }

  private void report(String id, SplitState state, String detail) {
    worker.deadLetters().add(BadRecord.UNREAD, node.label(), detail, placeOf(id, state));
  }

  private LogRecord placeOf(String id, SplitState state) {
    return new LogRecord(
        Partition.ofSplit(name(), id),
        state.position().number(),
        worker.nowMillis(),
        null,
        null,
        List.of());
  }

  private String name() {
    return requireNonNull(node.spec().connected()).name();
  }
}
