package io.millrace.internal.operator;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.millrace.internal.wire.Stamp;
import io.millrace.internal.wire.Watermarks;
import io.millrace.process.KeyedState;
import io.millrace.process.Metadata;
import io.millrace.process.ProcessContext;
import io.millrace.process.Processor;
import io.millrace.process.SideOutput;
import io.millrace.process.Timer;
import io.millrace.state.Codec;
import io.millrace.state.internal.Cache;
import io.millrace.state.internal.Key;
import io.millrace.state.internal.StateMap;
import io.millrace.state.internal.Store;
import io.millrace.state.internal.StoredLong;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** {@code process}: calls user code for each record and timer, with its key's state. */
public final class CustomLogic<K, V, R> implements Operator {
  /** As many as the map numbers of a store allow, in a round number. */
  public static final int MAX_STATES = 50;

  private static final int EVENT_TIMERS = 1;
  private static final int WALL_TIMERS = 3;
  static final int FIRST_STATE = 5;

  /** A step that leaves this many actions waiting runs them, since a flush cannot yield. */
  private static final int MAX_DEFERRED = 4096;

  /** An action that waits, with its key and its place in the map. */
  private static final int DEFERRED_BYTES = 192;

  /** An action may hold what its key's values were before, and that as objects of their own. */
  private static final int DEFERRED_BYTES_PER_VALUE_BYTE = 2;

  private static final Instant LATEST = Instant.ofEpochMilli(Watermarks.TIME_LIMIT - 1);
  private static final Instant EARLIEST = Instant.ofEpochMilli(1 - Watermarks.TIME_LIMIT);

  /** What is known of the times of the input. */
  public enum Timing {
    NONE,
    EVENT_TIME,
    /**
     * A key's records come from several partitions, so on a backlog an old one could set a timer
     * back.
     */
    MIXED,
    /** Each key's records come in the order of their times, so timers can go between them. */
    ORDERED
  }

  /** What all tasks share. The states are in the order of their maps. */
  public record Setup<K, V, R>(
      Codec<K> keys,
      Input<V> input,
      Processor<K, V, R> processor,
      List<KeyedState<?>> states,
      Set<SideOutput<?>> sidesRead,
      Timing timing) {}

  /** A result for a side output. The others are emitted as they are. */
  public record Aside(SideOutput<?> side, Object value) {}

  private static final class Deferred<R> {
    final Consumer<ProcessContext<R>> action;
    long time = Long.MIN_VALUE;

    /** The lowest of the calls that asked, so that results are late only if all of those were. */
    long watermark = Long.MAX_VALUE;

    Deferred(Consumer<ProcessContext<R>> action) {
      this.action = action;
    }
  }

  private final OperatorContext context;
  private final Setup<K, V, R> setup;
  private final Receiver<K, Object> out;
  private final List<StateOfKeys> states = new ArrayList<>();
  private final List<StateMap<?>> byRecordKey = new ArrayList<>();
  private final List<StateItems<?>> expiring = new ArrayList<>();
  private final CallTime callTime = new CallTime();
  private final NamedTimers eventTimers;
  private final NamedTimers wallTimers;
  private final StoredLong firedBefore;
  private Map<Key, Deferred<R>> deferred = new LinkedHashMap<>();
  private final Cache.Account deferredAccount;
  private long deferredBytes;
  private boolean flushing;

  /** The clock up to which all timers have fired. */
  private long sweptUpTo = Watermarks.UNKNOWN;

  private boolean sweepingClock;
  private boolean called;

  /** Whether it has set a timer that depends on the order of records across partitions. */
  private boolean needsOrder;

  private long watermarkAtFirstDeferral;

  public CustomLogic(OperatorContext context, Setup<K, V, R> setup, Receiver<K, Object> out) {
    this.context = context;
    this.setup = setup;
    this.out = out;
    Store store = context.store();
    deferredAccount = store.account();
    firedBefore = store.number("fired", Watermarks.UNKNOWN, StoredLong.OnResize.LOWEST);
    eventTimers =
        new NamedTimers(
            store,
            EVENT_TIMERS,
            this::prefetchKeys,
            (key, due) -> fire(key, Timer.Clock.EVENT_TIME, due));
    wallTimers =
        new NamedTimers(
            store,
            WALL_TIMERS,
            this::prefetchKeys,
            (key, due) -> fire(key, Timer.Clock.WALL_CLOCK, due));
    byRecordKey.addAll(List.of(eventTimers.byRecordKey(), wallTimers.byRecordKey()));
    for (KeyedState<?> declared : setup.states()) {
      int firstMap = FIRST_STATE + StateOfKeys.MAPS * states.size();
      StateItems<?> items = StateItems.of(context, callTime, firstMap, declared);
      if (items.expires()) {
        expiring.add(items);
      }
      StateOfKeys state = StateOfKeys.open(context, firstMap, declared, items);
      states.add(state);
      Optional.ofNullable(state.byRecordKey()).ifPresent(byRecordKey::add);
    }
    needsOrder =
        wallTimers.earliest() != Deadlines.NONE
            || (setup.timing() == Timing.MIXED && eventTimers.earliest() != Deadlines.NONE);
    context.bind(setup.input(), this::accept);
  }

  private void accept(Key key, @Nullable V value, Stamp stamp) {
    boolean firedByEvents =
        eventTimers.fireBefore(
            key, setup.timing() == Timing.ORDERED ? stamp.time() : context.watermarkAt(stamp));
    boolean firedByClock = wallTimers.fireBefore(key, context.writeTime(stamp.time()));
    called = true;
    Call call = new Call(key, stamp);
    setup.processor().onRecord(call.decoded, requireNonNull(value), call);
    call.end();
    if (firedByEvents) {
      eventTimers.save(key);
    }
    if (firedByClock) {
      wallTimers.save(key);
    }
  }

  private void fire(Key key, Timer.Clock clock, NamedTimers.Pending due) {
    // A timer may be set for a time that has been promised away, and its results must not be late.
    Call call = new Call(key, context.stampAt(Math.max(due.eventTime(), firedBefore.get())));
    if (clock == Timer.Clock.WALL_CLOCK) {
      callTime.now = sweepingClock ? context.clock() : callTime.now;
      callTime.asOf = Math.max(due.time(), sweptUpTo);
    }
    Timer timer = new Timer(due.name(), clock, Instant.ofEpochMilli(due.time()));
    context.perform(
        key,
        "a timer",
        context.stampAt(due.time()),
        () -> Stream.of(due.name().getBytes(UTF_8)),
        () -> {
          setup.processor().onTimer(call.decoded, timer, call);
          call.end();
        });
  }

  @Override
  public boolean awaitsWatermark(Key key, long watermark) {
    return setup.timing() != Timing.ORDERED
        && watermark > context.watermark()
        && eventTimers.hasBefore(key, watermark);
  }

  /**
   * Nothing is known of how far ahead a call sets a timer, so with timers that need order every
   * record waits. Only a call can show that there are none, so the first waits too.
   */
  @Override
  public boolean awaitsClock(long written) {
    return needsOrder
        || !called
        || (!expiring.isEmpty() && expiring.stream().anyMatch(items -> items.awaitsClock(written)));
  }

  @Override
  public boolean keepsOrderOfKeys() {
    return setup.timing() == Timing.MIXED;
  }

  @Override
  public long nextDeadline() {
    long earliest = wallTimers.earliest();
    for (StateItems<?> items : expiring) {
      earliest = Math.min(earliest, items.nextDeadline());
    }
    return earliest;
  }

  @Override
  public boolean wantsPrefetch() {
    for (StateMap<?> map : byRecordKey) {
      if (map.wantsPrefetch()) {
        return true;
      }
    }
    return false;
  }

  @Override
  public void prefetch(Arrivals arrivals) {
    prefetchKeys(arrivals.keys());
  }

  private void prefetchKeys(List<Key> keys) {
    for (StateMap<?> map : byRecordKey) {
      if (map.wantsPrefetch()) {
        map.prefetch(keys);
      }
    }
  }

  @Override
  public boolean advance() {
    boolean finished = fireAndSweep();
    if (context.isContinuous()
        || deferred.size() >= MAX_DEFERRED
        || deferredBytes > context.headroom().taskBytes()) {
      flush();
    }
    return finished;
  }

  private boolean fireAndSweep() {
    long watermark = context.watermark();
    if (Watermarks.isTime(watermark) && !eventTimers.fireUpTo(watermark - 1, context)) {
      return false;
    }
    firedBefore.set(watermark);
    // What the clock sets off during a drain could be left behind in an exchange.
    return context.isDraining() || (fireByClock() && states.stream().allMatch(StateOfKeys::sweep));
  }

  private boolean fireByClock() {
    sweepingClock = true;
    boolean finished = wallTimers.fireUpTo(context.clock(), context);
    sweepingClock = false;
    sweptUpTo = finished ? context.clock() : sweptUpTo;
    return finished;
  }

  @Override
  public void flush() {
    if (!deferred.isEmpty()) {
      flushing = true;
      context.headroom().flush(() -> deferred.forEach(this::runDeferred));
      deferred = new LinkedHashMap<>();
      deferredBytes = 0;
      deferredAccount.set(0);
      flushing = false;
    }
  }

  private void runDeferred(Key key, Deferred<R> waiting) {
    Call call = new Call(key, new Stamp(waiting.time, waiting.watermark, null));
    context.perform(
        key,
        "a deferred action",
        call.stamp,
        Stream::empty,
        () -> {
          waiting.action.accept(call);
          call.end();
        });
  }

  @Override
  public long outputWatermark() {
    return deferred.isEmpty() ? firedBefore.get() : watermarkAtFirstDeferral;
  }

  /** One call of user code. */
  private final class Call implements ProcessContext<R>, StateOfKeys.Scope {
    final K decoded;
    private final Key key;
    private final Stamp stamp;
    private boolean ended;

    /** A later stage's failure, which counts even if user code catches it. */
    private @Nullable RuntimeException failure;

    Call(Key key, Stamp stamp) {
      this.key = key;
      this.stamp = stamp;
      this.decoded = setup.keys().decode(key.bytes());
      callTime.now = context.writeTime(stamp.time());
      callTime.asOf = callTime.now;
      callTime.valueBytes = 0;
    }

    void end() {
      ended = true;
      if (failure != null) {
        throw failure;
      }
    }

    @Override
    public Key key() {
      if (ended) {
        throw new OperatorFailure.Refused(
            "a context or state was kept beyond its call. Ask each call's own context for the state");
      }
      return key;
    }

    @Override
    @SuppressWarnings("unchecked") // KeyedState's factories tie each kind to its handle.
    public <H> H state(KeyedState<H> state) {
      int index = setup.states().indexOf(state);
      if (index < 0) {
        throw new OperatorFailure.Refused(
            "the state '"
                + state.name()
                + "' is not declared. Pass that same object to process(...)");
      }
      return (H) states.get(index).handle(this);
    }

    @Override
    public void emit(R result) {
      send(result);
    }

    @Override
    public <T> void emit(SideOutput<T> side, T value) {
      if (!setup.sidesRead().contains(side)) {
        throw new OperatorFailure.Refused(
            "nothing reads the side output '"
                + side.name()
                + "'. Call side(...) with it on the result of process(...)");
      }
      send(new Aside(side, value));
    }

    private void send(Object result) {
      key();
      try {
        out.accept(decoded, result, stamp);
      } catch (RuntimeException e) {
        failure = e;
        throw e;
      }
    }

    @Override
    public void setTimer(Timer timer) {
      boolean byEvents = timer.clock() == Timer.Clock.EVENT_TIME;
      if (byEvents && setup.timing() == Timing.NONE) {
        throw new OperatorFailure.Refused(
            "an event-time timer would never fire, since the input has no event time. Add eventTime(...) to each of its sources");
      }
      if (timer.time().isAfter(LATEST) || timer.time().isBefore(EARLIEST)) {
        throw new OperatorFailure.Refused("a timer must lie within 35,000 years of 1970");
      }
      needsOrder |= !byEvents || setup.timing() == Timing.MIXED;
      long time = timer.time().toEpochMilli();
      long eventTime = byEvents || setup.timing() == Timing.NONE ? time : stamp.time();
      (byEvents ? wallTimers : eventTimers).cancel(key(), timer.name());
      (byEvents ? eventTimers : wallTimers)
          .set(key, new NamedTimers.Pending(timer.name(), time, eventTime));
    }

    @Override
    public void cancelTimer(String name) {
      eventTimers.cancel(key(), name);
      wallTimers.cancel(key, name);
    }

    @Override
    public void defer(Consumer<ProcessContext<R>> action) {
      if (flushing) {
        throw new OperatorFailure.Refused(
            "a deferred action cannot defer another, since the commit waits for them all. Set a timer");
      }
      if (deferred.isEmpty()) {
        watermarkAtFirstDeferral = firedBefore.get();
        context.store().markUnsealed();
      }
      Deferred<R> waiting =
          deferred.computeIfAbsent(key(), unused -> counted(new Deferred<>(action)));
      waiting.time = Math.max(waiting.time, stamp.time());
      waiting.watermark = Math.min(waiting.watermark, stamp.watermark());
    }

    private Deferred<R> counted(Deferred<R> added) {
      deferredBytes += DEFERRED_BYTES + DEFERRED_BYTES_PER_VALUE_BYTE * callTime.valueBytes;
      deferredAccount.set(deferredBytes);
      context.headroom().holdResult();
      return added;
    }

    @Override
    public Metadata metadata() {
      return stamp.toMetadata();
    }

    @Override
    public Instant eventTime() {
      return Instant.ofEpochMilli(stamp.time());
    }

    @Override
    public boolean isLate() {
      return stamp.time() < stamp.watermark();
    }

    @Override
    public Instant now() {
      return Instant.ofEpochMilli(callTime.now);
    }
  }
}
