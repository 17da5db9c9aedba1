package io.millrace.joins.internal;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * The partition whose updates of a key count, and the highest time and version that it has shown.
 *
 * <p>A key belongs to the partition that has shown the highest version for it, and all of that
 * partition's updates count, in their order. So the last to count is the same however the
 * partitions interleave. Times stand in where either side has no version.
 */
public record Owner(long partition, long time, long version) {
  public static final long NO_VERSION = Long.MIN_VALUE;

  /**
   * How long a delete can still turn away an older update. Kafka itself keeps a tombstone for one
   * day by default.
   */
  public static final long DELETES_KEPT_MILLIS = Duration.ofDays(7).toMillis();

  /** The owner after this update, or null if it does not count. Ties go to the higher partition. */
  public @Nullable Owner following(@Nullable Owner before) {
    if (before == null) {
      return this;
    }
    if (before.partition == partition) {
      return new Owner(
          partition,
          Math.max(time, before.time),
          version == NO_VERSION ? version : Math.max(version, before.version));
    }
    int order =
        version == NO_VERSION || before.version == NO_VERSION
            ? Long.compare(time, before.time)
            : Long.compare(version, before.version);
    return order > 0 || (order == 0 && partition > before.partition) ? this : null;
  }
}
