package io.millrace.internal.context;

import io.millrace.config.Trigger;
import io.millrace.connect.internal.SourceSpec;
import io.millrace.internal.graph.Node;
import io.millrace.internal.log.Outgoing;
import io.millrace.internal.operator.Calls;
import io.millrace.internal.operator.TaskContext;
import io.millrace.internal.plan.Deployment;
import io.millrace.internal.plan.Plan;
import io.millrace.internal.wire.Stamp;
import io.millrace.internal.wire.Watermarks;
import io.millrace.joins.internal.GlobalRows;
import io.millrace.state.internal.Cache;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Executor;

/**
 * What all the tasks of one worker share, since they commit together. That worker owns it, which
 * assertions check: all that a task does passes through here.
 */
public final class WorkerContext implements TaskContext {
  /**
   * Between steps the worker polls the group, so this is also how long it may keep a rebalance
   * waiting.
   */
  private static final long STEP_MILLIS = 50;

  /** While work is quick, the clock is read only this often. */
  private static final int MAX_CLOCK_STRIDE = 64;

  /** An instance's global tables. */
  public interface Globals {
    <V> GlobalRows<V> rowsOf(SourceSpec<?, V> source);
  }

  private final Deployment deployment;
  private final InstantSource clock;
  private final Blame blame;
  private final Activity activity;
  private final Globals globals;
  private final Cache cache;
  private final Outgoing outgoing = new Outgoing();
  private final Outgoing forSinks;
  private final Calls calls = new Calls(this::readSteadyClock);
  private final AdminCalls adminCalls;
  private final Marks marks = new Marks();
  private final Successors successors = new Successors();
  private final DeadLetters deadLetters;
  private final long commitBytes;
  private final Map<Node<?, ?>, Tally> tallies = new HashMap<>();

  private Counts counts = new Counts();
  private Thread owner = Thread.currentThread();
  private long work;
  private long workLimit = Long.MAX_VALUE;
  private long byteLimit = Long.MAX_VALUE;
  private long unstoredAtSeal;
  private boolean sealAsked;
  private boolean draining;
  private long nowMillis;
  private long steadyMillis;
  private long writeTimeEnd = Long.MAX_VALUE;

  // The write times of the records that operators have taken since the last seal.
  private long earliestWritten = Long.MAX_VALUE;
  private long latestWritten = Long.MIN_VALUE;

  private long timingBeganMillis;
  private long deadlineMillis;
  private int clockStride;
  private int untilClockRead;

  public WorkerContext(
      Deployment deployment,
      InstantSource clock,
      Blame blame,
      Activity activity,
      Globals globals,
      Executor adminCalls) {
    this.adminCalls = new AdminCalls(adminCalls);
    this.globals = globals;
    this.deployment = deployment;
    this.clock = clock;
    this.forSinks =
        deployment.config().trigger().kind() == Trigger.Kind.CONTINUOUS && !deployment.isRun()
            ? new Outgoing()
            : outgoing;
    this.blame = blame;
    this.activity = activity;
    this.cache = new Cache(deployment.memory().cacheBytesPerWorker());
    this.commitBytes = deployment.memory().commitBytes();
    this.nowMillis = clock.millis();
    this.steadyMillis = nowMillis;
    this.deadLetters = new DeadLetters(this, deployment);
    for (Plan.PlannedOperator operator : deployment.plan().operators()) {
      Optional.ofNullable(blame.newAudit(operator.node().label(), nowMillis))
          .ifPresent(audit -> cache.audits.put(operator.name(), audit));
    }
  }

  /** Reads the clock, and gives the work that follows its time. */
  public void startTiming() {
    owner = Thread.currentThread();
    readClock();
    timingBeganMillis = nowMillis;
    deadlineMillis = steadyMillis + STEP_MILLIS;
    clockStride = 1;
    untilClockRead = 1;
  }

  @Override
  public long nowMillis() {
    return nowMillis;
  }

  /**
   * The wall clock, but in a run that reads up to fixed ends, the moment at which they were fixed.
   */
  public long latestWriteTime() {
    return Math.min(nowMillis, writeTimeEnd);
  }

  public void endWriteTimeAt(long millis) {
    writeTimeEnd = millis;
  }

  public long writeTimeOf(Stamp stamp) {
    return stamp.written() == Watermarks.UNKNOWN
        ? latestWriteTime()
        : Math.min(stamp.written(), latestWriteTime());
  }

  public void noteWriteTime(long written) {
    earliestWritten = Math.min(earliestWritten, written);
    latestWritten = Math.max(latestWritten, written);
  }

  /** For what no single record has caused: its event time, within this commit's write times. */
  public long writeTimeNear(long time) {
    return earliestWritten > latestWritten
        ? latestWriteTime()
        : Math.max(earliestWritten, Math.min(time, latestWritten));
  }

  /** The wall clock at the last {@link #startTiming}. */
  public long timingBeganMillis() {
    return timingBeganMillis;
  }

  /** A clock for intervals, which goes on when the wall clock is set back. */
  public long steadyMillis() {
    return steadyMillis;
  }

  public long readSteadyClock() {
    readClock();
    return steadyMillis;
  }

  /** Returns the time that has passed. */
  private long readClock() {
    long before = nowMillis;
    nowMillis = clock.millis();
    long passed = Math.max(0, nowMillis - before);
    steadyMillis += passed;
    return passed;
  }

  @Override
  public boolean shouldYield() {
    assert isOwner();
    if (--untilClockRead <= 0) {
      clockStride = readClock() > 1 ? 1 : Math.min(MAX_CLOCK_STRIDE, 2 * clockStride);
      untilClockRead = clockStride;
    }
    return steadyMillis >= deadlineMillis
        || isCommitFull()
        || calls.isFull()
        || forSinks.bytes() >= commitBytes
        || cache.isOverBudget();
  }

  @Override
  public <V> GlobalRows<V> globalRows(SourceSpec<?, V> source) {
    return globals.rowsOf(source);
  }

  @Override
  public void countLate() {
    counts.late++;
  }

  /** Whether nothing more should be processed before a seal. */
  public boolean isCommitFull() {
    return sealAsked || outgoing.bytes() >= commitBytes || isAtCommitLimit();
  }

  /** State is encoded only at the seal, so until then its growth on the heap stands for it. */
  public boolean isAtCommitLimit() {
    return work >= workLimit
        || outgoing.bytes() + cache.unstoredBytes() - unstoredAtSeal >= byteLimit;
  }

  /** Counts a record that an operator takes, or a timer, window or row that it fires or expires. */
  public void countWork() {
    assert isOwner();
    work++;
  }

  public long work() {
    return work;
  }

  public void beginCommit() {
    work = 0;
    unstoredAtSeal = cache.unstoredBytes();
  }

  /** Makes commits full at so many bytes or so much work. */
  public void limitCommits(long maxBytes, long maxWork) {
    byteLimit = maxBytes;
    workLimit = maxWork;
  }

  public boolean isDraining() {
    return draining;
  }

  public void setDraining(boolean draining) {
    this.draining = draining;
  }

  public void askForSeal() {
    sealAsked = true;
  }

  /** The counts of the commit that is being sealed. */
  public Counts takeCounts() {
    Counts taken = counts;
    tallies.forEach(
        (node, tally) -> {
          taken.of(node).add(tally);
          tally.in = 0;
          tally.out = 0;
        });
    // A key may be loaded ahead and then not be asked for.
    taken.cacheHits = Math.max(0, cache.lookups - cache.misses);
    taken.cacheMisses = cache.misses;
    cache.lookups = 0;
    cache.misses = 0;
    counts = new Counts();
    sealAsked = false;
    earliestWritten = Long.MAX_VALUE;
    latestWritten = Long.MIN_VALUE;
    return taken;
  }

  /** Where a node's records since the last seal are counted. Look it up once, and keep it. */
  public Tally tally(Node<?, ?> node) {
    return tallies.computeIfAbsent(node, unused -> new Tally());
  }

  public Deployment deployment() {
    return deployment;
  }

  public Cache cache() {
    return cache;
  }

  public Outgoing outgoing() {
    assert isOwner();
    return outgoing;
  }

  /** Where sinks write: into the commit, unless the trigger is continuous. */
  public Outgoing forSinks() {
    return forSinks;
  }

  public boolean isContinuous() {
    return forSinks != outgoing;
  }

  public AdminCalls adminCalls() {
    assert isOwner();
    return adminCalls;
  }

  private boolean isOwner() {
    return Thread.currentThread().equals(owner);
  }

  public Successors successors() {
    return successors;
  }

  public Marks marks() {
    return marks;
  }

  public Calls calls() {
    return calls;
  }

  public Counts counts() {
    assert isOwner();
    return counts;
  }

  public DeadLetters deadLetters() {
    return deadLetters;
  }

  public Activity activity() {
    return activity;
  }

  public int stageOf(Node<?, ?> node) {
    return deployment.plan().nodes().indexOf(node) + 1;
  }

  public Blame blame() {
    return blame;
  }
}
