package io.millrace.internal.task;

import static java.util.Objects.requireNonNull;

import io.millrace.internal.exchange.Exchange;
import io.millrace.internal.exchange.ProgressBoard;
import io.millrace.internal.exchange.WorkerContext;
import io.millrace.internal.log.Committed;
import io.millrace.internal.log.Log;
import io.millrace.internal.log.LogException;
import io.millrace.internal.log.LogRecord;
import io.millrace.internal.log.Partition;
import io.millrace.internal.plan.Deployment;
import io.millrace.state.internal.backend.Backend;
import io.millrace.state.internal.backend.Storage;
import io.millrace.status.MillraceException;
import io.millrace.status.Status;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The tasks of one worker, from being given to being let go. That worker owns them. */
public final class Tasks implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Tasks.class);

  final WorkerContext worker;
  final Intake intake;
  final ProgressBoard board;
  final List<Exchange> exchanges;
  final List<Task> running = new ArrayList<>();

  /** When a task last began to run. */
  long lastStartMillis;

  private final Deployment deployment;
  private final Log log;
  private final Storage storage;
  private final Wiring wiring;
  private final NavigableMap<Integer, Task> all = new TreeMap<>();
  private final List<Feed> progressFeeds = new ArrayList<>();
  private long nextDiscoveryMillis;

  public Tasks(WorkerContext worker, Intake intake, Log log, Storage storage) {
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
    this.wiring = new Wiring(log, worker, exchanges);
  }

  public Set<Integer> ids() {
    return all.keySet();
  }

  public boolean areRunning(Set<Integer> share) {
    return running.size() == share.size() && all.keySet().equals(share);
  }

  /** Starts to restore these tasks, except any whose state another worker here has yet to close. */
  public void open(Set<Integer> ids) {
    Task.Handover handover = handover(ids);
    if (progressFeeds.isEmpty()) {
      readProgress();
    }
    for (int id : ids) {
      Backend backend = storage.open(id);
      if (backend != null) {
        Task task = new Task(id, backend, handover, deployment);
        all.put(id, task);
        task.beginRestoring(worker);
        intake.start(task.shards.stream().filter(shard -> shard.leftToRestore() > 0).toList());
        LOG.info("Task {} has {} changelog offsets to restore", id, task.leftToRestore());
      }
    }
  }

  /**
   * Runs the tasks that have restored, and now and then looks for new inputs. Says whether any
   * began.
   */
  public boolean maintain() {
    List<Task> ready =
        running.size() == all.size()
            ? List.of()
            : all.values().stream().filter(this::isReadyToRun).toList();
    for (Task task : ready) {
      intake.stop(task.shards);
      task.beginRunning(wiring.new OfTask(task.id), exchanges);
      intake.start(task.exchangeFeeds);
      running.add(task);
      lastStartMillis = worker.nowMillis();
      LOG.info("Task {} is running", task.id);
    }
    if (!ready.isEmpty() || (!running.isEmpty() && worker.nowMillis() >= nextDiscoveryMillis)) {
      discoverInputs();
      nextDiscoveryMillis = worker.nowMillis() + deployment.tuning().discoveryMillis();
    }
    return !ready.isEmpty();
  }

  /** Lets tasks go. Nothing of theirs may be unsealed or in flight. */
  public void close(Collection<Integer> ids) {
    for (int id : ids) {
      Task task = requireNonNull(all.remove(id));
      running.remove(task);
      exchanges.forEach(exchange -> exchange.detach(id));
      task.shards.forEach(Shard::release);
      task.backend.close();
      intake.stop(task.shards);
      intake.stop(task.committingFeeds());
      LOG.info("Task {} has been handed over", id);
    }
  }

  /** Drops all that is not committed. No checkpoint may be in flight. */
  @Override
  public void close() {
    all.values().forEach(task -> task.backend.close());
    all.clear();
  }

  public List<Status.Task> status() {
    return all.values().stream().map(Task::status).toList();
  }

  long progressPosition(int task) {
    return progressFeeds.get(task).position;
  }

  /** The offsets come first: asking for them waits out the earlier owner's last transaction. */
  private Task.Handover handover(Set<Integer> ids) {
    List<Partition> anchors =
        ids.stream().map(id -> new Partition(deployment.topics().progress(), id)).toList();
    List<Partition> exchanged = new ArrayList<>();
    List<Partition> changelogs = new ArrayList<>();
    List<Partition> withEnds = new ArrayList<>(anchors);
    for (Exchange exchange : exchanges) {
      ids.forEach(
          id ->
              changelogs.add(
                  new Partition(deployment.topics().changelog(exchange.planned().name()), id)));
      if (exchange.planned().hasExchange()) {
        ids.forEach(id -> exchanged.add(exchange.partition(id)));
        IntStream.range(0, deployment.width()).forEach(id -> withEnds.add(exchange.partition(id)));
      }
    }
    withEnds.addAll(changelogs);
    // Purging follows committing, so these are never past the offsets that are read after them.
    Map<Partition, Long> oldest = log.startOffsets(exchanged);
    Task.Handover handover =
        new Task.Handover(
            committed(Stream.concat(anchors.stream(), exchanged.stream()).toList()),
            log.startOffsets(changelogs),
            log.endOffsets(withEnds));
    oldest.forEach((partition, first) -> checkHeld(partition, first, handover));
    return handover;
  }

  private void checkHeld(Partition exchange, long first, Task.Handover handover) {
    Committed last = handover.committed().get(exchange);
    Partition anchor = new Partition(deployment.topics().progress(), exchange.number());
    long position = last == null ? 0 : last.offset();
    long end = requireNonNull(handover.ends().get(exchange));
    if (position < first && !handover.committed().containsKey(anchor)) {
      throw offsetsGone(exchange.number());
    }
    if (position < first || position > end) {
      throw new MillraceException(
          "The exchange %s is to be read from offset %d, but now holds only %d to %d, so records are gone. Start afresh with a new application id"
              .formatted(exchange, position, first, end));
    }
  }

  private Map<Partition, Committed> committed(List<Partition> partitions) {
    return log.committed(deployment.config().applicationId(), partitions);
  }

  private void readProgress() {
    List<Partition> partitions =
        IntStream.range(0, deployment.width())
            .mapToObj(id -> new Partition(deployment.topics().progress(), id))
            .toList();
    Map<Partition, Long> starts = log.startOffsets(partitions);
    for (Partition partition : partitions) {
      progressFeeds.add(
          new Feed(partition, requireNonNull(starts.get(partition))) {
            @Override
            void process(LogRecord record) {
              board.receive(record);
            }
          });
    }
    intake.start(progressFeeds);
  }

  private boolean isReadyToRun(Task task) {
    if (task.isRunning()
        || task.shards.stream().anyMatch(shard -> shard.waiting || shard.leftToRestore() > 0)) {
      return false;
    }
    if (task.hasCommittedBefore()) {
      return true;
    }
    // A task's first commit always holds a progress record.
    if (board.hasHeardFrom(task.id)) {
      throw committed(List.of(task.anchor)).isEmpty()
          ? offsetsGone(task.id)
          : LogException.retriable("Another worker has taken over task " + task.id, null);
    }
    return progressPosition(task.id) >= task.anchorEndAtHandover();
  }

  private MillraceException offsetsGone(int task) {
    return new MillraceException(
        "Task %d has run before, but the offsets of the group '%s' are gone: they were deleted, or expired while no instance ran. Reading the inputs again would count records twice. Restore the offsets, or start afresh with a new application id"
            .formatted(task, deployment.config().applicationId()));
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
        if (now == null || !now.topicId().equals(feed.topicId)) {
          throw LogException.retriable(
              "The input topic '" + feed.partition.topic() + "' has been deleted", null);
        }
      }
    }
    List<Feed> added = new ArrayList<>();
    for (Inputs.Start start : Inputs.starts(log, deployment, List.copyOf(unread.values()))) {
      added.add(
          requireNonNull(all.get(start.input().partition().number() % deployment.width()))
              .addInput(start));
    }
    intake.start(added);
  }
}
