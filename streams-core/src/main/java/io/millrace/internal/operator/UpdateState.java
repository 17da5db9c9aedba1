package io.millrace.internal.operator;

import static java.util.Objects.requireNonNull;

import io.millrace.internal.wire.Stamp;
import io.millrace.state.Codec;
import io.millrace.state.internal.Cell;
import io.millrace.state.internal.Key;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** {@code updateStateByKey}: gathers each key's values over a batch, and calls user code once. */
public final class UpdateState<K, V, S> extends RunningTable<K, S, S> {
  /** The worker cannot yield between the calls for these. */
  private static final int MAX_GATHERED = 4096;

  private static final class Group<V> {
    final List<V> values = new ArrayList<>(2);
    final Stamp first;
    long latestTime = Long.MIN_VALUE;

    Group(Stamp first) {
      this.first = first;
    }
  }

  private final String label;
  private final Codec<S> stateCodec;
  private final BiFunction<List<V>, Optional<S>, Optional<S>> function;
  private final Map<Key, Group<V>> groups = new LinkedHashMap<>();
  private final Weigher<V> weigher;
  private int gathered;
  private long gatheredBytes;

  public UpdateState(
      OperatorContext context,
      String label,
      Codec<K> keyCodec,
      Input<V> input,
      Codec<S> stateCodec,
      BiFunction<List<V>, Optional<S>, Optional<S>> function,
      Receiver<K, S> out) {
    super(context, keyCodec, stateCodec, out);
    this.label = label;
    this.weigher = new Weigher<>(input.codec());
    this.stateCodec = stateCodec;
    this.function = function;
    context.bind(input, this::gather);
  }

  private void gather(Key key, @Nullable V value, Stamp stamp) {
    Group<V> group = groups.computeIfAbsent(key, unused -> new Group<>(stamp));
    group.values.add(requireNonNull(value));
    group.latestTime = Math.max(group.latestTime, stamp.time());
    gatheredBytes += weigher.weigh(value);
    // A row may expire between any two values.
    if (++gathered == MAX_GATHERED
        || gatheredBytes > headroom.taskBytes()
        || expires()
        || context.isSuspect(key)) {
      endOfBatch();
    }
  }

  @Override
  public void endOfBatch() {
    if (gathered > 0) {
      prefetchRows(groups.keySet());
      groups.forEach(this::apply);
      groups.clear();
      gathered = 0;
      gatheredBytes = 0;
    }
  }

  private void apply(Key key, Group<V> group) {
    boolean alone = group.values.size() == 1;
    Cell<S> row = row(key, group.latestTime);
    S before = row.value();
    try {
      S after = function.apply(group.values, Optional.ofNullable(before)).orElse(null);
      if (after != null || before != null) {
        // A new object may be one that user code keeps, such as a shared initial state.
        update(
            row,
            after == null || after == before ? after : stateCodec.copy(after),
            group.latestTime);
      }
    } catch (Throwable e) {
      OperatorFailure.Work work = OperatorFailure.Work.onInput(label, key, group.first);
      throw alone ? OperatorFailure.in(work, group.first, e) : OperatorFailure.among(work, e);
    }
  }

  @Override
  S result(S state) {
    return stateCodec.copy(state);
  }
}
