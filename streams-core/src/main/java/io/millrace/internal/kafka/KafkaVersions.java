package io.millrace.internal.kafka;

import io.millrace.internal.log.LogException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListTransactionsOptions;
import org.apache.kafka.clients.admin.TransactionState;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.errors.UnsupportedVersionException;
import org.jspecify.annotations.Nullable;

/**
 * Refuses clients and brokers that lack what Millrace uses. It tries features and reads no version
 * numbers: brokers tell none, and vendors number their builds in their own ways.
 */
final class KafkaVersions {
  static final String BROKER_ADVICE =
      "Millrace needs brokers of Kafka 3.0 or later, or a service with all their features. Upgrade the brokers.";

  /** The first came in 4.1. The second is the classic group protocol's, which 6.0 is to remove. */
  private static final List<String> CLIENT_CLASSES =
      List.of(
          "org.apache.kafka.clients.consumer.CloseOptions",
          "org.apache.kafka.clients.consumer.ConsumerPartitionAssignor");

  private KafkaVersions() {}

  /** Call before any class that an older client lacks is loaded. */
  static void requireClient() {
    for (String name : CLIENT_CLASSES) {
      try {
        Class.forName(name, false, Admin.class.getClassLoader());
      } catch (ClassNotFoundException e) {
        throw LogException.fatal(
            "Millrace needs kafka-clients 4.1 or later, with the classic group protocol, but the class path has %s. Set the version of org.apache.kafka:kafka-clients in the build; under Spring Boot, with the property kafka.version."
                .formatted(clientJar()),
            null);
      }
    }
  }

  /**
   * Starts to ask all brokers for their open transactions, which came in 3.0. The result is the
   * refusal of the first to answer, or null. A broker that is down must not hold up a start.
   */
  static CompletableFuture<@Nullable LogException> askBrokers(Admin admin, int timeoutMs) {
    var options = new ListTransactionsOptions().filterStates(List.of(TransactionState.ONGOING));
    return admin
        .listTransactions(options.timeoutMs(timeoutMs))
        .byBrokerId()
        .toCompletionStage()
        .thenCompose(KafkaVersions::firstOf)
        .<@Nullable LogException>handle(
            (answer, failure) ->
                failure != null && Failures.isCausedBy(failure, UnsupportedVersionException.class)
                    ? LogException.fatal(
                        "The cluster cannot list transactions. " + BROKER_ADVICE, failure)
                    : null)
        .toCompletableFuture();
  }

  /** Without ids, local state could not be told from that of a topic which has been replaced. */
  static String requireId(String topic, @Nullable Uuid id) {
    if (id == null || id.equals(Uuid.ZERO_UUID)) {
      throw LogException.fatal(
          "The cluster gives the topic '%s' no id. %s If they are upgraded, raise their inter.broker.protocol.version too."
              .formatted(topic, BROKER_ADVICE),
          null);
    }
    return id.toString();
  }

  private static CompletableFuture<Object> firstOf(Map<Integer, ? extends KafkaFuture<?>> answers) {
    return answers.isEmpty()
        ? CompletableFuture.completedFuture(answers)
        : CompletableFuture.anyOf(
            answers.values().stream()
                .map(answer -> answer.toCompletionStage().toCompletableFuture())
                .toArray(CompletableFuture<?>[]::new));
  }

  private static String clientJar() {
    var source = Admin.class.getProtectionDomain().getCodeSource();
    return source == null ? "another" : String.valueOf(source.getLocation());
  }
}
