package io.millrace.internal.task;

import static java.util.Objects.requireNonNull;

import io.millrace.internal.connector.ConnectorThreads;
import io.millrace.internal.context.WorkerContext;
import io.millrace.internal.exchange.Exchange;
import io.millrace.internal.exchange.ProgressBoard;
import io.millrace.internal.input.Feed;
import io.millrace.internal.input.Inputs;
import io.millrace.internal.input.Intake;
import io.millrace.internal.input.ProgressFeed;
import io.millrace.internal.input.SourceFeed;
import io.millrace.internal.log.Log;
import io.millrace.internal.log.LogException;
import io.millrace.internal.log.Partition;
import io.millrace.internal.output.SinkFeed;
import io.millrace.internal.plan.Deployment;
import io.millrace.internal.wire.ClockNote;
import io.millrace.internal.wire.MemberNote;
import io.millrace.state.internal.backend.Backend;
import io.millrace.state.internal.backend.Storage;
import io.millrace.status.MillraceException;
import io.millrace.status.Status;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BinaryOperator;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The tasks of one worker, from being given to being let go. That worker owns them. */
public final class Tasks {
  private static final Logger LOG = LoggerFactory.getLogger(Tasks.class);

  public final WorkerContext worker;
  public final Intake intake;
  public final ProgressBoard board;
  public final List<Exchange> exchanges;
  public final Connectors connectors;
  public final List<Task> running = new ArrayList<>();

  public final ReplayRate replayRate = new ReplayRate();

  /** When a task last began to run. */
  public long lastStartMillis;

  private final Deployment deployment;
  private final Log log;
  private final Storage storage;
  private final Wiring wiring;
  private final NavigableMap<Integer, Task> all = new TreeMap<>();
  private final List<Feed> progressFeeds = new ArrayList<>();

  /** Tasks that have gone, but whose backends are still being written to, or have yet to be. */
  public final List<Task> retired = new ArrayList<>();

  private long nextDiscoveryMillis;

  public Tasks(
      WorkerContext worker, Intake intake, Log log, Storage storage, ConnectorThreads errands) {
    this.worker = worker;
    this.intake = intake;
    this.log = log;
    this.storage = storage;
    this.deployment = worker.deployment();
    this.board = new ProgressBoard(deployment);
    this.exchanges =
        deployment.plan().operators().stream()
            .map(operator -> new Exchange(operator, worker))
            .toList();
    this.connectors = new Connectors(this, log, errands);
    this.wiring = new Wiring(log, worker, exchanges, connectors);
  }

  public Stream<Integer> owned() {
    return all.values().stream().filter(Task::isOwned).map(task -> task.id);
  }

  public boolean areRunning(Set<Integer> share) {
    return running.size() == share.size()
        && running.stream().allMatch(task -> share.contains(task.id));
  }

  public boolean isWarm(int id) {
    Task task = all.get(id);
    return task != null && task.isWarm();
  }

  public Map<Integer, MemberNote.Copy> copies() {
    return all.values().stream()
        .collect(
            Collectors.toMap(
                task -> task.id,
                task -> task.isWarm() ? MemberNote.Copy.WARM : MemberNote.Copy.BEHIND));
  }

  /**
   * Owns and follows these tasks and no others, except any whose state another worker here has yet
   * to close. None that it owns may be missing from the share. Says whether anything changed.
   */
  public boolean takeUp(Set<Integer> share, Set<Integer> followed) {
    if (followed.isEmpty() && all.size() == running.size() && areRunning(share)) {
      return false;
    }
    close(
        all.keySet().stream().filter(id -> !share.contains(id) && !followed.contains(id)).toList());
    List<Task> opened = new ArrayList<>();
    for (int id :
        Stream.concat(share.stream(), followed.stream())
            .filter(id -> !all.containsKey(id))
            .toList()) {
      Backend backend = storage.open(id);
      if (backend != null) {
        Task task = new Task(id, backend, worker);
        all.put(id, task);
        opened.add(task);
      }
    }
    if (!opened.isEmpty()) {
      List<Partition> changelogs =
          opened.stream().flatMap(task -> task.changelogs.stream()).toList();
      Map<Partition, Long> starts = log.startOffsets(changelogs);
      Map<Partition, Long> ends = log.endOffsets(changelogs);
      opened.forEach(task -> task.beginReplaying(starts, ends));
    }
    List<Task> taken =
        all.values().stream().filter(task -> !task.isOwned() && share.contains(task.id)).toList();
    if (!taken.isEmpty()) {
      own(taken);
    }
    intake.start(
        opened.stream()
            .filter(task -> !task.hasReadAll())
            .flatMap(task -> task.shards.stream())
            .toList());
    return !opened.isEmpty() || !taken.isEmpty();
  }

  /**
   * Runs the tasks that have restored, and now and then looks for new inputs. Says whether any
   * began.
   */
  public boolean maintain() {
    closeRetired();
    all.values().forEach(task -> task.backend.rethrowFailedRead());
    List<Task> ready = replaying().stream().filter(this::isReadyToRun).toList();
    for (Task task : ready) {
      intake.stop(task.shards);
      task.beginRunning(wiring.new OfTask(task.id), exchanges, connectors);
      intake.start(task.exchangeFeeds);
      running.add(task);
      lastStartMillis = worker.steadyMillis();
      LOG.info("Task {} is running", task.id);
    }
    if (!ready.isEmpty() || (!running.isEmpty() && worker.steadyMillis() >= nextDiscoveryMillis)) {
      discoverInputs();
      nextDiscoveryMillis = worker.steadyMillis() + deployment.tuning().discoveryMillis();
    }
    return !ready.isEmpty();
  }

  /** Lets tasks go. Nothing of theirs may be uncommitted. */
  public void close(Collection<Integer> ids) {
    for (int id : ids) {
      Task task = requireNonNull(all.remove(id));
      running.remove(task);
      connectors.detach(task);
      exchanges.forEach(exchange -> exchange.detach(id));
      task.shards.forEach(Shard::release);
      retired.add(task);
      intake.stop(task.shards);
      intake.stop(task.committingFeeds());
      LOG.info("Task {} has left", id);
    }
    closeRetired();
  }

  /** Drops all that is not committed. No write may be in flight. The taker closes each backend. */
  public void closeAll(Consumer<Backend> takeBackend) {
    connectors.close();
    retired.addAll(all.values());
    all.clear();
    retired.forEach(task -> takeBackend.accept(task.backend));
    retired.clear();
  }

  /** Of the tasks that it owns, or of those that it follows. */
  public List<Status.Task> status(boolean owned) {
    long[] allLeft = replaying().stream().mapToLong(Task::leftToRestore).toArray();
    return all.values().stream()
        .filter(task -> task.isOwned() == owned)
        .map(task -> task.status(left -> replayRate.timeLeft(left, allLeft)))
        .toList();
  }

  /** For each sink connector by name, how far back its slowest writer here may be. */
  public Map<String, Duration> sinkDelays() {
    return running.stream()
        .flatMap(Connectors::sinksOf)
        .collect(
            Collectors.toMap(
                SinkFeed::name, SinkFeed::delay, BinaryOperator.maxBy(Comparator.naturalOrder())));
  }

  public Collection<Task> all() {
    return all.values();
  }

  public List<Task> replaying() {
    return running.size() == all.size()
        ? List.of()
        : all.values().stream().filter(task -> !task.isRunning()).toList();
  }

  public Stream<SourceFeed<?, ?>> sourceFeeds() {
    return running.stream().flatMap(task -> task.sourceFeeds.stream());
  }

  /** Holds back the inputs that have reached their goals, and no others. Says if any was let go. */
  public boolean holdFeedsAtGoal() {
    boolean released = false;
    for (SourceFeed<?, ?> feed : sourceFeeds().toList()) {
      released |= feed.held && feed.position < feed.goal;
      intake.setHeld(feed, feed.position >= feed.goal);
    }
    return released;
  }

  /** Whether the board shows the last that the task's earlier owners reported. */
  public boolean hasReadOwnProgress(Task task) {
    Feed feed = progressFeeds.get(task.id);
    return !feed.waiting && feed.position >= task.anchorEndAtHandover();
  }

  public long progressPosition(int task) {
    return progressFeeds.get(task).position;
  }

  private void own(List<Task> taken) {
    Handover handover = Handover.read(log, deployment, exchanges, taken);
    if (progressFeeds.isEmpty()) {
      readProgress(handover);
    }
    for (Task task : taken) {
      task.own(handover);
      LOG.info("Task {} has {} changelog offsets to restore", task.id, task.leftToRestore());
    }
  }

  private void closeRetired() {
    for (Task task : List.copyOf(retired)) {
      if (task.writesInFlight == 0 && task.backend.stagedBytes() == 0) {
        retired.remove(task);
        task.backend.close();
      }
    }
  }

  private void readProgress(Handover handover) {
    List<Partition> partitions =
        IntStream.range(0, deployment.width())
            .mapToObj(id -> new Partition(deployment.topics().progress(), id))
            .toList();
    Map<Partition, Long> starts = log.startOffsets(partitions);
    for (Partition partition : partitions) {
      progressFeeds.add(
          new ProgressFeed(
              partition, requireNonNull(starts.get(partition)), handover.end(partition), board));
    }
    intake.start(progressFeeds);
  }

  private boolean isReadyToRun(Task task) {
    if (!task.isRestored()) {
      return false;
    }
    if (task.hasCommittedBefore()) {
      // Its last progress record says when its inputs were last read to their ends.
      return !deployment.plan().usesClock() || hasReadOwnProgress(task);
    }
    // A task's first commit always holds a progress record.
    if (board.hasHeardFrom(task.id)) {
      throw log.committed(deployment.config().applicationId(), List.of(task.anchor)).isEmpty()
          ? Handover.offsetsGone(deployment, task.id)
          : LogException.retriable("Another worker has taken over task " + task.id, null);
    }
    return progressPosition(task.id) >= task.anchorEndAtHandover();
  }

  private void discoverInputs() {
    Map<Partition, Inputs.InputPartition> unread = new LinkedHashMap<>();
    for (Inputs.InputPartition input : Inputs.find(log, deployment.plan(), deployment.topics())) {
      Task task = all.get(input.partition().number() % deployment.width());
      if (task != null && task.isRunning()) {
        unread.put(input.partition(), input);
      }
    }
    for (Task task : running) {
      for (SourceFeed<?, ?> feed : task.sourceFeeds) {
        Inputs.InputPartition now = unread.remove(feed.partition);
        if (now == null && feed.lag() > 0) {
          throw new MillraceException(
              "The input topic '%s' has been deleted with %d offsets of %s unread. Start again to go on without them"
                  .formatted(feed.partition.topic(), feed.lag(), feed.partition));
        }
        if (now == null || !now.topicId().equals(feed.topicId)) {
          throw LogException.retriable(
              "The input topic '" + feed.partition.topic() + "' has been deleted", null);
        }
      }
    }
    List<Feed> added = new ArrayList<>();
    for (Inputs.Start start : Inputs.starts(log, deployment, List.copyOf(unread.values()))) {
      Task task = requireNonNull(all.get(start.input().partition().number() % deployment.width()));
      added.add(
          task.addInput(
              start, ClockNote.seen(board.report(task.id).progress(), start.input().partition())));
    }
    intake.start(added);
  }
}
