package io.millrace.internal.task;

import static java.util.Objects.requireNonNull;

import io.millrace.internal.context.WorkerContext;
import io.millrace.internal.input.Feed;
import io.millrace.internal.log.Outgoing;
import io.millrace.internal.log.Partition;
import io.millrace.internal.log.RecordCursor;
import io.millrace.internal.log.RecordLimit;
import io.millrace.internal.operator.OperatorFailure;
import io.millrace.internal.operator.RecordFailure;
import io.millrace.internal.plan.Deployment;
import io.millrace.internal.plan.Plan;
import io.millrace.internal.query.Mirror;
import io.millrace.state.internal.Audit;
import io.millrace.state.internal.CorruptDataException;
import io.millrace.state.internal.Replica;
import io.millrace.state.internal.Store;
import io.millrace.state.internal.backend.Backend;
import io.millrace.state.internal.backend.StateBatch;
import io.millrace.status.SafeLog;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One operator's state in one task, seen as a copy of a changelog partition. Until the task runs,
 * it is the feed that replays that partition.
 */
public final class Shard extends Feed {
  private static final SafeLog LOG = SafeLog.of(Shard.class);
  private static final byte[] NO_KEY = {};

  /** Null unless the operator allows queries. */
  public final @Nullable Mirror mirror;

  private final Plan.PlannedOperator operator;
  private final Backend backend;
  private final WorkerContext worker;
  private final Replica replica;
  private final Deployment.Changelog changelog;
  private final long openedAt;
  private long end;

  /** When it last held the whole changelog, or began from nothing. Deletes are kept from then. */
  private long wholeAtMillis;

  private StateBatch replayed = new StateBatch();
  private long takenBytes;
  private long storedPosition;
  private @Nullable Store store;

  Shard(
      Plan.PlannedOperator operator,
      Partition partition,
      Backend backend,
      long start,
      long end,
      WorkerContext worker) {
    super(partition, start);
    this.operator = operator;
    this.backend = backend;
    this.worker = worker;
    this.end = end;
    this.replica = new Replica(operator.name());
    this.changelog = requireNonNull(worker.deployment().changelogs().get(operator.name()));
    Replica.Position stored = replica.position(backend);
    if (stored != null && isUsable(stored)) {
      position = stored.offset();
      wholeAtMillis = stored.wallMillis();
      replica.completeDirectories(backend);
    } else {
      replica.erase(backend);
      wholeAtMillis = worker.nowMillis();
    }
    storedPosition = position;
    openedAt = position;
    mirror =
        operator.node().allowsQueries()
            ? new Mirror(operator.name(), backend, end, worker.nowMillis())
            : null;
  }

  private boolean isUsable(Replica.Position stored) {
    String problem = null;
    if (!stored.topicId().equals(changelog.topicId())
        || stored.offset() > end
        || stored.offset() < position) {
      problem = "the topic has been recreated or truncated since";
    } else if (end - stored.offset() > 1
        && worker.nowMillis() - stored.wallMillis() > changelog.tombstoneRetentionMillis()) {
      // One offset left is only the marker of the last commit.
      problem = "deletes since then may have been compacted away";
    }
    if (problem != null) {
      LOG.warn("Rebuilding the local copy of {}: {}", partition, problem);
    }
    return problem == null;
  }

  void restoreTo(long finalEnd) {
    end = finalEnd;
  }

  boolean hasReachedEnd() {
    return position >= end;
  }

  /** A followed changelog grows, as the reader hears. */
  long leftToRestore() {
    return Math.max(end - position, lag());
  }

  long replayedOffsets() {
    return position - openedAt;
  }

  /** An estimate of what is yet to be read or written; endless until something has been read. */
  double bytesLeft() {
    long left = leftToRestore();
    if (left > 0 && replayedOffsets() == 0) {
      return Double.POSITIVE_INFINITY;
    }
    return replayed.bytes()
        + left * (double) (takenBytes + replayed.bytes()) / Math.max(1, replayedOffsets());
  }

  public String operatorName() {
    return operator.name();
  }

  public StateBatch replayed() {
    return replayed;
  }

  long replayedBytes() {
    return replayed.bytes();
  }

  /** What has been replayed since the last call, for the backend. */
  public StateBatch takeReplayed() {
    StateBatch taken = replayed;
    takenBytes += taken.bytes();
    replayed = new StateBatch();
    if (mirror != null) {
      mirror.taken(taken);
    }
    stampPosition(taken);
    return taken;
  }

  @Override
  public void process(RecordCursor record) {
    try {
      replica.replay(
          Objects.requireNonNullElse(record.key().bytes(), NO_KEY),
          record.value().bytes(),
          replayed);
    } catch (CorruptDataException e) {
      if (!worker.blame().isSkipped(partition, record.offset())) {
        throw new RecordFailure(
            "%s cannot restore from %s: %s"
                .formatted(operator.node().label(), record.place().place(), e.getMessage()),
            record.place(),
            e);
      }
      LOG.warn("Restoring without {}, which a skip names", record.place().place());
    }
  }

  /** Ends restoring. */
  Store openStore() {
    store = new Store(operator.name(), backend, worker.cache());
    if (mirror != null) {
      mirror.run();
    }
    return store;
  }

  /** Logs the changes since the last seal. Says whether there were any. */
  public boolean seal() {
    Outgoing.Lane lane = worker.outgoing().lane(partition);
    RecordLimit limit = worker.deployment().recordLimit(partition.topic());
    try {
      requireNonNull(store)
          .seal(
              (key, value) -> {
                if (value != null && key.length + value.length > limit.bytes()) {
                  throw new Audit.TooLarge(
                      key.length + value.length, new Audit.Limit(limit.bytes(), limit.toString()));
                }
                lane.add(key, value);
                if (mirror != null) {
                  mirror.log(key, value);
                }
              });
    } catch (Throwable e) {
      throw OperatorFailure.inState(operator.node().label(), e);
    }
    return lane.isUsed();
  }

  /** Notes how far a commit has written. Returns by how many records the changelog grew. */
  public long committed(Map<Partition, Long> ends) {
    long before = position;
    position = ends.getOrDefault(partition, position);
    return position - before;
  }

  public void checkpoint(StateBatch batch) {
    requireNonNull(store).checkpoint(batch);
  }

  public boolean isAheadOfBackend() {
    return position > storedPosition;
  }

  /** Adds that the batch reflects all that has been committed so far. */
  public void stampPosition(StateBatch batch) {
    if (mirror != null) {
      mirror.overlay().beforeWrite();
    }
    storedPosition = position;
    if (store != null || leftToRestore() == 0) {
      wholeAtMillis = worker.nowMillis();
    }
    replica.setPosition(new Replica.Position(changelog.topicId(), position, wholeAtMillis), batch);
  }

  void release() {
    if (mirror != null) {
      mirror.overlay().close();
    }
    if (store != null) {
      store.release();
    }
  }

  @Override
  public int stage() {
    return worker.stageOf(operator.node());
  }
}
