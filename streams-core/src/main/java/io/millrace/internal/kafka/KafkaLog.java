package io.millrace.internal.kafka;

import static io.millrace.internal.kafka.Failures.attempt;
import static io.millrace.internal.kafka.Failures.await;
import static java.util.Objects.requireNonNull;

import io.millrace.config.Config;
import io.millrace.internal.log.Committed;
import io.millrace.internal.log.Fetched;
import io.millrace.internal.log.Log;
import io.millrace.internal.log.LogAppender;
import io.millrace.internal.log.LogException;
import io.millrace.internal.log.LogReader;
import io.millrace.internal.log.LogRecord;
import io.millrace.internal.log.LogWriter;
import io.millrace.internal.log.Membership;
import io.millrace.internal.log.Partition;
import io.millrace.internal.log.Permission;
import io.millrace.internal.log.TopicInfo;
import io.millrace.internal.log.TopicSpec;
import io.millrace.status.SafeLog;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.CreateTopicsOptions;
import org.apache.kafka.clients.admin.DescribeClusterOptions;
import org.apache.kafka.clients.admin.ListTransactionsOptions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.admin.TransactionListing;
import org.apache.kafka.clients.admin.TransactionState;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.GroupIdNotFoundException;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.TopicExistsException;
import org.apache.kafka.common.errors.UnknownMemberIdException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;

/** A connection to a Kafka cluster. Thread-safe. Its owner closes what it opens from it. */
public final class KafkaLog implements Log {
  private static final SafeLog LOG = SafeLog.of(KafkaLog.class);
  private static final int PING_TIMEOUT_MS = 10_000;
  private static final Duration ASK_AGAIN_AFTER = Duration.ofSeconds(1);
  private static final Duration RETRY_PAUSE = Duration.ofMillis(10);

  private final Clients clients;
  private final Admin admin;
  private final ReadLimits readLimits;
  private final Optional<Short> replicas;

  private KafkaLog(Config config, Clients clients, Admin admin, int brokers) {
    this.readLimits = ReadLimits.of(config, brokers);
    this.replicas = config.replicationFactor().stream().mapToObj(count -> (short) count).findAny();
    this.clients = clients;
    this.admin = admin;
  }

  /** Connects, or fails as fatal within the configured start-up timeout. */
  public static KafkaLog connect(Config config) {
    return connect(config, () -> {});
  }

  /** The same, with other work for this thread while the client's own thread connects. */
  public static KafkaLog connect(Config config, Runnable meanwhile) {
    KafkaVersions.requireClient();
    String action = "connect to Kafka at " + config.bootstrapServers();
    Clients clients = new Clients(config);
    Admin admin = attempt(action, clients::admin);
    int timeoutMs = (int) Math.min(Integer.MAX_VALUE, config.startupTimeout().toMillis());
    try {
      var nodes = admin.describeCluster(new DescribeClusterOptions().timeoutMs(timeoutMs)).nodes();
      var tooOld = KafkaVersions.askBrokers(admin, timeoutMs);
      meanwhile.run();
      int brokers = await(nodes).size();
      LogException refusal = await(tooOld);
      if (refusal != null) {
        throw refusal;
      }
      return new KafkaLog(config, clients, admin, brokers);
    } catch (KafkaException e) {
      admin.close(Duration.ZERO);
      LogException failure = Failures.of(action, e);
      if (!failure.isRetriable()) {
        throw failure;
      }
      throw LogException.fatal(
          ("Could not %s: no broker answered in %d ms. Check bootstrap.servers, that the brokers"
                  + " run and advertise reachable addresses, and security.protocol; or raise"
                  + " startup.timeout.")
              .formatted(action, timeoutMs),
          e);
    } catch (RuntimeException | Error e) {
      admin.close(Duration.ZERO);
      throw e;
    }
  }

  /** Does not wait. Runs the action, on the client's thread, if a broker answers or refuses. */
  public void ping(Runnable answered) {
    var unused =
        admin
            .describeCluster(new DescribeClusterOptions().timeoutMs(PING_TIMEOUT_MS))
            .nodes()
            .whenComplete(
                (nodes, failure) -> {
                  if (!(failure instanceof RetriableException)) {
                    answered.run();
                  }
                });
  }

  @Override
  public Set<String> topics() {
    return attempt("list topics", () -> await(admin.listTopics().names()));
  }

  @Override
  public Map<String, TopicInfo> describe(Collection<String> topics) {
    Map<String, TopicInfo> found = new HashMap<>();
    for (var topic : admin.describeTopics(topics).topicNameValues().entrySet()) {
      String name = topic.getKey();
      awaitUnless(
              UnknownTopicOrPartitionException.class, "describe topic " + name, topic.getValue())
          .map(
              it ->
                  new TopicInfo(
                      name, KafkaVersions.requireId(name, it.topicId()), it.partitions().size()))
          .ifPresent(info -> found.put(name, info));
    }
    return found;
  }

  @Override
  public Map<String, String> settings(String topic) {
    ConfigResource resource = new ConfigResource(ConfigResource.Type.TOPIC, topic);
    Map<String, String> settings = new HashMap<>();
    awaitUnless(
            AuthorizationException.class,
            "read the settings of topic " + topic,
            admin.describeConfigs(List.of(resource)).all())
        .stream()
        .flatMap(all -> requireNonNull(all.get(resource)).entries().stream())
        .filter(entry -> entry.value() != null)
        .forEach(entry -> settings.put(entry.name(), entry.value()));
    return settings;
  }

  @Override
  public void create(Collection<TopicSpec> topics) {
    Set<String> names = topics.stream().map(TopicSpec::name).collect(Collectors.toSet());
    // Again and again: under ZooKeeper, a topic that is still being deleted is said to exist.
    BooleanSupplier created =
        () -> {
          askFor(topics, new CreateTopicsOptions());
          return eventually(ASK_AGAIN_AFTER, () -> areServed(names));
        };
    if (!eventually(Clients.CALL_TIMEOUT, created)) {
      throw LogException.retriable("Topics " + names + " were created but are not served", null);
    }
  }

  @Override
  public void validate(Collection<TopicSpec> topics) {
    askFor(topics, new CreateTopicsOptions().validateOnly(true));
  }

  private void askFor(Collection<TopicSpec> topics, CreateTopicsOptions options) {
    // Asking only for the missing ones lets a client that may not create topics use given ones.
    Set<String> existing = describe(topics.stream().map(TopicSpec::name).toList()).keySet();
    List<NewTopic> missing =
        topics.stream().filter(t -> !existing.contains(t.name())).map(this::toKafka).toList();
    Map<String, KafkaFuture<Void>> answers = admin.createTopics(missing, options).values();
    for (NewTopic topic : missing) {
      try {
        await(requireNonNull(answers.get(topic.name())));
      } catch (TopicExistsException e) {
        // Another instance came first.
      } catch (KafkaException e) {
        throw Failures.ofCreating(topic.name(), e);
      }
    }
  }

  private NewTopic toKafka(TopicSpec spec) {
    return new NewTopic(spec.name(), Optional.of(spec.partitions()), replicas)
        .configs(spec.settings());
  }

  /** Only a partition's leader can tell its end, so that proves that it has one. */
  private boolean areServed(Set<String> names) {
    Collection<TopicInfo> topics = describe(names).values();
    List<Partition> partitions = new ArrayList<>();
    for (TopicInfo topic : topics) {
      for (int number = 0; number < topic.partitions(); number++) {
        partitions.add(new Partition(topic.name(), number));
      }
    }
    return topics.size() == names.size() && endOffsets(partitions).size() == partitions.size();
  }

  @Override
  public Map<Partition, Long> startOffsets(Collection<Partition> partitions) {
    return offsets(partitions, partition -> OffsetSpec.earliest());
  }

  @Override
  public Map<Partition, Long> endOffsets(Collection<Partition> partitions) {
    return offsets(partitions, partition -> OffsetSpec.latest());
  }

  @Override
  public Map<Partition, Long> firstAtOrAfter(Map<Partition, Long> timestampsMillis) {
    // Kafka gives negative timestamps special meanings.
    return offsets(
        timestampsMillis.keySet(),
        partition ->
            OffsetSpec.forTimestamp(Math.max(0, requireNonNull(timestampsMillis.get(partition)))));
  }

  /** Read uncommitted, which is the admin client's default. Leaves out those with no answer. */
  private Map<Partition, Long> offsets(
      Collection<Partition> partitions, Function<Partition, OffsetSpec> spec) {
    Map<TopicPartition, OffsetSpec> request = new HashMap<>();
    partitions.forEach(
        partition -> request.put(Partitions.toKafka(partition), spec.apply(partition)));
    Map<Partition, Long> offsets = new HashMap<>();
    attempt(
            "look up offsets in " + topicsOf(partitions),
            () -> await(admin.listOffsets(request).all()))
        .forEach(
            (partition, found) -> {
              if (found.offset() >= 0) {
                offsets.put(Partitions.fromKafka(partition), found.offset());
              }
            });
    return offsets;
  }

  /**
   * Uses a consumer: the admin client leaves out, rather than awaits, an offset that is pending.
   */
  @Override
  public Map<Partition, Committed> committed(String group, Collection<Partition> partitions) {
    if (partitions.isEmpty()) {
      return new HashMap<>();
    }
    String action = "read the offsets of group " + group;
    Set<TopicPartition> request =
        partitions.stream().map(Partitions::toKafka).collect(Collectors.toSet());
    KafkaConsumer<byte[], byte[]> consumer = attempt(action, () -> clients.offsetReader(group));
    try {
      return fromKafka(attempt(action, () -> consumer.committed(request)));
    } finally {
      Clients.close(consumer);
    }
  }

  @Override
  public Map<Partition, Committed> lastCommitted(String group) {
    var offsets = admin.listConsumerGroupOffsets(group).partitionsToOffsetAndMetadata();
    return fromKafka(
        awaitUnless(GroupIdNotFoundException.class, "describe group " + group, offsets)
            .orElse(Map.of()));
  }

  private static Map<Partition, Committed> fromKafka(
      Map<TopicPartition, OffsetAndMetadata> offsets) {
    Map<Partition, Committed> committed = new HashMap<>();
    offsets.forEach(
        (partition, found) -> {
          if (found != null) {
            committed.put(
                Partitions.fromKafka(partition), new Committed(found.offset(), found.metadata()));
          }
        });
    return committed;
  }

  @Override
  public void setOffsets(String group, Map<Partition, Long> offsets) {
    if (!offsets.isEmpty()) {
      awaitUnless(
          UnknownMemberIdException.class,
          "set offsets of group " + group,
          admin
              .alterConsumerGroupOffsets(group, Partitions.toKafka(offsets, OffsetAndMetadata::new))
              .all());
    }
  }

  @Override
  public boolean groupExists(String group) {
    return groupHasMembers(group) || !lastCommitted(group).isEmpty();
  }

  @Override
  public boolean groupHasMembers(String group) {
    return awaitUnless(
            GroupIdNotFoundException.class,
            "describe group " + group,
            admin.describeConsumerGroups(List.of(group)).all())
        .filter(all -> !requireNonNull(all.get(group)).members().isEmpty())
        .isPresent();
  }

  @Override
  public void deleteGroup(String group) {
    awaitUnless(
        GroupIdNotFoundException.class,
        "delete group " + group,
        admin.deleteConsumerGroups(List.of(group)).all());
  }

  @Override
  public void delete(Collection<String> topics) {
    admin
        .deleteTopics(describe(topics).keySet())
        .topicNameValues()
        .forEach(
            (name, done) ->
                awaitUnless(UnknownTopicOrPartitionException.class, "delete topic " + name, done));
    if (!eventually(Clients.CALL_TIMEOUT, () -> describe(topics).isEmpty())) {
      throw LogException.retriable("Topics " + topics + " were deleted but are still served", null);
    }
  }

  @Override
  public List<Permission> denied(Collection<Permission> permissions) {
    return Permissions.denied(admin, permissions);
  }

  @Override
  public void purge(Map<Partition, Long> before) {
    Set<String> topics = topicsOf(before.keySet());
    var unused =
        admin
            .deleteRecords(Partitions.toKafka(before, RecordsToDelete::beforeOffset))
            .all()
            .whenComplete(
                (done, failure) -> {
                  if (failure != null
                      && Failures.isCausedBy(failure, AuthorizationException.class)) {
                    LOG.warn("Topics {} grow until this client may delete their records", topics);
                  } else if (failure != null) {
                    LOG.debug("Could not purge {}", topics, failure);
                  }
                });
  }

  @Override
  public Set<String> openTransactions(String writerIdPrefix) {
    var open = new ListTransactionsOptions().filterStates(List.of(TransactionState.ONGOING));
    return attempt("list transactions", () -> await(admin.listTransactions(open).all())).stream()
        .map(TransactionListing::transactionalId)
        .filter(id -> id.startsWith(writerIdPrefix))
        .collect(Collectors.toSet());
  }

  @Override
  public void fence(Collection<String> writerIds) {
    attempt("fence writers " + writerIds, () -> await(admin.fenceProducers(writerIds).all()));
  }

  @Override
  public void append(Partition partition, byte[] key, byte[] value) {
    String action = "write to " + partition;
    var record = new ProducerRecord<>(partition.topic(), partition.number(), key, value);
    KafkaProducer<byte[], byte[]> producer = attempt(action, () -> clients.plainProducer());
    try {
      var stored = producer.send(record);
      producer.flush();
      await(stored);
    } catch (KafkaException e) {
      throw Failures.of(action, e);
    } finally {
      Clients.closeQuietly(() -> producer.close(Duration.ZERO));
    }
  }

  @Override
  public void readFrom(Partition partition, long offset, Consumer<LogRecord> action) {
    long position =
        Math.max(offset, requireNonNull(startOffsets(List.of(partition)).get(partition)));
    long end = requireNonNull(endOffsets(List.of(partition)).get(partition));
    try (LogReader reader =
        attempt("open a consumer", () -> clients.briefReader("read-" + partition, readLimits))) {
      reader.start(Map.of(partition, position));
      while (position < end) {
        List<Fetched> fetched = reader.poll(Clients.CALL_TIMEOUT);
        if (fetched.isEmpty()) {
          throw LogException.retriable("Timed out reading " + partition, null);
        }
        fetched.get(0).records().forEach(action);
        position = fetched.get(0).nextOffset();
      }
    }
  }

  @Override
  public LogReader reader(String name) {
    return new ReadAhead(
        attempt("open a consumer", () -> clients.reader(name, readLimits)), name, readLimits);
  }

  @Override
  public LogAppender appender(String name) {
    return new KafkaAppender(attempt("open a producer", () -> clients.promptProducer(name)));
  }

  @Override
  public LogWriter writer(String id, int patience) {
    return KafkaWriter.open(
        this, id, attempt("open a producer", () -> clients.transactionalProducer(id, patience)));
  }

  @Override
  public Membership join(
      String group, String anchorTopic, String name, Membership.Listener listener) {
    return attempt(
        "join group " + group,
        () -> new KafkaMembership(clients, group, anchorTopic, name, listener));
  }

  @Override
  public void close() {
    Clients.closeQuietly(() -> admin.close(Clients.CLOSE_TIMEOUT));
  }

  /** Whether the condition comes to hold in time. News of a topic reaches brokers one by one. */
  static boolean eventually(Duration timeout, BooleanSupplier condition) {
    long deadline = System.nanoTime() + timeout.toNanos();
    for (Duration pause = RETRY_PAUSE; ; pause = pause.plus(RETRY_PAUSE)) {
      try {
        if (condition.getAsBoolean()) {
          return true;
        }
      } catch (LogException e) {
        if (!e.isRetriable() || System.nanoTime() - deadline > 0) {
          throw e;
        }
      }
      if (System.nanoTime() - deadline > 0) {
        return false;
      }
      Failures.sleep(pause);
    }
  }

  private static <T> Optional<T> awaitUnless(
      Class<? extends KafkaException> expected, String action, KafkaFuture<T> future) {
    try {
      return Optional.ofNullable(await(future));
    } catch (KafkaException e) {
      if (expected.isInstance(e)) {
        return Optional.empty();
      }
      throw Failures.of(action, e);
    }
  }

  private static Set<String> topicsOf(Collection<Partition> partitions) {
    return partitions.stream().map(Partition::topic).collect(Collectors.toCollection(TreeSet::new));
  }
}
