package io.millrace.internal.kafka;

import io.millrace.internal.log.Membership;
import io.millrace.status.Listener;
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
import org.apache.kafka.common.errors.FencedInstanceIdException;
import org.jspecify.annotations.Nullable;

/**
 * A static member of a classic consumer group, whose consumer subscribes to the anchor topic and
 * never fetches or commits. One thread owns it.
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

  private static final Duration FENCING_MEMORY = Duration.ofMinutes(1);

  /** Between rebalances there is nothing to hear, and a poll costs as much as a small batch. */
  private static final Duration SETTLED_POLL = Duration.ofMillis(20);

  private final Clients clients;
  private final String group;
  private final String anchorTopic;
  private final String name;
  private final Listener listener;
  private KafkaConsumer<byte[], byte[]> consumer;
  private Ticket ticket = NO_TICKET;
  private @Nullable Throwable failure;
  private boolean mustRejoin;
  private boolean settled;
  private long polledAtNanos;
  private int fencings;
  private long fencedAtNanos;
  private boolean closed;

  KafkaMembership(
      Clients clients, String group, String anchorTopic, String name, Listener listener) {
    this.clients = clients;
    this.group = group;
    this.anchorTopic = anchorTopic;
    this.name = name;
    this.listener = listener;
    this.consumer = subscribe();
  }

  private KafkaConsumer<byte[], byte[]> subscribe() {
    KafkaConsumer<byte[], byte[]> member = clients.member(group, name, this);
    member.subscribe(List.of(anchorTopic), new Anchors());
    return member;
  }

  @Override
  public void poll() {
    if (settled && !mustRejoin && System.nanoTime() - polledAtNanos < SETTLED_POLL.toNanos()) {
      return;
    }
    polledAtNanos = System.nanoTime();
    try {
      if (mustRejoin) {
        consumer.enforceRebalance();
      }
      consumer.poll(Duration.ZERO);
    } catch (KafkaException | IllegalStateException e) {
      if (Failures.isCausedBy(e, FencedInstanceIdException.class)) {
        startAfresh(e);
      } else if (failure == null) {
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
  public void rejoin() {
    mustRejoin = true;
  }

  @Override
  public void close() {
    closed = true;
    Clients.close(consumer);
  }

  private void startAfresh(RuntimeException fenced) {
    fencings = System.nanoTime() - fencedAtNanos < FENCING_MEMORY.toNanos() ? fencings + 1 : 1;
    fencedAtNanos = System.nanoTime();
    if (fencings == MAX_FENCINGS_IN_A_ROW) {
      throw Membership.twinFound(fenced);
    }
    Clients.close(consumer);
    consumer = subscribe();
    lose();
  }

  private void lose() {
    boolean hadTicket = ticket instanceof Generation;
    ticket = NO_TICKET;
    if (hadTicket && !closed) {
      run(listener::lost);
    }
  }

  String anchorTopic() {
    return anchorTopic;
  }

  byte[] joining() {
    mustRejoin = false;
    settled = false;
    return call(listener::joining);
  }

  Map<String, Share> assign(List<Claim> claims) {
    return call(() -> listener.assign(claims));
  }

  /**
   * Takes a share that was made for the given member. If that is the one whose place this has
   * taken, no leader has seen this one's note, so it joins again, now with a claim to those tasks.
   */
  void assigned(Share share, String madeFor, ConsumerGroupMetadata metadata) {
    if (ticket instanceof Generation last && !last.group().memberId().equals(metadata.memberId())) {
      lose();
    }
    if (!madeFor.equals(metadata.memberId())) {
      rejoin();
      return;
    }
    ticket = new Generation(metadata);
    settled = true;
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
      lose();
    }
  }
}
