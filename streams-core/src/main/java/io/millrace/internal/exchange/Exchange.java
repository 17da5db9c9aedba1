package io.millrace.internal.exchange;

import static java.util.Objects.requireNonNull;

import io.millrace.internal.context.Tally;
import io.millrace.internal.context.WorkerContext;
import io.millrace.internal.graph.Edge;
import io.millrace.internal.log.LogRecord;
import io.millrace.internal.log.Partition;
import io.millrace.internal.log.RecordBuffer;
import io.millrace.internal.log.RecordLimit;
import io.millrace.internal.operator.Headroom;
import io.millrace.internal.operator.Input;
import io.millrace.internal.operator.OperatorFailure;
import io.millrace.internal.operator.Receiver;
import io.millrace.internal.operator.RecordFailure;
import io.millrace.internal.plan.Plan;
import io.millrace.internal.wire.ExchangeEntry;
import io.millrace.internal.wire.Stamp;
import io.millrace.internal.wire.Watermarks;
import io.millrace.internal.wire.WriteTimes;
import io.millrace.state.internal.ByteWriter;
import io.millrace.state.internal.CorruptDataException;
import io.millrace.state.internal.Key;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.ToLongFunction;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * One worker's side of the way into one operator. That worker owns it.
 *
 * <p>A record for a task on another worker goes through the exchange topic. One for a task on this
 * worker goes <em>directly</em>, in memory, which is as safe because the two tasks commit together.
 * It must not overtake what its sender, or that task's earlier owner, has put in the topic, so a
 * route becomes direct only once the receiver has read all of that.
 */
public final class Exchange {
  /** The way to one task. */
  private static final class Route {
    @Nullable OperatorHost host;
    boolean direct;
    @Nullable ByteWriter pack;

    /** Those of the pack's entries, if the operator needs them. */
    WriteTimes.@Nullable Writer writeTimes;

    /** The last commit that has something for it. */
    long busyUntilCommit;

    /** All that this worker's tasks have ever sent it lies before this offset. */
    long written;

    /** How far it has read, if it is on this worker. */
    long read;
  }

  private final Plan.PlannedOperator planned;
  private final WorkerContext worker;
  private final String topic;
  private final String label;
  private final int stage;
  private final Route[] routes;
  private final KeyPlacement placement;
  private final Map<Integer, Combiner<?, ?>> combiners = new TreeMap<>();
  private long openCommit = 1;
  private long lastCommitted;

  public Exchange(Plan.PlannedOperator planned, WorkerContext worker) {
    this.planned = planned;
    this.worker = worker;
    this.topic = worker.deployment().topics().exchange(planned.name());
    this.label = planned.node().label();
    this.stage = worker.stageOf(planned.node());
    this.routes = new Route[worker.deployment().width()];
    Arrays.setAll(routes, task -> new Route());
    this.placement = new KeyPlacement(planned, worker.deployment().plan(), routes.length);
  }

  public Plan.PlannedOperator planned() {
    return planned;
  }

  public int stage() {
    return stage;
  }

  public Partition partition(int task) {
    return new Partition(topic, task);
  }

  /** What a task puts in front of one of the operator's inputs. */
  public <K, V> Receiver<K, V> sender(Plan.PlannedInput input, Edge<K, V> edge, int task) {
    if (edge.input().startsTime()) {
      Tally tally = worker.tally(planned.node());
      return (key, value, stamp) -> {
        tally.in++;
        host(task).deliver(input.number(), false, Key.EMPTY, value, stamp);
      };
    }
    return new Sender<>(this, input, edge, combiner(input.number(), edge.input()), task, worker);
  }

  /**
   * Takes a task that starts to run here.
   *
   * @param ends the topic's end offsets, from after the task's earlier owner had finished
   */
  public void attach(int task, OperatorHost host, long position, Map<Partition, Long> ends) {
    assert routes[task].host == null : "a task runs twice";
    routes[task].host = host;
    routes[task].read = position;
    noteWritten(ends);
  }

  public void detach(int task) {
    host(task).operator().close();
    routes[task].host = null;
    routes[task].direct = false;
  }

  /** Passes one record of the topic to the task that it is for. */
  public void receive(LogRecord record) {
    if (worker.deadLetters().takeIfBlamed(label, record, record.key(), record.value())) {
      return;
    }
    OperatorHost host = host(record.partition().number());
    try {
      UnaryOperator<Stamp> withWriteTime = WriteTimes.reader(record.headers());
      ExchangeEntry.unpack(
          Objects.requireNonNullElse(record.value(), new byte[0]),
          planned.inputs().size(),
          entry -> {
            Stamp stamp = withWriteTime.apply(entry.stamp());
            if (!worker
                .deadLetters()
                .takeIfBlamed(label, stamp.origin(), entry.key(), entry.value())) {
              Object value = decode(entry, record);
              host.deliver(entry.input(), entry.partial(), Key.of(entry.key()), value, stamp);
            }
          });
    } catch (CorruptDataException e) {
      throw unreadable(record, record, e);
    }
  }

  private @Nullable Object decode(ExchangeEntry entry, LogRecord pack) {
    try {
      return Payload.decode(planned.inputs().get(entry.input()).edge().input(), entry);
    } catch (CorruptDataException e) {
      // A skip of its origin spares the others in the pack.
      throw unreadable(pack, Objects.requireNonNullElse(entry.stamp().origin(), pack), e);
    }
  }

  private RecordFailure unreadable(LogRecord pack, LogRecord toSkip, CorruptDataException e) {
    return new RecordFailure(
        label + " cannot take the record at " + pack.place() + ": " + e.getMessage(), toSkip, e);
  }

  public void readUpTo(int task, long position) {
    routes[task].read = position;
    review(routes[task]);
  }

  /** Whether a task on this worker is still reached through the topic. */
  public boolean hasDetour() {
    return planned.hasExchange()
        && Arrays.stream(routes).anyMatch(route -> route.host != null && !route.direct);
  }

  /** Moves all that it holds into the commit that is being sealed. */
  public void seal() {
    combiners.values().forEach(Combiner::flush);
    for (int task = 0; task < routes.length; task++) {
      closePack(task);
    }
    openCommit++;
  }

  /** Call for each seal in turn, with the offsets that its commit has written up to. */
  public void committed(Map<Partition, Long> ends) {
    lastCommitted++;
    assert lastCommitted < openCommit : "a commit that was never sealed";
    noteWritten(ends);
  }

  public List<Long> written() {
    return Arrays.stream(routes).map(route -> route.written).toList();
  }

  /**
   * The lowest watermark that holds for one input of a task on this worker.
   *
   * @param lowestHere the lowest watermark of the tasks on this worker at this moment
   */
  public long lowestWatermark(int task, int input, long lowestHere, ProgressBoard board) {
    return lowest(
        task,
        host(task).senders(input),
        lowestHere,
        board,
        report -> report.watermark(planned.index(), input));
  }

  /** The same for write time. */
  public long lowestClock(int task, int input, long lowestHere, ProgressBoard board) {
    return lowest(
        task,
        host(task).clocks(input),
        lowestHere,
        board,
        report -> report.clock(planned.index(), input));
  }

  private long lowest(
      int task,
      SenderWatermarks watermarks,
      long lowestHere,
      ProgressBoard board,
      ToLongFunction<ProgressBoard.Report> timeIn) {
    Route route = routes[task];
    long lowest = route.direct ? lowestHere : Watermarks.NO_INPUT;
    for (int sender = 0; sender < routes.length; sender++) {
      if (!route.direct || routes[sender].host == null) {
        ProgressBoard.Report report = board.report(sender);
        lowest =
            Math.min(
                lowest,
                watermarks.update(
                    sender,
                    timeIn.applyAsLong(report),
                    report.written(planned.index(), task),
                    route.read));
      }
    }
    return lowest;
  }

  /** Whether a task on this worker has read all that a sender reports to have written to it. */
  public boolean hasRead(int task, ProgressBoard.Report sender) {
    return routes[task].read >= sender.written(planned.index(), task);
  }

  public OperatorHost host(int task) {
    return requireNonNull(routes[task].host);
  }

  @Nullable OperatorHost directHost(int task) {
    Route route = routes[task];
    if (route.direct && worker.cache().isOverflowing()) {
      // The topic holds the rest of a fan-out until there is room for it.
      route.direct = false;
    }
    return route.direct ? route.host : null;
  }

  void willSendTo(int task) {
    routes[task].busyUntilCommit = openCommit;
  }

  void send(int task, ExchangeEntry entry) {
    int packBytes = worker.deployment().tuning().packBytes();
    long bytes = RecordBuffer.bytesOf(entry.key(), entry.value(), entry.stamp().headers());
    // A pack may hold others already, and has their write times in a header.
    if (bytes > packBytes && bytes > recordLimit().bytes() - 2L * packBytes) {
      throw new OperatorFailure.Refused(
          "a record of "
              + bytes
              + " bytes is too large for an exchange, whose limit is just under "
              + recordLimit());
    }
    willSendTo(task);
    Route route = routes[task];
    if (route.pack == null) {
      route.pack = new ByteWriter();
      route.writeTimes = planned.clocked() ? new WriteTimes.Writer() : null;
    }
    if (route.writeTimes != null) {
      route.writeTimes.add(worker.writeTimeOf(entry.stamp()));
    }
    entry.appendTo(route.pack);
    if (route.pack.size() >= packBytes) {
      closePack(task);
    }
  }

  public RecordLimit recordLimit() {
    return worker.deployment().recordLimit(partition(0).topic());
  }

  /** Takes a partial aggregate that cannot be sent, or throws. */
  void cannotSend(Key key, Stamp stamp, Throwable cause) {
    if (!worker.deadLetters().takeFailure(label, stamp, key.bytes(), () -> null, cause)) {
      throw OperatorFailure.in(
          new OperatorFailure.Work(label, key, "a partial aggregate", stamp.time()), stamp, cause);
    }
  }

  KeyPlacement placement() {
    return placement;
  }

  String label() {
    return label;
  }

  int width() {
    return routes.length;
  }

  private void closePack(int task) {
    ByteWriter pack = routes[task].pack;
    if (pack != null) {
      WriteTimes.Writer times = routes[task].writeTimes;
      worker
          .outgoing()
          .lane(partition(task))
          .add(
              RecordBuffer.NOW,
              null,
              pack.toArray(),
              times == null ? List.of() : times.toHeaders());
      routes[task].pack = null;
    }
  }

  private void noteWritten(Map<Partition, Long> ends) {
    for (int task = 0; task < routes.length; task++) {
      routes[task].written = Math.max(routes[task].written, ends.getOrDefault(partition(task), 0L));
      review(routes[task]);
    }
  }

  private void review(Route route) {
    route.direct =
        route.host != null && route.busyUntilCommit <= lastCommitted && route.read >= route.written;
  }

  /** One for each input, shared by the worker's tasks. */
  @SuppressWarnings("unchecked")
  private <V> @Nullable Combiner<V, ?> combiner(int number, Input<V> input) {
    Input.Partials<V, ?> partials = input.partials();
    // A failure can be traced to a record only if records travel one by one.
    boolean singly =
        (worker.deployment().config().deadLetterFailures() || worker.blame().watches(label))
            && input.codec() != null;
    return partials == null || singly
        ? null
        : (Combiner<V, ?>)
            combiners.computeIfAbsent(
                number,
                unused ->
                    new Combiner<>(
                        this,
                        number,
                        input.codec(),
                        partials,
                        Headroom.workerBytes(worker.deployment().memory().cacheBytesPerWorker())));
  }
}
