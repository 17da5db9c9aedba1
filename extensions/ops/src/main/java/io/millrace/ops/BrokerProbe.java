package io.millrace.ops;

import io.millrace.config.Config;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.DescribeClusterOptions;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.errors.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * Asks whether any broker answers. An instance notices an outage only when a call times out, and
 * for that half minute it looks as if it had no input. Thread-safe.
 */
final class BrokerProbe implements AutoCloseable {
  private final Config config;
  private final DescribeClusterOptions patience;
  private @Nullable Admin admin;
  private @Nullable KafkaFuture<?> question;
  private volatile boolean unanswered;
  private boolean closed;

  BrokerProbe(Config config, Duration patience) {
    this.config = config;
    this.patience = new DescribeClusterOptions().timeoutMs((int) patience.toMillis());
  }

  /** Whether the last question timed out. */
  boolean isUnanswered() {
    return unanswered;
  }

  /** Does not wait. Does nothing while a question is open. */
  synchronized void ask() {
    if (closed || (question != null && !question.isDone())) {
      return;
    }
    if (admin == null) {
      Map<String, Object> settings = new HashMap<>(config.adminSettings());
      // Two clients of one name would clash in JMX.
      settings.computeIfPresent("client.id", (key, name) -> name + "-status");
      admin = Admin.create(settings);
    }
    question =
        admin
            .describeCluster(patience)
            .nodes()
            .whenComplete((nodes, failure) -> unanswered = failure instanceof TimeoutException);
  }

  @Override
  public synchronized void close() {
    closed = true;
    if (admin != null) {
      admin.close(Duration.ZERO);
    }
  }
}
