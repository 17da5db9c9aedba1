package io.millrace.internal.kafka;

import io.millrace.internal.log.LogException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.CommitFailedException;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.InvalidRecordException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.ApplicationRecoverableException;
import org.apache.kafka.common.errors.AuthenticationException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.InconsistentGroupProtocolException;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.InvalidConfigurationException;
import org.apache.kafka.common.errors.InvalidReplicationFactorException;
import org.apache.kafka.common.errors.InvalidRequestException;
import org.apache.kafka.common.errors.InvalidSessionTimeoutException;
import org.apache.kafka.common.errors.InvalidTimestampException;
import org.apache.kafka.common.errors.InvalidTxnStateException;
import org.apache.kafka.common.errors.OutOfOrderSequenceException;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.common.errors.RebalanceInProgressException;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.TransactionAbortableException;
import org.apache.kafka.common.errors.TransactionAbortedException;
import org.apache.kafka.common.errors.UnknownServerException;
import org.apache.kafka.common.errors.UnsupportedVersionException;

/** Sorts the clients' exceptions into retriable and fatal, and adds the fix. */
final class Failures {
  private static final int MAX_CAUSES = 16;

  // Fencing and a stale generation count too: they may only mean a timeout or a rebalance.
  private static final List<Class<? extends Throwable>> PASSING =
      List.of(
          RetriableException.class,
          ApplicationRecoverableException.class,
          CommitFailedException.class,
          RebalanceInProgressException.class,
          InvalidTxnStateException.class,
          OutOfOrderSequenceException.class,
          TransactionAbortableException.class,
          TransactionAbortedException.class,
          UnknownServerException.class);

  private static final Map<Class<? extends Throwable>, String> FIXES =
      Map.of(
          AuthenticationException.class,
          "Check the credentials, and the security.protocol, sasl.* and ssl.* settings.",
          AuthorizationException.class,
          "Grant this client access to its inputs and outputs, and to the topics, group and"
              + " transactional ids that start with the application id.",
          OffsetOutOfRangeException.class,
          "The log does not hold that offset: retention removed unread records, or the topic was"
              + " recreated. Nothing was skipped; reset the application's offsets to go on.",
          InvalidReplicationFactorException.class,
          "Start more brokers, or set a lower topic.replication.factor.",
          InvalidSessionTimeoutException.class,
          "Set kafka.consumer.session.timeout.ms between the brokers'"
              + " group.min.session.timeout.ms and group.max.session.timeout.ms.",
          InconsistentGroupProtocolException.class,
          "Another kind of application uses this group: choose another application.id.",
          InvalidTimestampException.class,
          "Correct the record's timestamp, or widen the topic's message.timestamp.after.max.ms or"
              + " message.timestamp.before.max.ms.",
          InvalidRecordException.class,
          "The topic refuses this record; a compacted one takes no record without a key.",
          PolicyViolationException.class,
          "The cluster's policy forbids it: ask its administrator.",
          UnsupportedVersionException.class,
          KafkaVersions.BROKER_ADVICE);

  /** Exact classes: failures to log in and to be authorized are subclasses of the second. */
  private static final Set<Class<?>> REFUSED_SETTINGS =
      Set.of(
          PolicyViolationException.class,
          InvalidConfigurationException.class,
          InvalidRequestException.class);

  private Failures() {}

  /** Runs a call to a client. The action completes "Could not ...". */
  static <T> T attempt(String action, Supplier<T> call) {
    try {
      return call.get();
    } catch (KafkaException e) {
      throw of(action, e);
    }
  }

  /** Waits for a client's future, which its own timeout bounds. Throws {@link KafkaException}. */
  static <T> T await(Future<T> future) {
    try {
      return future.get();
    } catch (ExecutionException e) {
      throw e.getCause() instanceof KafkaException cause ? cause : new KafkaException(e.getCause());
    } catch (InterruptedException e) {
      throw new InterruptException(e);
    }
  }

  static void sleep(Duration time) {
    try {
      TimeUnit.NANOSECONDS.sleep(time.toNanos());
    } catch (InterruptedException e) {
      throw of("wait for Kafka", new InterruptException(e));
    }
  }

  static LogException of(String action, RuntimeException failure) {
    String start = "Could not " + action + ": ";
    List<Throwable> causes = causes(failure).toList();
    for (Throwable cause : causes) {
      if (isThrownIn(cause, "JaasConfig")) {
        // Without the cause, which quotes the text around the mistake: often the password.
        return LogException.fatal(
            start + "sasl.jaas.config is malformed. Check its quotes and final semicolon.", null);
      }
      // The admin client trips over its own retry if a broker dies in a call to all of them.
      if (cause instanceof IllegalArgumentException && isThrownIn(cause, "AllBrokersStrategy")) {
        return LogException.retriable(start + "a broker went away.", failure);
      }
      for (var fix : FIXES.entrySet()) {
        if (fix.getKey().isInstance(cause)) {
          String message = start + sentence(cause) + " " + fix.getValue();
          return cause instanceof OffsetOutOfRangeException
              ? LogException.offsetGone(message, failure)
              : LogException.fatal(message, failure);
        }
      }
    }
    String message = start + sentence(causes.get(causes.size() - 1));
    return PASSING.stream().anyMatch(type -> isCausedBy(failure, type))
        ? LogException.retriable(message, failure)
        : LogException.fatal(message, failure);
  }

  static LogException ofCreating(String topic, KafkaException failure) {
    return REFUSED_SETTINGS.contains(failure.getClass())
        ? LogException.topicRefused(topic, String.valueOf(failure.getMessage()), failure)
        : of("create topic " + topic, failure);
  }

  static boolean isCausedBy(Throwable failure, Class<? extends Throwable> type) {
    return causes(failure).anyMatch(type::isInstance);
  }

  private static Stream<Throwable> causes(Throwable failure) {
    return Stream.iterate(failure, Objects::nonNull, Throwable::getCause).limit(MAX_CAUSES);
  }

  private static boolean isThrownIn(Throwable cause, String className) {
    return Stream.of(cause.getStackTrace()).anyMatch(at -> at.getClassName().endsWith(className));
  }

  private static String sentence(Throwable cause) {
    String text = cause.getClass().getSimpleName() + ": " + cause.getMessage();
    return text.endsWith(".") ? text : text + ".";
  }
}
