package io.millrace.internal.input;

import io.millrace.internal.context.WorkerContext;
import io.millrace.internal.log.Log;
import io.millrace.internal.log.LogAppender;
import io.millrace.internal.log.LogRecord;
import io.millrace.internal.log.Partition;
import io.millrace.internal.log.RecordBuffer;
import io.millrace.internal.upgrade.MetaTopic;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;

/**
 * Writes the dead letters of the records that global tables skip. These tables commit nothing, and
 * every instance reads them at each start, so the meta topic says which letters have been written.
 * It is used under the tables' lock.
 */
final class GlobalLetters {
  private final WorkerContext context;
  private final Log log;
  private final MetaTopic meta;
  private final Map<Partition, LongSummaryStatistics> skipped = new HashMap<>();

  /** They outlast a failure to write them, since their records are not read again. */
  private final List<RecordBuffer> unsent = new ArrayList<>();

  GlobalLetters(WorkerContext context, Log log) {
    this.context = context;
    this.log = log;
    this.meta = new MetaTopic(log, context.deployment().config().applicationId());
    context.deadLetters().keepOnlySkipped(this::isNews);
  }

  private boolean isNews(LogRecord record) {
    if (skipped.isEmpty() && !meta.isReported(record.partition(), record.offset())) {
      meta.read();
    }
    if (meta.isReported(record.partition(), record.offset())) {
      return false;
    }
    skipped
        .computeIfAbsent(record.partition(), unused -> new LongSummaryStatistics())
        .accept(record.offset());
    return true;
  }

  /** Writes those that have gathered. */
  void write() {
    if (skipped.isEmpty()) {
      return;
    }
    unsent.addAll(context.outgoing().take());
    try (LogAppender appender =
        log.appender(context.deployment().config().applicationId() + ":global")) {
      unsent.forEach(appender::send);
      appender.flush();
    }
    unsent.clear();
    skipped.forEach(
        (partition, offsets) ->
            meta.note(
                MetaTopic.SkipEvent.REPORTED, partition.skip(offsets.getMin(), offsets.getMax())));
    skipped.clear();
  }
}
