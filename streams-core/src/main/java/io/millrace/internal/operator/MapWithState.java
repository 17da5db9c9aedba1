package io.millrace.internal.operator;

import io.millrace.process.BatchState;
import io.millrace.state.Codec;
import java.util.Optional;
import java.util.function.Consumer;

/** The logic of {@code mapWithState}. Beside each state it stores the last batch with a value. */
public final class MapWithState<K, V, S, R> implements Consumer<PerBatch<K, V, R>.Visit> {
  /** The timeout of states that have none. */
  public static final long NEVER = 0;

  private static final class Handle<S> implements BatchState<S> {
    private final boolean timingOut;
    private Optional<S> state;

    Handle(Optional<S> state, boolean timingOut) {
      this.state = state;
      this.timingOut = timingOut;
    }

    @Override
    public Optional<S> get() {
      return state;
    }

    @Override
    public void update(S newState) {
      set(Optional.of(newState));
    }

    @Override
    public void remove() {
      set(Optional.empty());
    }

    @Override
    public boolean isTimingOut() {
      return timingOut;
    }

    private void set(Optional<S> newState) {
      if (timingOut) {
        throw new IllegalStateException(
            "A state that is timing out cannot be changed. Check isTimingOut() first");
      }
      state = newState;
    }
  }

  private final Codec<Pair<S, Long>> stored;
  private final long timeoutBatches;
  private final BatchState.Mapper<K, V, S, R> mapper;

  /** A key times out so many batches after its last value. */
  public MapWithState(Codec<S> states, long timeoutBatches, BatchState.Mapper<K, V, S, R> mapper) {
    this.stored = Pair.codec(states, Codec.longs());
    this.timeoutBatches = timeoutBatches;
    this.mapper = mapper;
  }

  @Override
  public void accept(PerBatch<K, V, R>.Visit visit) {
    Optional<Pair<S, Long>> before = visit.state(stored);
    Handle<S> handle = new Handle<>(before.map(Pair::first), visit.values().isEmpty());
    if (!handle.timingOut) {
      visit.values().forEach(value -> call(visit, Optional.of(value), handle));
      visit.setState(stored, handle.state.map(state -> new Pair<>(state, visit.batch())));
      if (handle.state.isPresent() && timeoutBatches != NEVER) {
        visit.revisitAfter(timeoutBatches);
      }
    } else if (before.map(Pair::second).equals(Optional.of(visit.batch() - timeoutBatches))) {
      call(visit, Optional.empty(), handle);
      visit.setState(stored, Optional.empty());
    }
  }

  private void call(PerBatch<K, V, R>.Visit visit, Optional<V> value, Handle<S> handle) {
    R result = mapper.apply(visit.key(), value, handle);
    if (result != null) {
      visit.emit(result);
    }
  }
}
