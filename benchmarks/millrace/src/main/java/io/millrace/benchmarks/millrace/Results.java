package io.millrace.benchmarks.millrace;

import io.millrace.benchmarks.millrace.Operators.Item;
import java.util.HashMap;
import java.util.Map;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/**
 * A digest of a job's rows, in any order, that is cheap to compare after each. One thread owns it.
 */
final class Results {
  /** How records make rows. */
  enum Kind {
    /** Each is a row, unless its key starts with {@link #RETRACTS}. */
    EVENTS,
    /** Each replaces its key's row, or with no value, deletes it. */
    TABLE
  }

  /** In front of an event's key, it takes that row back. */
  static final String RETRACTS = "-";

  private final Kind kind;
  private final Map<String, Long> latest = new HashMap<>();
  private long rows;
  private long sum;

  Results(Kind kind) {
    this.kind = kind;
  }

  void add(String key, @Nullable Item item) {
    if (kind == Kind.TABLE) {
      Long before = item == null ? latest.remove(key) : latest.put(key, hash(key, item));
      if (before != null) {
        count(before, -1);
      }
    }
    if (item != null) {
      boolean retracts = kind == Kind.EVENTS && key.startsWith(RETRACTS);
      count(hash(retracts ? key.substring(RETRACTS.length()) : key, item), retracts ? -1 : 1);
    }
  }

  long rows() {
    return rows;
  }

  long digest() {
    return sum;
  }

  boolean matches(Results other) {
    return rows == other.rows && sum == other.sum;
  }

  private void count(long hash, int sign) {
    rows += sign;
    sum += sign * hash;
  }

  private static long hash(String key, Item item) {
    long texts = ((long) key.hashCode() << 32) + item.note().hashCode();
    return new SplittableRandom(new SplittableRandom(texts).nextLong() + item.amount()).nextLong();
  }
}
