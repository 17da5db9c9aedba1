package io.millrace.internal.operator;

import static java.util.Objects.requireNonNull;

import io.millrace.process.Async;
import io.millrace.state.internal.Key;
import io.millrace.status.BadRecordException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeoutException;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Runs one operator's calls for one worker: a bounded number and weight at once, and one at a time
 * for each key. That worker owns it.
 *
 * <p>Records that wait behind their key's call count by their weight alone. A call that hangs would
 * otherwise fill the pool with them, and stop all other keys.
 *
 * <p>Calls take real time whatever clock the engine is given, so their timeouts do too.
 */
final class CallPool {
  /** Enough that a slot never waits for a record to be read. */
  private static final int WAITING_PER_SLOT = 2;

  /** One record's call, through all its tries. */
  abstract static class Call<R> {
    final Key key;
    final long bytes;

    /** Null before a try. */
    private @Nullable CompletableFuture<? extends R> reply;

    /** When the try times out, or before one, when it may start. */
    private long dueNanos;

    private int failures;
    private @Nullable Call<?> nextOfKey;

    Call(Key key, long bytes) {
      this.bytes = bytes;
      this.key = key;
    }

    abstract CompletionStage<? extends R> start();

    abstract void emit(@Nullable R result);

    /** Takes the failure of the last try. */
    abstract void fail(Throwable failure);
  }

  /** The failure of a try that has timed out. Its message holds nothing of the record. */
  static final class NoAnswer extends TimeoutException {
    private static final long serialVersionUID = 1;

    NoAnswer(Duration timeout) {
      super(
          "its call had no answer in "
              + timeout
              + ", which mapAsync tells its fallback, but cannot tell the call's own stages");
    }
  }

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
  private boolean full;

  CallPool(Async limits, long maxBytes, Calls all) {
    this.maxBytes = maxBytes;
    this.limits = limits;
    this.all = all;
    this.capacity = limits.concurrency() * (1 + WAITING_PER_SLOT);
  }

  /** The key's latest unfinished call. */
  @Nullable Call<?> lastOf(Key key) {
    return lastOfKey.get(key);
  }

  void add(Call<?> call) {
    Call<?> before = lastOfKey.put(call.key, call);
    if (before == null) {
      ready.add(call);
    } else {
      before.nextOfKey = call;
    }
    count(1, call.bytes);
  }

  /**
   * A full pool stops the input, but not a fan-out or a flush, which have to wait here. Results go
   * only to later operators, so none is entered twice.
   *
   * @param few whether all calls must be able to end soon
   */
  void awaitRoom(boolean few) {
    while (size > 1 && (bytes > 2 * maxBytes || (few && size > capacity))) {
      all.pause();
      work();
    }
  }

  /** How many keys may have calls before it is full. */
  int capacity() {
    return capacity;
  }

  /** For how long the oldest try has had no answer. */
  Duration longestWait() {
    long now = System.nanoTime();
    return Duration.ofNanos(
        active.stream()
            .filter(call -> call.reply != null && !call.reply.isDone())
            .mapToLong(call -> now - call.dueNanos + limits.timeout().toNanos())
            .max()
            .orElse(0));
  }

  private void count(int calls, long more) {
    boolean wasFull = full;
    size += calls;
    bytes += more;
    full = lastOfKey.size() >= capacity || bytes >= maxBytes;
    all.changed(calls, Boolean.compare(full, wasFull));
  }

  /** Says whether a call has ended. */
  boolean work() {
    int before = size;
    long now = System.nanoTime();
    for (int left = active.size(); left > 0; left--) {
      Call<?> call = active.element();
      boolean ended = look(call, now);
      active.remove();
      if (!ended) {
        active.add(call);
      }
    }
    while (active.size() < limits.concurrency() && !ready.isEmpty()) {
      Call<?> call = ready.remove();
      active.add(call);
      start(call);
    }
    return size < before;
  }

  /** Gives up on some calls. The choice must be the same for all those of one key. */
  void cancel(Predicate<Call<?>> chosen) {
    for (Deque<Call<?>> firsts : List.of(active, ready)) {
      for (Call<?> first : firsts.stream().filter(chosen).toList()) {
        if (first.reply != null) {
          first.reply.cancel(true);
        }
        lastOfKey.remove(first.key);
        for (Call<?> call = first; call != null; call = call.nextOfKey) {
          count(-1, -call.bytes);
        }
      }
      firsts.removeIf(chosen);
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
      }
      return due && retryOrFail(call, new NoAnswer(limits.timeout()), now);
    }
    R result;
    try {
      result = reply.join();
    } catch (CompletionException | CancellationException e) {
      boolean wrapped = e instanceof CompletionException && e.getCause() != null;
      return retryOrFail(call, wrapped ? requireNonNull(e.getCause()) : e, now);
    }
    finish(call);
    call.emit(result);
    return true;
  }

  /** Says whether the call has finished. */
  private boolean retryOrFail(Call<?> call, Throwable failure, long now) {
    if (call.failures == limits.retries() || failure instanceof BadRecordException) {
      finish(call);
      call.fail(failure);
      return true;
    }
    call.reply = null;
    call.dueNanos = now + (limits.backoff().toNanos() << call.failures++);
    return false;
  }

  private void finish(Call<?> call) {
    if (call.nextOfKey == null) {
      lastOfKey.remove(call.key);
    } else {
      // First, since a key with many records is what holds time back longest.
      ready.addFirst(call.nextOfKey);
    }
    count(-1, -call.bytes);
  }
}
