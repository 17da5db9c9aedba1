package io.millrace.internal.context;

import io.millrace.internal.log.LogRecord;
import io.millrace.internal.log.Partition;
import io.millrace.internal.operator.OperatorFailure;
import io.millrace.state.internal.Key;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a worker has learnt from failures of user code, for the replay that follows. It owns this.
 */
public final class Blame {
  /** Both are forgotten past this, which costs only another replay. */
  private static final int LIMIT = 1000;

  private record Place(Partition partition, long offset) {
    Place(LogRecord record) {
      this(record.partition(), record.offset());
    }
  }

  private final Map<Place, OperatorFailure> failedRecords = new HashMap<>();
  private final Set<Key> suspectKeys = new HashSet<>();

  /** Notes a failure, and says whether a replay can now do better than last time. */
  public boolean learnFrom(OperatorFailure failure, boolean mayDeadLetter) {
    if (failedRecords.size() + suspectKeys.size() > LIMIT) {
      failedRecords.clear();
      suspectKeys.clear();
    }
    Key suspect = failure.suspect();
    if (suspect != null) {
      return suspectKeys.add(suspect);
    }
    LogRecord origin = failure.origin();
    return mayDeadLetter
        && origin != null
        && failedRecords.putIfAbsent(new Place(origin), failure) == null;
  }

  boolean hasFailedRecords() {
    return !failedRecords.isEmpty();
  }

  @Nullable OperatorFailure failureOf(@Nullable LogRecord record) {
    return failedRecords.isEmpty() || record == null ? null : failedRecords.get(new Place(record));
  }

  public boolean isSuspect(Key key) {
    return !suspectKeys.isEmpty() && suspectKeys.contains(key);
  }
}
