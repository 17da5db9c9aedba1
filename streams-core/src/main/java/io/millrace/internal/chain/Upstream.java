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
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/**
 * Ends the {@linkplain Hold holds} on a worker's input partitions, by watching the applications
 * that write them catch up. No later mark would let their last records go. That worker owns it.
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
  private final Set<String> unknown = new HashSet<>();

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
    return isRun
        ? inlet.position >= inlet.limit && inlet.hold.isUnasked()
        : inlet.hold.needsAnswer() && (!unknown.contains(application) || isSilent(inlet));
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
            reply -> take(application, asked, reply));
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

  private void take(String application, List<Asked> asked, Reply reply) {
    boolean known = reply.answer() != CatchUp.Answer.UNKNOWN;
    if (known) {
      unknown.remove(application);
    } else if (unknown.add(application)) {
      LOG.warn(
          "Cannot tell whether '{}', which writes an input, has caught up: it is gone or on another cluster, or this client may not describe its group and topics. Its output counts as complete after idle.timeout of silence",
          application);
    }
    for (Asked each : asked) {
      PartitionInlet<?, ?> inlet = each.inlet();
      inlet.hold.askedAtLimit = true;
      if (reply.answer() != CatchUp.Answer.BEHIND && (known || isRun || isSilent(inlet))) {
        inlet.hold.releaseAt(each.point(), requireNonNull(reply.ends().get(inlet.partition)));
        inlet.batchEnded(0);
      }
    }
  }
}
