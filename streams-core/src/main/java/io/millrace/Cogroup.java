package io.millrace;

import io.millrace.internal.graph.OperatorNode;
import io.millrace.joins.internal.LayoutCodec;
import io.millrace.state.Codec;
import io.millrace.state.internal.ByteReader;
import io.millrace.state.internal.ByteWriter;
import io.millrace.windowing.Aggregator;
import io.millrace.windowing.Windows;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Supplier;

/**
 * Several streams that are folded into one aggregate for each key, each by its own function.
 *
 * <pre>{@code
 * Table<String, Activity> activity =
 *     clicks.cogroup(Codec.json(Activity.class), Activity::none, Activity::withClick)
 *         .with(orders, Activity::withOrder)
 *         .aggregate("activity");
 * }</pre>
 *
 * <p>Once an application has run, add further streams only at the end.
 */
public final class Cogroup<K, A> {
  /** One of the streams, whose values are of type {@code V}. */
  private record Member<K, V, A>(Flow<K, V> flow, BiFunction<A, ? super V, A> add) {
    Part<V, A> part(int index, String label) {
      return new Part<>(
          index, flow.requireValueCodec(label + ", on its stream " + (index + 1) + ","), add);
    }
  }

  private record Part<V, A>(int index, Codec<V> codec, BiFunction<A, ? super V, A> add) {
    Tagged<V, A> read(ByteReader in) {
      return new Tagged<>(this, codec.decode(in.readRest()));
    }
  }

  /** A value that knows which stream it came from. */
  private record Tagged<V, A>(Part<V, A> part, V value) {
    A addTo(A accumulator) {
      return part.add().apply(accumulator, value);
    }

    void write(ByteWriter out) {
      out.writeUnsigned(part.index()).writeRaw(part.codec().encode(value));
    }
  }

  private final Aggregator<Tagged<?, A>, A, A> aggregator;
  private final List<Member<K, ?, A>> members;

  private Cogroup(Aggregator<Tagged<?, A>, A, A> aggregator, List<Member<K, ?, A>> members) {
    this.aggregator = aggregator;
    this.members = members;
  }

  static <K, A> Cogroup<K, A> of(Codec<A> codec, Supplier<A> create) {
    return new Cogroup<>(
        Aggregator.of(codec, create, (accumulator, tagged) -> tagged.addTo(accumulator)),
        List.of());
  }

  /** These streams and one more. The function may change the accumulator and return it. */
  public <V> Cogroup<K, A> with(EventStream<K, V> stream, BiFunction<A, ? super V, A> add) {
    List<Member<K, ?, A>> more = new ArrayList<>(members);
    more.add(new Member<>(stream.flow, add));
    return new Cogroup<>(aggregator, more);
  }

  public Table<K, A> aggregate(String name) {
    return merged(name).aggregate(name, aggregator);
  }

  /** One aggregate for each key and window. */
  public WindowedTable<K, A> aggregate(String name, Windows windows) {
    return merged(name).window(windows).aggregate(name, aggregator);
  }

  private EventStream<K, Tagged<?, A>> merged(String name) {
    String label = OperatorNode.label("cogroup", name);
    List<Part<?, A>> parts = new ArrayList<>();
    EventStream<K, Tagged<?, A>> all = tag(members.get(0), label, parts);
    for (Member<K, ?, A> member : members.subList(1, members.size())) {
      all = all.merge(tag(member, label, parts));
    }
    return all.withValueCodec(
        new LayoutCodec<>(
            "a cogrouped value",
            parts.stream().allMatch(part -> part.codec().isImmutable()),
            (tagged, out) -> tagged.write(out),
            in -> parts.get(in.readBelow(parts.size())).read(in)));
  }

  private <V> EventStream<K, Tagged<?, A>> tag(
      Member<K, V, A> member, String label, List<Part<?, A>> parts) {
    Part<V, A> part = member.part(parts.size(), label);
    parts.add(part);
    return new EventStream<>(
        member.flow().<Tagged<?, A>>mapValues((key, value) -> new Tagged<>(part, value)));
  }
}
