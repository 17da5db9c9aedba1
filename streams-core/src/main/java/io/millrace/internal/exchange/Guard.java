package io.millrace.internal.exchange;

import io.millrace.internal.context.WorkerContext;
import io.millrace.internal.operator.Input;
import io.millrace.internal.operator.OperatorFailure;
import io.millrace.internal.operator.OperatorFailure.Work;
import io.millrace.internal.operator.Port;
import io.millrace.internal.wire.Stamp;
import io.millrace.state.internal.Audit;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Stands around each piece of an operator's work in a replay after a failure: leaves out what is to
 * blame, and finds what makes state impossible to log. The task's worker owns it.
 */
final class Guard {
  private final String label;
  private final WorkerContext worker;
  final boolean watches;
  private final @Nullable Audit audit;

  Guard(String name, String label, WorkerContext worker) {
    this.label = label;
    this.worker = worker;
    this.watches = worker.blame().watches(label);
    this.audit = worker.cache().audits.get(name);
  }

  /** The port itself, unless a failure has come before. */
  Port<Object> around(Port<Object> port, Input<?> input, boolean partial) {
    return !watches
        ? port
        : (key, value, stamp) ->
            run(
                Work.onInput(label, key, stamp),
                stamp,
                () -> Stream.ofNullable(Payload.encodePlain(input, partial, value)),
                value != null,
                () -> port.accept(key, value, stamp));
  }

  /** The values are for dead letters, should the work be left out. */
  void run(Work work, Stamp stamp, Supplier<Stream<byte[]>> values, boolean adds, Runnable action) {
    try {
      if (watches && worker.deadLetters().takeIfBlamed(work, stamp, values, adds)) {
        return;
      }
      if (audit != null && isAuditing()) {
        audit.check(action);
      } else {
        action.run();
      }
    } catch (Throwable e) {
      throw OperatorFailure.in(work, stamp, e);
    }
  }

  boolean isAuditing() {
    return audit != null && worker.blame().isAudited(label, worker.nowMillis());
  }
}
