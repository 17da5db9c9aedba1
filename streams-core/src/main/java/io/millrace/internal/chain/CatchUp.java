package io.millrace.internal.chain;

import io.millrace.internal.log.Committed;
import io.millrace.internal.log.Log;
import io.millrace.internal.log.LogException;
import io.millrace.internal.log.Partition;
import io.millrace.internal.wire.Topics;
import java.util.ArrayDeque;
import java.util.BitSet;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Watches an application until it has written all the output of the input that existed at the first
 * look. One job at a time owns it.
 *
 * <p>It reads only committed offsets and the ends of topics, so the application has nothing to do
 * for it, and may have stopped. A <em>stage</em> notes the ends of all that leads to a sink, and
 * waits until every task has committed as far. That puts the records into the next exchange, whose
 * end the next stage notes. Applications that it waits for itself come first.
 */
final class CatchUp {
  enum Answer {
    CAUGHT_UP,
    BEHIND,
    /** It is gone, or is on another cluster. */
    UNKNOWN,
    /** The cluster refuses to tell this client. */
    DENIED,
    /** It reads a topic that this client may not describe, or that has just been deleted. */
    PARTLY_HIDDEN;

    /** Whether there is nothing to wait for. */
    boolean isFinal() {
      return this == CAUGHT_UP || this == UNKNOWN;
    }
  }

  private final Log log;
  private final Deque<String> left = new ArrayDeque<>();
  private final Set<String> met = new HashSet<>();

  private Answer answer = Answer.BEHIND;
  private @Nullable LogException denial;

  // These are of the first application that is left.
  private int stage;
  private long trigger;
  private @Nullable Map<Partition, Long> ends;
  private List<Long> watermarks = List.of();
  private final BitSet behind = new BitSet();

  /** For each task that has read far enough, the time up to which its calls have yet to end. */
  private final Map<Integer, Long> callsUntil = new HashMap<>();

  CatchUp(Log log, String application) {
    this.log = log;
    left.add(application);
    met.add(application);
  }

  /** Looks once. Call it again for as long as the application is behind. */
  Answer look() {
    while (!left.isEmpty()) {
      String application = left.getFirst();
      answer = lookAt(application);
      if (application.equals(left.getFirst())) {
        if (!answer.isFinal()) {
          return answer;
        }
        left.removeFirst();
        stage = 0;
        ends = null;
      }
    }
    return answer;
  }

  /** For a reader that has had no answer but {@code DENIED} or {@code PARTLY_HIDDEN}. */
  LogException refusal(String topic) {
    return LogException.fatal(
        ("The topic '%1$s' has output that comes of the application '%2$s', and time can move on only"
                + " once that has caught up, which this client may not see. Allow it to Describe the"
                + " group '%2$s', the topics whose names start with '%2$s-', and that application's"
                + " input topics. If one of those has been deleted, restart '%2$s' or delete its group.")
            .formatted(topic, left.getFirst()),
        denial);
  }

  private Answer lookAt(String application) {
    try {
      Map<Partition, Committed> offsets = log.lastCommitted(application);
      Standing standing = Standing.of(application, offsets);
      if (standing == null) {
        return isResized(application, offsets) ? Answer.BEHIND : Answer.UNKNOWN;
      }
      if (standing.isPartlyHidden()) {
        return Answer.PARTLY_HIDDEN;
      }
      return standing.hasStarted() && !awaitsOthers(standing) && passStages(standing)
          ? Answer.CAUGHT_UP
          : Answer.BEHIND;
    } catch (LogException e) {
      denial = e.isRetriable() ? null : e;
      return e.isRetriable() ? Answer.BEHIND : Answer.DENIED;
    }
  }

  /** A resize deletes the anchors with the old topics, and the next start makes new ones. */
  private boolean isResized(String application, Map<Partition, Committed> offsets) {
    Topics topics = new Topics(application);
    // Kafka leaves out the offsets of topics that may not be described, but refuses this.
    return log.describe(List.of(topics.meta(), topics.progress())).containsKey(topics.meta())
        && !offsets.isEmpty()
        && offsets.keySet().stream().noneMatch(each -> topics.isInternal(each.topic()));
  }

  private boolean awaitsOthers(Standing standing) {
    int before = left.size();
    if (stage == 0 && ends == null) {
      standing.awaited().stream().filter(met::add).forEach(left::addFirst);
    }
    return left.size() > before;
  }

  private boolean passStages(Standing standing) {
    for (; stage < standing.stages(); stage++) {
      if (ends == null) {
        ends = log.endOffsets(standing.feeds());
        trigger = stage == 0 ? standing.latestTrigger() : trigger;
        watermarks = List.of();
        behind.set(0, standing.width());
        callsUntil.clear();
      }
      // A task that gains a partition takes its watermark back.
      watermarks = standing.sent(watermarks);
      BitSet still = new BitSet();
      standing.behind(ends, trigger, watermarks).forEach(still::set);
      behind.stream()
          .filter(task -> !still.get(task))
          .forEach(task -> callsUntil.put(task, standing.sealedMillis(task)));
      behind.and(still);
      // Under a steady load some call is always unfinished, so only those that were there count.
      callsUntil
          .entrySet()
          .removeIf(task -> standing.callsSinceMillis(task.getKey()) > task.getValue());
      if (!behind.isEmpty() || !callsUntil.isEmpty()) {
        return false;
      }
      ends = null;
    }
    return true;
  }
}
