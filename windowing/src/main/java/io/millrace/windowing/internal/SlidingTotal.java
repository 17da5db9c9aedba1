package io.millrace.windowing.internal;

import static java.util.Objects.requireNonNull;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** Slides a window, in memory, over one key's accumulators. It leaves them as they are. */
final class SlidingTotal<A> implements SlidingQueue.Items<A> {
  private final List<Span<A>> parts;
  private final SlidingQueue<A> queue;
  private int entered;

  /** Takes over the list, which is in the order of starts. */
  SlidingTotal(WindowSetup<?, A> setup, List<Span<A>> parts) {
    this.parts = parts;
    this.queue = new SlidingQueue<>(setup);
  }

  /** The total of the parts that start in a stretch, if any. Neither bound may ever go back. */
  @Nullable A total(long start, long end) {
    while (entered < parts.size() && parts.get(entered).start() < end) {
      queue.add(this, parts.get(entered++));
    }
    queue.removeStartingBefore(this, start, () -> false);
    return queue.isEmpty() ? null : requireNonNull(queue.total(this, () -> false)).value();
  }

  @Override
  public Span<A> get(long number) {
    return parts.get((int) number);
  }

  @Override
  public void set(long number, @Nullable Span<A> item) {
    if (item != null) {
      parts.set((int) number, item);
    }
  }
}
