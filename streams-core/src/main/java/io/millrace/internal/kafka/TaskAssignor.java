package io.millrace.internal.kafka;

import static java.util.Objects.requireNonNull;

import io.millrace.internal.log.Membership.Claim;
import io.millrace.internal.log.Membership.Share;
import io.millrace.state.internal.ByteReader;
import io.millrace.state.internal.ByteWriter;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.ConsumerGroupMetadata;
import org.apache.kafka.clients.consumer.ConsumerPartitionAssignor;
import org.apache.kafka.common.Cluster;
import org.apache.kafka.common.Configurable;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.utils.Utils;
import org.jspecify.annotations.Nullable;

/**
 * Translates the consumer's assignment protocol for a {@link KafkaMembership}, on its thread. It is
 * public only because the consumer creates it by reflection.
 *
 * <p>A subscription's data is the generation of the member's last share, then its note. The
 * consumer's own generation will not do: it also moves in a rebalance whose share never came. An
 * assignment's data is the id of the member that it was made for, then its note.
 */
public final class TaskAssignor implements ConsumerPartitionAssignor, Configurable {
  static final String MEMBERSHIP = "millrace.membership";

  private @Nullable KafkaMembership membership;

  @Override
  public void configure(Map<String, ?> settings) {
    membership = (KafkaMembership) settings.get(MEMBERSHIP);
  }

  /** Holds the format's version: brokers admit only members that share a protocol's name. */
  @Override
  public String name() {
    return "millrace-1";
  }

  @Override
  public List<RebalanceProtocol> supportedProtocols() {
    return List.of(RebalanceProtocol.COOPERATIVE);
  }

  @Override
  public ByteBuffer subscriptionUserData(Set<String> topics) {
    byte[] note = member().joining();
    int generation = member().ticket().generation();
    return ByteBuffer.allocate(Integer.BYTES + note.length).putInt(generation).put(note).flip();
  }

  @Override
  public GroupAssignment assign(Cluster cluster, GroupSubscription group) {
    List<Claim> claims = new ArrayList<>();
    new TreeMap<>(group.groupSubscription())
        .forEach(
            (id, subscription) -> {
              ByteBuffer data = subscription.userData().duplicate();
              Set<Integer> tasks = tasks(subscription.ownedPartitions());
              claims.add(new Claim(id, data.getInt(), tasks, Utils.toArray(data)));
            });
    Map<String, Assignment> assignments = new HashMap<>();
    member().assign(claims).forEach((id, share) -> assignments.put(id, toKafka(id, share)));
    return new GroupAssignment(assignments);
  }

  @Override
  public void onAssignment(Assignment assignment, ConsumerGroupMetadata metadata) {
    ByteReader data = new ByteReader(Utils.toArray(assignment.userData()));
    String madeFor = data.readString();
    member()
        .assigned(new Share(tasks(assignment.partitions()), data.readBytes()), madeFor, metadata);
  }

  private Assignment toKafka(String memberId, Share share) {
    String topic = member().anchorTopic();
    return new Assignment(
        share.tasks().stream().map(task -> new TopicPartition(topic, task)).toList(),
        ByteBuffer.wrap(new ByteWriter().writeString(memberId).writeBytes(share.note()).toArray()));
  }

  private static Set<Integer> tasks(List<TopicPartition> anchors) {
    return anchors.stream()
        .map(TopicPartition::partition)
        .collect(Collectors.toCollection(TreeSet::new));
  }

  private KafkaMembership member() {
    return requireNonNull(membership);
  }
}
