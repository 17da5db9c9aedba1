package io.millrace.internal.chain;

import static java.util.Objects.requireNonNull;

import io.millrace.internal.context.WorkerContext;
import io.millrace.internal.input.Hold;
import io.millrace.internal.input.PartitionInlet;
import io.millrace.internal.log.Log;
import io.millrace.internal.log.LogException;
import io.millrace.internal.log.Partition;
import io.millrace.internal.task.RunningTask;
import io.millrace.internal.task.Tasks;
import io.millrace.internal.wire.Watermarks;
import io.millrace.status.SafeLog;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * Ends the {@linkplain Hold holds} on a worker's input partitions, by watching the applications
 * that write them catch up. No later mark would let their last records go. That worker owns it.
 *
 * <p>An application that may not be watched ends no hold. That stops a reader which uses time. Any
 * other keeps the hold in its offsets' notes, where its own readers find it.
 */
public final class Upstream {
  private static final SafeLog LOG = SafeLog.of(Upstream.class);

  /** An older watermark may be of a bulk load. */
  private static final long RECENT_MILLIS = Duration.ofMinutes(1).toMillis();

  private record Asked(PartitionInlet<?, ?> inlet, Hold.Point point) {}

  /** The ends of the partitions are from after the answer. */
  private record Reply(CatchUp.Answer answer, Map<Partition, Long> ends) {}

  private final Tasks tasks;
  private final Log log;
  private final WorkerContext worker;
  private final boolean isRun;
  private final Map<String, Inquiry> inquiries = new TreeMap<>();
  private final Map<String, CatchUp.Answer> lastAnswers = new HashMap<>();

  public Upstream(Tasks tasks, Log log) {
    this.tasks = tasks;
    this.log = log;
    this.worker = tasks.worker;
    this.isRun = worker.deployment().isRun();
  }

  /** Says whether a watermark may have moved. */
  public boolean step() {
    Map<String, List<Asked>> toAsk = new LinkedHashMap<>();
    for (RunningTask task : tasks.running()) {
      for (PartitionInlet<?, ?> inlet : task.partitions()) {
        String application = inlet.hold.application();
        if (application != null) {
          // Records are on their way to it, so it must not follow the clock.
          inlet.wake();
          if (isDue(inlet, application) && !inquiryInto(application).isOpen()) {
            toAsk
                .computeIfAbsent(application, unused -> new ArrayList<>())
                .add(new Asked(inlet, inlet.hold.point()));
          }
        }
      }
    }
    toAsk.forEach(this::ask);
    boolean answered = false;
    for (Inquiry inquiry : inquiries.values()) {
      answered |= inquiry.step();
    }
    return answered;
  }

  /** For a test, whose clock stands still. */
  public void lookAgain() {
    inquiries.values().forEach(Inquiry::lookAgain);
  }

  /** A run asks once, when it has read its input, and does not wait for a better answer. */
  private boolean isDue(PartitionInlet<?, ?> inlet, String application) {
    if (isRun) {
      return inlet.position >= inlet.limit && inlet.hold.isUnasked();
    }
    return inlet.hold.needsAnswer()
        && switch (lastAnswers.getOrDefault(application, CatchUp.Answer.BEHIND)) {
          case CAUGHT_UP, BEHIND -> true;
          case UNKNOWN -> isSilent(inlet);
          case PARTLY_HIDDEN -> inlet.source().usesTime() && isSilent(inlet);
          case DENIED -> inlet.source().usesTime();
        };
  }

  private boolean isSilent(PartitionInlet<?, ?> inlet) {
    return worker.steadyMillis() - inlet.hold.markedMillis()
        >= worker.deployment().config().idleTimeout().toMillis();
  }

  private Inquiry inquiryInto(String application) {
    return inquiries.computeIfAbsent(application, unused -> new Inquiry(worker));
  }

  private void ask(String application, List<Asked> asked) {
    CatchUp catchUp = new CatchUp(log, application);
    List<Partition> partitions = asked.stream().map(each -> each.inlet().partition).toList();
    inquiryInto(application)
        .ask(
            isRun ? 0 : asked.stream().anyMatch(this::isOld) ? Inquiry.PATIENT : 1,
            () -> look(catchUp, partitions),
            reply -> take(application, catchUp, asked, reply));
  }

  private boolean isOld(Asked asked) {
    long watermark = asked.point().watermark();
    return Watermarks.isTime(watermark)
        && watermark + asked.inlet().delayMillis() < worker.nowMillis() - RECENT_MILLIS;
  }

  /** Runs off the worker's thread. */
  private Optional<Reply> look(CatchUp catchUp, List<Partition> partitions) {
    CatchUp.Answer answer = catchUp.look();
    if (answer == CatchUp.Answer.BEHIND) {
      return isRun ? Optional.of(new Reply(answer, Map.of())) : Optional.empty();
    }
    try {
      return Optional.of(new Reply(answer, log.endOffsets(partitions)));
    } catch (LogException e) {
      // The worker meets a lasting failure of its input by itself.
      return Optional.empty();
    }
  }

  private void take(String application, CatchUp catchUp, List<Asked> asked, Reply reply) {
    CatchUp.Answer answer = reply.answer();
    if (lastAnswers.put(application, answer) != answer && answer == CatchUp.Answer.UNKNOWN) {
      LOG.warn(
          "Cannot tell whether '{}', which writes an input, has caught up: it is gone or on another cluster. Its output counts as complete after idle.timeout of silence",
          application);
    }
    for (Asked each : asked) {
      PartitionInlet<?, ?> inlet = each.inlet();
      inlet.hold.askedAtLimit = true;
      boolean cannotWait = isRun || isSilent(inlet);
      if (answer == CatchUp.Answer.CAUGHT_UP || (answer == CatchUp.Answer.UNKNOWN && cannotWait)) {
        inlet.hold.releaseAt(each.point(), requireNonNull(reply.ends().get(inlet.partition)));
        inlet.batchEnded(0);
      } else if (inlet.source().usesTime()
          && (answer == CatchUp.Answer.DENIED
              || (answer == CatchUp.Answer.PARTLY_HIDDEN && cannotWait))) {
        throw catchUp.refusal(inlet.partition.topic());
      }
    }
  }
}
