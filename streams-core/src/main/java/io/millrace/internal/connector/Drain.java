package io.millrace.internal.connector;

import static java.util.Objects.requireNonNull;

import io.millrace.connect.ConnectorException;
import io.millrace.connect.SinkBatch;
import io.millrace.connect.SinkConnector;
import io.millrace.connect.SinkWriter;
import io.millrace.internal.context.WorkerContext;
import io.millrace.internal.log.LogRecord;
import io.millrace.internal.log.RecordBuffer;
import io.millrace.internal.operator.OperatorFailure;
import io.millrace.internal.operator.Outbox;
import io.millrace.internal.wire.SinkPack;
import io.millrace.state.Codec;
import io.millrace.state.internal.CorruptDataException;
import io.millrace.status.SafeLog;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Hands one partition of a sink's committed output to its writer, and takes it through three
 * stages: written, prepared, published. A receipt is published only after it has been committed,
 * and an offset is committed only after it has been published. A worker owns it.
 */
public final class Drain<K, V> {
  private static final SafeLog LOG = SafeLog.of(Drain.class);
  private static final long DUE_CHECK_MILLIS = 100;
  private static final int MAX_PACKS_PER_JOB = 1024;
  private static final int MAX_RECEIPT_BYTES = 1 << 20;

  /** Where a job has left the writer. Its receipt is empty unless there is one to publish. */
  @SuppressWarnings("ArrayRecordComponent")
  private record Report(long written, long prepared, byte[] receipt) {}

  /** In place of a report: the writer has refused one of several packs, and has been closed. */
  private static final Report REFUSED = new Report(-1, -1, new byte[0]);

  private final String label;
  private final SinkConnector<K, V> connector;
  private final LongFunction<SinkConnector.Context> contextAt;
  private final Codec<K> keys;
  private final Codec<V> values;
  private final Outbox outbox;
  private final WorkerContext worker;
  private final ConnectorJob job;

  /** In the complete mode, where a writer must know of tasks that it will not hear from again. */
  private final boolean keepsReceipt;

  private final Deque<LogRecord> queue = new ArrayDeque<>();
  private long queuedBytes;

  /** It starts again at one after a failure, so that a destination that fails often gets on. */
  private int packsPerJob = MAX_PACKS_PER_JOB;

  // Each is the end of some pack, and none is above the one before.
  private long received;
  private long written;
  private long prepared;
  private long published;

  /** All below this is to be published without asking the writer. */
  private long required;

  private Outbox.@Nullable Receipt receipt;
  private boolean receiptIsCommitted = true;
  private boolean isOpen;
  private boolean mustRewind;
  private long dueCheckMillis;

  /** While it looks for the pack that the writer refuses, it prepares so many at a time. */
  private int packsPerTrial;

  private long trialsEnd;
  private long skippedUpTo;

  /** Commits with dead letters of skipped packs, which the writer must not pass before. */
  private int uncommittedSkips;

  /** Only jobs touch it. */
  private @Nullable SinkWriter<K, V> writer;

  /** What the writer has been given since it last prepared. Jobs keep these. */
  private int unpreparedPacks;

  private @Nullable LogRecord lastPack;

  /** Starts at the group's offset, or after the receipt that an earlier owner has committed. */
  public Drain(
      String label,
      SinkConnector<K, V> connector,
      LongFunction<SinkConnector.Context> contextAt,
      Codec<K> keys,
      Codec<V> values,
      Outbox outbox,
      long committed,
      WorkerContext worker,
      ConnectorThreads threads) {
    this.label = label;
    this.connector = connector;
    this.contextAt = contextAt;
    this.keys = keys;
    this.values = values;
    this.outbox = outbox;
    this.worker = worker;
    this.job = new ConnectorJob(label, threads);
    this.keepsReceipt = contextAt.apply(committed).complete();
    Outbox.Receipt stored = outbox.receipt();
    this.receipt = stored != null && (keepsReceipt || stored.offset() > committed) ? stored : null;
    this.published = committed;
    this.prepared = receipt == null ? committed : Math.max(committed, receipt.offset());
    this.written = prepared;
    this.received = prepared;
  }

  public void receive(LogRecord read) {
    LogRecord pack =
        worker.blame().names(read.partition(), read.offset()) ? withoutRows(read) : read;
    queue.add(pack);
    queuedBytes += bytesOf(pack);
    received = Math.max(received, pack.offset() + 1);
  }

  /** The writer still gets the pack's offset, and what ends with it. */
  private LogRecord withoutRows(LogRecord pack) {
    byte[] key = keyOf(pack);
    List<LogRecord> rows = new ArrayList<>();
    try {
      var unused = SinkPack.decode(key);
      SinkPack.rows(valueOf(pack), Codec.bytes(), Codec.bytes())
          .forEach(row -> rows.add(with(pack, row.key(), row.value())));
    } catch (CorruptDataException e) {
      key = new SinkPack(pack.partition().number(), SinkBatch.End.NOTHING).encode();
      rows.add(pack);
    }
    if (pack.offset() >= skippedUpTo) {
      skippedUpTo = pack.offset() + 1;
      rows.forEach(row -> worker.deadLetters().addSkipped(label, pack, row.key(), row.value()));
      uncommittedSkips++;
      worker.counts().afterCommit.add(() -> uncommittedSkips--);
      worker.askForSeal();
    }
    return with(pack, key, null);
  }

  private static LogRecord with(LogRecord pack, byte @Nullable [] key, byte @Nullable [] value) {
    return new LogRecord(pack.partition(), pack.offset(), pack.timestamp(), key, value, List.of());
  }

  private static byte[] keyOf(LogRecord pack) {
    return Objects.requireNonNullElse(pack.key(), new byte[0]);
  }

  private static byte[] valueOf(LogRecord pack) {
    return Objects.requireNonNullElse(pack.value(), new byte[0]);
  }

  public long queuedBytes() {
    return queuedBytes;
  }

  public long written() {
    return written;
  }

  public long published() {
    return published;
  }

  /** The offsets that it has received, and the writer has yet to take. */
  public long unwritten() {
    return Math.max(0, received - written);
  }

  /** Whether the packs from {@link #written} on must be received again. Asking clears it. */
  public boolean takeRewind() {
    boolean asked = mustRewind;
    mustRewind = false;
    return asked;
  }

  /** Has all that it has received published, whatever the writer would like. */
  public void flush() {
    required = received;
  }

  public boolean isFlushed() {
    return published >= required && receipt == null;
  }

  public boolean isBusy() {
    return job.isBusy();
  }

  public Optional<String> trouble() {
    return job.trouble();
  }

  /** Takes a finished job. Says whether that moved anything. */
  public boolean settle(long nowMillis) {
    long before = written + prepared + published;
    job.settle(nowMillis);
    return written + prepared + published != before;
  }

  /** Begins a job, if there is anything to do. */
  public void work(long nowMillis) {
    boolean isTrial = prepared < trialsEnd;
    if (!job.mayStart(nowMillis)
        || uncommittedSkips > 0
        || ((!isOpen || isTrial) && !receiptIsCommitted)) {
      return;
    }
    Outbox.Receipt toPublish = receiptIsCommitted ? receipt : null;
    boolean mayPrepare = receiptIsCommitted;
    boolean mustAsk =
        mayPrepare
            && written > prepared
            && (nowMillis >= dueCheckMillis || isRequired(written, prepared, required));
    if (isOpen && queue.isEmpty() && toPublish == null && !mustAsk) {
      return;
    }
    List<LogRecord> packs = new ArrayList<>();
    while (!queue.isEmpty() && packs.size() < (isTrial ? packsPerTrial : packsPerJob)) {
      queuedBytes -= bytesOf(queue.getFirst());
      packs.add(queue.removeFirst());
    }
    dueCheckMillis = nowMillis + DUE_CHECK_MILLIS;
    Report before = new Report(written, prepared, new byte[0]);
    long goal = isTrial ? prepared + 1 : required;
    job.start(
        () -> run(before, toPublish, packs, mayPrepare, goal),
        after -> {
          if (after.equals(REFUSED)) {
            narrow();
          } else {
            succeeded(toPublish, after);
          }
        },
        this::failed);
  }

  public void close() {
    job.abandon(this::closeWriter);
  }

  private static int bytesOf(LogRecord pack) {
    return RecordBuffer.bytesOf(pack.key(), pack.value(), pack.headers());
  }

  private static boolean isRequired(long written, long prepared, long required) {
    return prepared < required && written >= required;
  }

  private void succeeded(Outbox.@Nullable Receipt justPublished, Report report) {
    isOpen = true;
    packsPerJob = Math.min(MAX_PACKS_PER_JOB, 2 * packsPerJob);
    if (justPublished != null) {
      receipt = null;
      if (!keepsReceipt) {
        outbox.clear();
      }
      published = prepared;
    }
    written = report.written();
    prepared = report.prepared();
    if (report.receipt().length > 0) {
      receipt = new Outbox.Receipt(prepared, report.receipt());
      outbox.keep(receipt);
      receiptIsCommitted = false;
      worker.counts().afterCommit.add(() -> receiptIsCommitted = true);
    } else if (receipt == null) {
      published = prepared;
    }
  }

  /** Halves the packs that are prepared together, until the one that is refused is alone. */
  private void narrow() {
    packsPerTrial = Math.min(MAX_PACKS_PER_JOB, unpreparedPacks / 2);
    LOG.warn("{} has refused one of {} packs. Trying fewer at a time", label, unpreparedPacks);
    trialsEnd = requireNonNull(lastPack).offset() + 1;
    failed();
  }

  private void failed() {
    isOpen = false;
    written = prepared;
    queue.clear();
    packsPerJob = 1;
    queuedBytes = 0;
    mustRewind = true;
  }

  /** Runs off the worker, as do the methods below. */
  private Report run(
      Report before,
      Outbox.@Nullable Receipt toPublish,
      List<LogRecord> packs,
      boolean mayPrepare,
      long goal)
      throws IOException {
    boolean onRows = false;
    try {
      long durable = before.prepared();
      if (writer == null) {
        unpreparedPacks = 0;
        writer = connector.open(contextAt.apply(durable));
        durable = Math.max(durable, writer.storedPosition());
      }
      if (toPublish != null) {
        writer.publish(toPublish.bytes());
      }
      onRows = true;
      long end = write(writer, packs, Math.max(durable, before.written()));
      if (mayPrepare && end > durable && (isRequired(end, durable, goal) || writer.isDue())) {
        byte[] made = writer.prepare();
        unpreparedPacks = 0;
        return new Report(end, end, checked(made));
      }
      return new Report(end, durable, new byte[0]);
    } catch (Throwable e) {
      closeWriter();
      if (onRows && unpreparedPacks > 0 && !ConnectorJob.isRetriable(e)) {
        OperatorFailure.rethrowIfTheJvms(e);
        if (unpreparedPacks > 1) {
          return REFUSED;
        }
        LogRecord pack = requireNonNull(lastPack);
        job.blame(
            new ConnectorJob.Culprit(
                " on the pack of rows at " + pack.place(),
                pack.partition().skip(pack.offset(), pack.offset())));
      }
      throw e;
    }
  }

  /** Returns the offset that has been reached. */
  private long write(SinkWriter<K, V> to, List<LogRecord> packs, long from) throws IOException {
    long reached = from;
    for (LogRecord record : packs) {
      if (record.offset() >= reached) {
        unpreparedPacks++;
        lastPack = with(record, null, null);
        SinkPack pack = SinkPack.decode(keyOf(record));
        var rows = SinkPack.rows(valueOf(record), keys, values);
        to.write(new SinkBatch<>(rows, reached, record.offset() + 1, pack.task(), pack.end()));
        reached = record.offset() + 1;
      }
    }
    return reached;
  }

  private static byte[] checked(byte[] receipt) {
    if (receipt.length > MAX_RECEIPT_BYTES) {
      throw ConnectorException.fatal(
          "its receipt of "
              + receipt.length
              + " bytes is over the limit of 1 MiB. Have it prepare more often",
          null);
    }
    return receipt;
  }

  private void closeWriter() {
    ConnectorJob.closeQuietly(writer);
    writer = null;
  }
}
