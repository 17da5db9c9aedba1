package io.millrace.ops;

import io.millrace.status.Status;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.json.JsonMapper;

/**
 * The application's instances, and what the others last said of themselves. Thread-safe.
 *
 * <p>They are asked only while someone looks, and when the group changes, since each asking all the
 * time would grow with the square of their number. One that has left the group is asked until it
 * first fails to answer: that is how its failure reaches the others' pages.
 */
final class Peers {
  private static final long ASK_AGAIN_NANOS = Duration.ofMillis(900).toNanos();
  private static final long FRESH_NANOS = Duration.ofSeconds(6).toNanos();
  private static final long DEPARTED_NANOS = Duration.ofMinutes(10).toNanos();
  private static final long PATIENCE_MILLIS = 500;

  /**
   * An instance, as the group last described it.
   *
   * @param said null for this instance, and for one that has not answered
   * @param silence why it has not
   */
  record Known(
      Status.Instance instance,
      boolean departed,
      @Nullable SelfReport said,
      @Nullable String silence) {}

  /** Guarded by the lock of its {@link Peers}. */
  private static final class Entry {
    Status.Instance instance;
    @Nullable Long departedNanos;
    CompletableFuture<?> asking = CompletableFuture.completedFuture(null);
    long heardNanos = System.nanoTime() - FRESH_NANOS;
    @Nullable SelfReport said;
    @Nullable String silence;

    Entry(Status.Instance instance) {
      this.instance = instance;
    }

    boolean heardWithin(long nanos) {
      return System.nanoTime() - heardNanos < nanos;
    }

    Known known() {
      return heardWithin(FRESH_NANOS)
          ? new Known(instance, departedNanos != null, said, silence)
          : new Known(instance, departedNanos != null, null, null);
    }
  }

  private final Forwarder forwarder;
  private final Consumer<SelfReport> listener;
  private final Map<String, Entry> entries = new TreeMap<>();
  private List<Status.Instance> group = List.of();

  Peers(Forwarder forwarder, Consumer<SelfReport> listener) {
    this.forwarder = forwarder;
    this.listener = listener;
  }

  /** An empty group says only that this instance is not in it, so the others are kept. */
  synchronized void see(List<Status.Instance> now) {
    long nanos = System.nanoTime();
    entries
        .values()
        .removeIf(
            it ->
                !it.instance.local()
                    && it.departedNanos != null
                    && nanos - it.departedNanos > DEPARTED_NANOS);
    if (now.equals(group)) {
      return;
    }
    group = now;
    entries.values().stream()
        .filter(entry -> entry.departedNanos == null && (!now.isEmpty() || entry.instance.local()))
        .forEach(entry -> entry.departedNanos = nanos);
    for (Status.Instance instance : now) {
      // A restarted instance is another, for which an earlier answer does not speak.
      Entry entry = entries.get(instance.id());
      if (entry == null || !entry.instance.start().equals(instance.start())) {
        entry = new Entry(instance);
        entries.put(instance.id(), entry);
      }
      entry.instance = instance;
      entry.departedNanos = null;
    }
    others().forEach(this::ask);
  }

  /** Asks those that are due, and waits a moment for any whose last answer is too old to show. */
  List<Known> ask() {
    List<CompletableFuture<?>> awaited = new ArrayList<>();
    synchronized (this) {
      for (Entry entry : others()) {
        if (!entry.heardWithin(ASK_AGAIN_NANOS)) {
          ask(entry);
        }
        if (!entry.heardWithin(FRESH_NANOS)) {
          awaited.add(entry.asking);
        }
      }
    }
    CompletableFuture.allOf(awaited.toArray(CompletableFuture<?>[]::new))
        .completeOnTimeout(null, PATIENCE_MILLIS, TimeUnit.MILLISECONDS)
        .join();
    synchronized (this) {
      return entries.values().stream().map(Entry::known).toList();
    }
  }

  private List<Entry> others() {
    return entries.values().stream().filter(entry -> !entry.instance.local()).toList();
  }

  private void ask(Entry entry) {
    if (entry.asking.isDone()) {
      Status.Instance instance = entry.instance;
      entry.asking =
          forwarder
              .send(instance, "It", SelfReport.PATH)
              .thenApply(reply -> read(instance, reply))
              .handle((said, failure) -> heard(entry, said, failure));
    }
  }

  private static SelfReport read(Status.Instance asked, Reply reply) {
    try {
      SelfReport said =
          reply.code() == 200
              ? JsonMapper.shared().readValue(reply.body(), SelfReport.class)
              : null;
      if (said == null) {
        throw new Reply.Refusal(502, "Its address does not tell its health: HTTP " + reply.code());
      }
      if (!asked.id().equals(said.id())) {
        throw new Reply.Refusal(
            502, "Another instance answers at its address. Give each its own advertised.address");
      }
      return said;
    } catch (JacksonException e) {
      throw new Reply.Refusal(502, "Its answer cannot be read. It may run another release");
    }
  }

  private synchronized Entry heard(
      Entry entry, @Nullable SelfReport said, @Nullable Throwable failure) {
    entry.heardNanos = System.nanoTime();
    entry.said = said;
    entry.silence = failure == null ? null : Forwarder.refusalOf(failure).getMessage();
    if (said != null) {
      listener.accept(said);
    } else if (entry.departedNanos != null) {
      entries.remove(entry.instance.id(), entry);
    }
    return entry;
  }
}
