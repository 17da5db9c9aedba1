package io.millrace.internal.kafka;

import static io.millrace.internal.kafka.Failures.await;
import static java.util.Objects.requireNonNull;

import io.millrace.internal.log.Permission;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Future;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.DescribeConsumerGroupsOptions;
import org.apache.kafka.clients.admin.DescribeTopicsOptions;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.GroupIdNotFoundException;
import org.apache.kafka.common.errors.TransactionalIdNotFoundException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;

/**
 * Asks the cluster what this client may do. Of a resource that does not exist yet, Kafka tells only
 * whether it may be described.
 */
final class Permissions {
  private Permissions() {}

  static List<Permission> denied(Admin admin, Collection<Permission> permissions) {
    // All are asked before any is awaited.
    Map<Permission, Future<Optional<Set<AclOperation>>>> answers = new LinkedHashMap<>();
    permissions.forEach(wanted -> answers.put(wanted, ask(admin, wanted)));
    answers.entrySet().removeIf(answer -> !isDenied(answer.getKey(), answer.getValue()));
    return List.copyOf(answers.keySet());
  }

  private static Future<Optional<Set<AclOperation>>> ask(Admin admin, Permission about) {
    String name = about.name();
    return switch (about.resource()) {
      case TOPIC ->
          admin
              .describeTopics(
                  List.of(name), new DescribeTopicsOptions().includeAuthorizedOperations(true))
              .allTopicNames()
              .thenApply(
                  all -> Optional.ofNullable(requireNonNull(all.get(name)).authorizedOperations()));
      case GROUP ->
          admin
              .describeConsumerGroups(
                  List.of(name),
                  new DescribeConsumerGroupsOptions().includeAuthorizedOperations(true))
              .all()
              .thenApply(
                  all -> Optional.ofNullable(requireNonNull(all.get(name)).authorizedOperations()));
      case WRITER_PREFIX ->
          admin
              .describeTransactions(List.of(name + "any"))
              .all()
              .thenApply(all -> Optional.empty());
    };
  }

  private static boolean isDenied(Permission wanted, Future<Optional<Set<AclOperation>>> answer) {
    try {
      AclOperation operation = AclOperation.valueOf(wanted.operation().name());
      return await(answer).filter(allowed -> !allowed.contains(operation)).isPresent();
    } catch (AuthorizationException e) {
      return true;
    } catch (UnknownTopicOrPartitionException
        | GroupIdNotFoundException
        | TransactionalIdNotFoundException e) {
      return false;
    } catch (KafkaException e) {
      throw Failures.of("check for " + wanted, e);
    }
  }
}
