package io.millrace.internal.kafka;

import io.millrace.internal.log.Membership;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.kafka.clients.consumer.ConsumerGroupMetadata;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * A member of a classic consumer group, whose consumer subscribes to the anchor topic and never
 * fetches or commits. One thread owns it.
 *
 * <p>The consumer wraps, delays or swallows what its callbacks throw, so the listener's failure is
 * kept here and thrown when the poll returns.
 */
final class KafkaMembership implements Membership {
  /** The ticket of a member that has completed a rebalance. */
  record Generation(ConsumerGroupMetadata group) implements Ticket {
    @Override
    public int generation() {
      return group.generationId();
    }
  }

  private static final Ticket NO_TICKET = () -> -1;

  private final String group;
  private final String anchorTopic;
  private final Listener listener;
  private final KafkaConsumer<byte[], byte[]> consumer;
  private Ticket ticket = NO_TICKET;
  private @Nullable Throwable failure;
  private boolean closed;

  KafkaMembership(
      Clients clients, String group, String anchorTopic, String name, Listener listener) {
    this.group = group;
    this.anchorTopic = anchorTopic;
    this.listener = listener;
    this.consumer = clients.member(group, name, this);
    consumer.subscribe(List.of(anchorTopic), new Anchors());
  }

  @Override
  public void poll() {
    try {
      consumer.poll(Duration.ZERO);
    } catch (KafkaException | IllegalStateException e) {
      if (failure == null) {
        throw Failures.of("take part in group " + group, e);
      }
    }
    Throwable thrown = failure;
    failure = null;
    if (thrown instanceof Error error) {
      throw error;
    }
    if (thrown instanceof RuntimeException exception) {
      throw exception;
    }
  }

  @Override
  public Ticket ticket() {
    return ticket;
  }

  @Override
  public void close() {
    closed = true;
    Clients.close(consumer);
  }

  String anchorTopic() {
    return anchorTopic;
  }

  byte[] joining() {
    return call(listener::joining);
  }

  Map<String, Share> assign(List<Claim> claims) {
    return call(() -> listener.assign(claims));
  }

  void assigned(Share share, ConsumerGroupMetadata metadata) {
    ticket = new Generation(metadata);
    run(() -> listener.assigned(share));
  }

  private void run(Runnable callback) {
    var unused =
        call(
            () -> {
              callback.run();
              return true;
            });
  }

  /** Throws to make the consumer stop: it must not rejoin for a listener that has just failed. */
  private <T> T call(Supplier<T> callback) {
    if (!closed && failure == null) {
      try {
        return callback.get();
      } catch (RuntimeException | Error e) {
        failure = e;
      }
    }
    throw new KafkaException("The group's listener has failed or is closed", failure);
  }

  private final class Anchors implements ConsumerRebalanceListener {
    @Override
    public void onPartitionsAssigned(Collection<TopicPartition> partitions) {
      consumer.pause(partitions);
      // Any position will do: without one the consumer would ask the group for it.
      partitions.forEach(partition -> consumer.seek(partition, 0));
    }

    @Override
    public void onPartitionsRevoked(Collection<TopicPartition> partitions) {
      // The share that follows in the same poll tells the listener.
    }

    @Override
    public void onPartitionsLost(Collection<TopicPartition> partitions) {
      ticket = NO_TICKET;
      if (!closed) {
        run(listener::lost);
      }
    }
  }
}
