package io.millrace.joins.internal;

import io.millrace.state.Codec;
import java.util.Arrays;

/** A few events of one key: a node of {@link EventBuffer}'s tree. The task's worker owns it. */
final class Page<V> {
  /** A changed page is logged whole, so it stays small. */
  static final int CAPACITY = 8;

  Event<V>[] events;

  /** A bit for each child that exists; at the last level, the events that did not fit here. */
  long below;

  private Page(Event<V>[] events) {
    this.events = events;
  }

  static <V> Page<V> of(Event<V> first) {
    Event<V>[] events = newArray(1);
    events[0] = first;
    return new Page<>(events);
  }

  void add(Event<V> event) {
    events = Arrays.copyOf(events, events.length + 1);
    events[events.length - 1] = event;
  }

  static <V> Codec<Page<V>> codec(Codec<V> values) {
    return new Packed<>(
        "a page of " + values.format(),
        false,
        (page, out) -> {
          out.writeUnsigned(page.events.length).writeUnsigned(page.below);
          for (Event<V> event : page.events) {
            event.write(out, values);
          }
        },
        in -> {
          Page<V> page = new Page<>(newArray(in.readBelow(CAPACITY + 1)));
          page.below = in.readUnsigned();
          Arrays.setAll(page.events, index -> Event.read(in, values));
          return page;
        });
  }

  @SuppressWarnings("unchecked")
  private static <V> Event<V>[] newArray(int length) {
    return (Event<V>[]) new Event<?>[length];
  }
}
