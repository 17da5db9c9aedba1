package io.millrace.config;

import com.sun.management.OperatingSystemMXBean;
import java.lang.management.ManagementFactory;
import org.apache.kafka.common.config.ConfigException;

/** The memory budget's default and its limits. */
final class MemoryBudget {
  private static final long MIN_BYTES = 64 << 10;
  // Where the heap may fill the whole container, a budget of nearly nothing would only crawl.
  private static final long MIN_DEFAULT_BYTES = 16 << 20;
  private static final int DEFAULT_PERCENT_OF_HEAP = 40;
  private static final int MAX_PERCENT_OF_HEAP = 75;

  private static final long HEAP_BYTES = Runtime.getRuntime().maxMemory();
  // The JVM reports the container's limit here, if there is one.
  private static final long MACHINE_BYTES =
      ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getTotalMemorySize();

  private MemoryBudget() {}

  static long byDefault() {
    return byDefault(HEAP_BYTES, MACHINE_BYTES);
  }

  /** Part of the budget is native memory, so it has to fit beside a full heap as well as in it. */
  static long byDefault(long heapBytes, long machineBytes) {
    long besideHeap = Math.max(MIN_DEFAULT_BYTES, machineBytes - heapBytes);
    return Math.min(heapBytes / 100 * DEFAULT_PERCENT_OF_HEAP, besideHeap);
  }

  static long checked(long bytes) {
    if (bytes < MIN_BYTES) {
      throw new ConfigException(Settings.MEMORY_BUDGET, bytes, "must be at least 64k");
    }
    if (bytes > HEAP_BYTES / 100 * MAX_PERCENT_OF_HEAP) {
      throw new ConfigException(
          Settings.MEMORY_BUDGET,
          bytes,
          "is over %d%% of the JVM's maximum heap of %dm: lower it, or raise -Xmx"
              .formatted(MAX_PERCENT_OF_HEAP, HEAP_BYTES >> 20));
    }
    return bytes;
  }
}
