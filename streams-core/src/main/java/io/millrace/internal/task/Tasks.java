package io.millrace.internal.task;

import static java.util.Objects.requireNonNull;

import io.millrace.internal.connector.ConnectorThreads;
import io.millrace.internal.context.WorkerContext;
import io.millrace.internal.exchange.Exchange;
import io.millrace.internal.exchange.ProgressBoard;
import io.millrace.internal.input.Feed;
import io.millrace.internal.input.Inlet;
import io.millrace.internal.input.Inputs;
import io.millrace.internal.input.Intake;
import io.millrace.internal.input.PartitionInlet;
import io.millrace.internal.input.ProgressFeed;
import io.millrace.internal.input.SplitSources;
import io.millrace.internal.log.Log;
import io.millrace.internal.log.Partition;
import io.millrace.internal.output.Outboxes;
import io.millrace.internal.plan.Deployment;
import io.millrace.internal.wire.ClockNote;
import io.millrace.internal.wire.MemberNote;
import io.millrace.state.internal.backend.Backend;
import io.millrace.state.internal.backend.Storage;
import io.millrace.status.SafeLog;
import io.millrace.status.Status;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The tasks of one worker, from being given to being let go. That worker owns them.
 *
 * <p>Two questions to the cluster move a task on, and running tasks wait for neither: its {@link
 * Handover}, and once it has restored, where its inputs start. An answer holds only for the share
 * that it was asked under.
 */
public final class Tasks {
  private static final SafeLog LOG = SafeLog.of(Tasks.class);

  private enum Question {
    HANDOVER,
    INPUTS
  }

  public final WorkerContext worker;
  public final Intake intake;
  public final ProgressBoard board;
  public final List<Exchange> exchanges;
  public final SplitSources splitSources;
  public final Outboxes outboxes;
  public final ReplayRate replayRate = new ReplayRate();
  private final Deployment deployment;
  private final Log log;
  private final Storage storage;
  private final Wiring wiring;

  /** The local state of tasks whose handover has yet to come. */
  private final Map<Integer, Backend> opened = new TreeMap<>();

  private final NavigableMap<Integer, Task> all = new TreeMap<>();
  private final List<RunningTask> running = new ArrayList<>();

  /** Tasks that have gone, but whose backends are still being written to, or have yet to be. */
  private final List<Task> retired = new ArrayList<>();

  private final List<Feed> progressFeeds = new ArrayList<>();
  private long lastStartMillis;
  private long nextDiscoveryMillis;

  public Tasks(
      WorkerContext worker, Intake intake, Log log, Storage storage, ConnectorThreads threads) {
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
    this.splitSources = new SplitSources(deployment.plan().sources(), worker, threads);
    this.outboxes = new Outboxes(exchanges, worker, intake, log, threads);
    this.wiring = new Wiring(log, worker, exchanges, outboxes);
  }

  public Collection<Task> all() {
    return all.values();
  }

  public List<RunningTask> running() {
    return running;
  }

  public List<Task> replaying() {
    return running.size() == all.size()
        ? List.of()
        : all.values().stream().filter(task -> !task.isRunning()).toList();
  }

  public List<Task> retired() {
    return retired;
  }

  public Stream<Integer> owned() {
    return all.values().stream().filter(Task::isOwned).map(task -> task.id);
  }

  public Stream<Inlet> inlets() {
    return running.stream().flatMap(task -> task.inlets().stream());
  }

  public Stream<PartitionInlet<?, ?>> partitions() {
    return running.stream().flatMap(task -> task.partitions().stream());
  }

  /** The last reports of the tasks that do not run here. */
  public Stream<ProgressBoard.Report> reportsOfOthers() {
    return IntStream.range(0, deployment.width())
        .filter(id -> !all.containsKey(id) || !all.get(id).isRunning())
        .mapToObj(board::report);
  }

  /** Whether an inlet that is not paused has yet to be read as far as the trigger allows. */
  public boolean hasInputToRead() {
    return splitSources.hasBacklog()
        || partitions().anyMatch(inlet -> inlet.pause() == null && !inlet.awaitsTrigger());
  }

  public long millisSinceLastStart() {
    return worker.steadyMillis() - lastStartMillis;
  }

  public boolean areRunning(Set<Integer> share) {
    return running.size() == share.size()
        && running.stream().allMatch(task -> share.contains(task.id));
  }

  public boolean owns(int id) {
    Task task = all.get(id);
    return task != null && task.isOwned();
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
   * Sets out to own and follow these tasks and no others, except any whose state another worker
   * here has yet to close. None that it owns may be missing from the share. Says whether it got
   * further.
   */
  public boolean takeUp(Set<Integer> share, Set<Integer> followed) {
    if ((followed.isEmpty()
            && opened.isEmpty()
            && all.size() == running.size()
            && areRunning(share))
        || worker.adminCalls().isAsking(Question.HANDOVER)) {
      return false;
    }
    Set<Integer> wanted = new TreeSet<>(share);
    wanted.addAll(followed);
    close(
        Stream.concat(all.keySet().stream(), opened.keySet().stream())
            .filter(id -> !wanted.contains(id))
            .toList());
    Set<Integer> moving = new TreeSet<>();
    for (int id : wanted) {
      Task task = all.get(id);
      if (task == null
          ? opened.computeIfAbsent(id, storage::open) != null
          : share.contains(id) && !task.isOwned()) {
        moving.add(id);
      }
    }
    Set<Integer> owned =
        moving.stream().filter(share::contains).collect(Collectors.toCollection(TreeSet::new));
    if (!moving.isEmpty()) {
      worker
          .adminCalls()
          .ask(
              Question.HANDOVER,
              () -> Handover.read(log, deployment, moving, owned),
              handover -> take(handover, moving, owned));
    }
    return !moving.isEmpty();
  }

  /** Runs the tasks that have restored, and now and then looks for new inputs. */
  public void maintain() {
    closeRetired();
    all.values().forEach(task -> task.backend.rethrowFailedRead());

    List<Task> ready = replaying().stream().filter(this::isReadyToRun).toList();
    if (!ready.isEmpty() || (!running.isEmpty() && worker.steadyMillis() >= nextDiscoveryMillis)) {
      worker.adminCalls().ask(Question.INPUTS, new InputSearch(log, this, ready), this::takeInputs);
    }
  }

  /**
   * Lets go of the tasks that it owns and that are not in a new share. Nothing of theirs may be
   * uncommitted.
   */
  public void keepOnly(Set<Integer> share) {
    Arrays.stream(Question.values()).forEach(worker.adminCalls()::forget);
    close(
        Stream.concat(owned(), opened.keySet().stream())
            .filter(id -> !share.contains(id))
            .toList());
  }

  /** Drops all that is not committed. No write may be in flight. The taker closes each backend. */
  public void closeAll(Consumer<Backend> takeBackend) {
    splitSources.close();
    outboxes.close();
    retired.addAll(all.values());
    all.clear();
    retired.forEach(task -> takeBackend.accept(task.backend));
    retired.clear();
    opened.values().forEach(Backend::close);
    opened.clear();
  }

  /** Of the tasks that it owns, or of those that it follows. */
  public List<Status.Task> status(boolean owned) {
    long[] allLeft = replaying().stream().mapToLong(Task::leftToRestore).toArray();
    return all.values().stream()
        .filter(task -> task.isOwned() == owned)
        .map(task -> task.status(left -> replayRate.timeLeft(left, allLeft)))
        .toList();
  }

  /** Whether the board shows the last that the task's earlier owners reported. */
  public boolean hasReadOwnProgress(Task task, Handover handover) {
    Feed feed = progressFeeds.get(task.id);
    return !feed.waiting && feed.position >= handover.end(task.anchor);
  }

  public long progressPosition(int task) {
    return progressFeeds.get(task).position;
  }

  private void take(Handover handover, Set<Integer> moving, Set<Integer> owned) {
    if (progressFeeds.isEmpty() && !owned.isEmpty()) {
      for (int id = 0; id < deployment.width(); id++) {
        Partition progress = new Partition(deployment.topics().progress(), id);
        progressFeeds.add(
            new ProgressFeed(
                progress, handover.start(progress), handover.end(progress), board, worker.blame()));
      }
      intake.start(progressFeeds);
    }
    List<Shard> unread = new ArrayList<>();
    for (int id : moving) {
      Task task =
          all.computeIfAbsent(
              id, unused -> new Task(id, requireNonNull(opened.get(id)), handover, worker));
      if (owned.contains(id)) {
        task.restore(handover);
        LOG.info("Task {} has {} changelog offsets to restore", id, task.leftToRestore());
      }
      if (opened.remove(id) != null && !task.hasReadAll()) {
        unread.addAll(task.shards);
      }
    }
    intake.start(unread);
  }

  private boolean isReadyToRun(Task task) {
    if (!(task.state() instanceof Task.Restoring restoring) || !task.isRestored()) {
      return false;
    }
    // Its last progress record says when its inputs were last read to their ends, and whether it
    // has run at all.
    return (restoring.handover().hasCommitted(task) && !deployment.plan().holdsRecords())
        || hasReadOwnProgress(task, restoring.handover());
  }

  private void takeInputs(InputSearch.Found found) {
    nextDiscoveryMillis = worker.steadyMillis() + deployment.tuning().discoveryMillis();
    partitions().forEach(found::requireSameTopic);
    for (Task task : found.ready()) {
      if (task.state() instanceof Task.Restoring restoring && task.isRestored()) {
        intake.stop(task.shards);
        RunningTask begun =
            new RunningTask(task, restoring.handover(), this, wiring.new OfTask(task.id));
        task.run(begun);
        intake.start(begun.exchangeFeeds());
        running.add(begun);
        lastStartMillis = worker.steadyMillis();
        LOG.info("Task {} is running", task.id);
      }
    }
    List<Feed> added = new ArrayList<>();
    for (Inputs.Start start : found.starts()) {
      Partition partition = start.input().partition();
      if (requireNonNull(all.get(partition.number() % deployment.width())).state()
          instanceof RunningTask task) {
        added.add(
            task.addInput(start, ClockNote.seen(board.report(task.id).progress(), partition)));
      }
    }
    intake.start(added);
  }

  private void close(Collection<Integer> ids) {
    for (int id : ids) {
      Task task = all.remove(id);
      if (task == null) {
        requireNonNull(opened.remove(id)).close();
        continue;
      }
      if (task.state() instanceof RunningTask ran) {
        running.remove(ran);
        splitSources.close(ran.splits());
        outboxes.close(id);
        exchanges.forEach(exchange -> exchange.detach(id));
        intake.stop(ran.feeds());
      }
      task.shards.forEach(Shard::release);
      retired.add(task);
      intake.stop(task.shards);
      LOG.info("Task {} has left", id);
    }
    closeRetired();
  }

  private void closeRetired() {
    for (Task task : List.copyOf(retired)) {
      if (!task.isWriting() && task.backend.stagedBytes() == 0) {
        retired.remove(task);
        task.backend.close();
      }
    }
  }
}
