package io.millrace.windowing;

import io.millrace.state.Codec;
import io.millrace.windowing.internal.WindowCodecs;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** Several aggregators as one, whose accumulator is an array of theirs. */
final class Combination<V> {
  private final List<Aggregator<? super V, Object, ?>> parts;

  // Each part is only ever given the accumulator that it made.
  @SuppressWarnings("unchecked")
  Combination(List<Aggregator<? super V, ?, ?>> aggregators) {
    if (aggregators.isEmpty()) {
      throw new IllegalArgumentException("Give combine() at least one aggregator");
    }
    this.parts = (List<Aggregator<? super V, Object, ?>>) (List<?>) List.copyOf(aggregators);
  }

  <R> Aggregator<V, Object[], R> aggregator(Function<Aggregators.Results, R> result) {
    Aggregator<V, Object[], Object[]> all =
        Aggregator.of(
            codec(),
            () -> new Object[parts.size()],
            (own, value) -> update(own, i -> add(i, own[i], value)));
    if (parts.stream().allMatch(Aggregator::canMerge)) {
      all = all.withMerge((own, more) -> update(own, i -> parts.get(i).merge(own[i], more[i])));
    }
    if (parts.stream().allMatch(Aggregator::canRetract)) {
      all = all.withRetract((own, value) -> update(own, i -> parts.get(i).retract(own[i], value)));
    }
    return all.withFinish(own -> result.apply(results(own)));
  }

  /** A reducer's accumulator may be the value itself, which the other parts see too. */
  private Object add(int part, @Nullable Object accumulator, V value) {
    Object added = parts.get(part).add(accumulator, value);
    return added == value ? parts.get(part).codec().copy(added) : added;
  }

  private Aggregators.Results results(Object[] own) {
    return new Aggregators.Results() {
      @Override
      @SuppressWarnings("unchecked")
      public <R> R of(Aggregator<?, ?, R> aggregator) {
        int part = parts.indexOf(aggregator);
        if (part < 0) {
          throw new IllegalArgumentException("That aggregator was not given to combine()");
        }
        return (R) parts.get(part).finish(own[part]);
      }
    };
  }

  private Codec<Object[]> codec() {
    List<Codec<Object>> codecs = parts.stream().map(Aggregator::codec).toList();
    return WindowCodecs.copiedBy(
        WindowCodecs.<Object[]>versioned(
            "combination of " + codecs.stream().map(Codec::format).toList(),
            (out, own) -> {
              for (int i = 0; i < own.length; i++) {
                out.writeBytes(codecs.get(i).encode(own[i]));
              }
            },
            in -> update(new Object[codecs.size()], i -> codecs.get(i).decode(in.readBytes()))),
        codecs,
        // Before the first value, the array is all nulls.
        own -> own[0] == null ? own.clone() : update(own.clone(), i -> codecs.get(i).copy(own[i])));
  }

  private static Object[] update(Object[] own, IntFunction<Object> part) {
    Arrays.setAll(own, part);
    return own;
  }
}
