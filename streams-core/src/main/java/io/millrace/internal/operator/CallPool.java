package io.millrace.internal.operator;

import static java.util.Objects.requireNonNull;

import io.millrace.internal.wire.Stamp;
import io.millrace.process.Async;
import io.millrace.state.internal.Key;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/**
 * Runs one operator's calls for one worker: a bounded number and weight at once, and one at a time
 * for each key. That worker owns it.
 *
 * <p>Calls take real time whatever clock the engine is given, so their timeouts do too.
 */
final class CallPool {
  /** Enough to step past keys that are busy, and few enough to finish soon before a commit. */
  private static final int WAITING_PER_SLOT = 2;

  /** One record's call, through all its tries. */
  abstract static class Call<R> {
    final Key key;
    final Stamp stamp;
    private final long bytes;

    /** Null before a try. */
    private @Nullable CompletableFuture<? extends R> reply;

    /** When the try times out, or before one, when it may start. */
    private long dueNanos;

    private int failures;
    private @Nullable Call<?> nextOfKey;

    Call(Key key, Stamp stamp, long bytes) {
      this.bytes = bytes;
      this.key = key;
      this.stamp = stamp.detached();
    }

    abstract CompletionStage<? extends R> start();

    abstract void emit(@Nullable R result);
  }

  private final String label;
  private final Async limits;
  private final Calls all;
  private final int capacity;
  private final long maxBytes;
  private final Map<Key, Call<?>> lastOfKey = new HashMap<>();
  private final Deque<Call<?>> ready = new ArrayDeque<>();

  /** A call keeps its slot while it pauses, so that a failing service gets less load. */
  private final Deque<Call<?>> active = new ArrayDeque<>();

  private int size;
  private long bytes;

  CallPool(String label, Async limits, long maxBytes, Calls all) {
    this.maxBytes = maxBytes;
    this.label = label;
    this.limits = limits;
    this.all = all;
    this.capacity = limits.concurrency() * (1 + WAITING_PER_SLOT);
  }

  void add(Call<?> call) {
    Call<?> before = lastOfKey.put(call.key, call);
    if (before == null) {
      ready.add(call);
    } else {
      before.nextOfKey = call;
    }
    count(1, call.bytes);
    // A full pool stops the input, but not a fan-out or a flush, which have to wait here. Results
    // go
    // only to later operators, so none is entered twice.
    while (size > 1 && bytes > 2 * maxBytes) {
      all.pause();
      work();
    }
  }

  private void count(int calls, long more) {
    int wasFull = isFull() ? 1 : 0;
    size += calls;
    bytes += more;
    all.changed(calls, (isFull() ? 1 : 0) - wasFull);
  }

  private boolean isFull() {
    return size >= capacity || bytes >= maxBytes;
  }

  boolean isEmpty() {
    return size == 0;
  }

  void work() {
    long now = System.nanoTime();
    for (int left = active.size(); left > 0; left--) {
      Call<?> call = active.remove();
      if (!look(call, now)) {
        active.add(call);
      }
    }
    while (active.size() < limits.concurrency() && !ready.isEmpty()) {
      Call<?> call = ready.remove();
      active.add(call);
      start(call);
    }
  }

  void cancel() {
    for (Call<?> call : active) {
      if (call.reply != null) {
        call.reply.cancel(true);
      }
    }
  }

  private <R> void start(Call<R> call) {
    CompletableFuture<? extends R> reply;
    try {
      reply = call.start().toCompletableFuture();
    } catch (Throwable e) {
      OperatorFailure.rethrowIfTheJvms(e);
      reply = CompletableFuture.failedFuture(e);
    }
    call.reply = reply;
    call.dueNanos = System.nanoTime() + limits.timeout().toNanos();
    var unused = reply.whenComplete((result, failure) -> all.wake());
  }

  /** Says whether the call has finished. */
  private <R> boolean look(Call<R> call, long now) {
    CompletableFuture<? extends R> reply = call.reply;
    boolean due = now - call.dueNanos >= 0;
    if (reply == null) {
      if (due) {
        start(call);
      }
      return false;
    }
    if (!reply.isDone()) {
      if (due) {
        reply.cancel(true);
        retry(
            call,
            new OperatorFailure.Refused("its call had no answer in " + limits.timeout()),
            now);
      }
      return false;
    }
    R result;
    try {
      result = reply.join();
    } catch (CompletionException | CancellationException e) {
      retry(
          call,
          e instanceof CompletionException && e.getCause() != null
              ? requireNonNull(e.getCause())
              : e,
          now);
      return false;
    }
    finish(call);
    call.emit(result);
    return true;
  }

  private void retry(Call<?> call, Throwable failure, long now) {
    if (call.failures == limits.retries()) {
      throw OperatorFailure.of(label, call.stamp, failure);
    }
    call.reply = null;
    call.dueNanos = now + (limits.backoff().toNanos() << call.failures++);
  }

  private void finish(Call<?> call) {
    if (call.nextOfKey == null) {
      lastOfKey.remove(call.key);
    } else {
      // First, since a key with many records is what a commit waits for longest.
      ready.addFirst(call.nextOfKey);
    }
    count(-1, -call.bytes);
  }
}
