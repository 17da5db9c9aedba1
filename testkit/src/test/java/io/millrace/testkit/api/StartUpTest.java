package io.millrace.testkit.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.config.Config;
import io.millrace.connect.StartAt;
import io.millrace.status.MillraceException;
import io.millrace.testkit.Patience;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.ConsumerInterceptor;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a real broker and a real disk can have wrong, and what the user is told. */
class StartUpTest {
  @TempDir Path folder;
  private OnBroker kafka;

  @BeforeEach
  void connect() {
    kafka = new OnBroker(folder);
  }

  @AfterEach
  void disconnect() {
    kafka.close();
  }

  @Test
  void aMissingTopicIsNamedAndNothingIsCreatedOrLeftLocked() throws Exception {
    assertRefused(kafka.config("a"), "input topic '" + kafka.in + "' does not exist");
    kafka.create(kafka.in);
    assertRefused(kafka.config("a"), "output topic '" + kafka.out + "' does not exist");
    assertThat(kafka.internalTopics()).isEmpty();
    assertThat(Thread.getAllStackTraces().keySet())
        .noneMatch(thread -> thread.getName().contains(kafka.id + "-"));

    kafka.create(kafka.out);
    kafka.start("a");
    kafka.sendToBoth(kafka.in, "x");
    kafka.awaitCounts(Map.of("x", 2L));
  }

  @Test
  void anUnreachableBrokerIsNamed() throws Exception {
    String address;
    try (var socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      address = "127.0.0.1:" + socket.getLocalPort();
    }
    assertRefused(
        kafka.config("a").with(Map.of("bootstrap.servers", address, "startup.timeout", "200ms")),
        address,
        "no broker answered");
  }

  @Test
  void aStateFolderThatIsInUseOrIsNoFolderIsNamed() throws Exception {
    kafka.create(kafka.in, kafka.out);
    kafka.start("a");
    assertRefused(kafka.config("a"), kafka.id, "locked by another running instance");
    Files.createFile(folder.resolve("file"));
    assertRefused(kafka.config("file"), "file", "cannot be used");

    kafka.sendToBoth(kafka.in, "x");
    kafka.awaitCounts(Map.of("x", 2L));
  }

  @ParameterizedTest
  @CsvSource({
    "kafka.consumer.session.timeout.ms, 1000, session.timeout.ms",
    "kafka.consumer.heartbeat.interval.ms, 60000, Heartbeat",
    "kafka.producer.transaction.timeout.ms, 86400000, transaction.max.timeout.ms",
    "kafka.producer.max.in.flight.requests.per.connection, 6, max.in.flight.requests"
  })
  void aSettingThatOnlyAClientOrTheBrokerCanJudgeStopsTheInstance(
      String key, String value, String cause) throws Exception {
    kafka.create(kafka.in, kafka.out);
    Config config = kafka.config("a").with(key, value);
    assertThatThrownBy(
            () ->
                kafka
                    .start(kafka.counting(kafka.source()), config, (from, to) -> {})
                    .awaitTermination(Patience.PATIENCE))
        .isInstanceOf(MillraceException.class)
        .hasMessageContaining(cause);
  }

  @ParameterizedTest
  @ValueSource(strings = {"-n-changelog", "-meta"})
  void aTopicOfOurNameThatIsNotOursIsRefusedUntouched(String ending) throws Exception {
    String foreign = kafka.id + ending;
    kafka.create(kafka.in, kafka.out, foreign);
    kafka.sendToBoth(foreign, "theirs");

    assertRefused(kafka.config("a"), foreign, "another application id");
    assertThat(kafka.internalTopics()).containsExactly(foreign);
    assertThat(kafka.offsets(foreign, OffsetSpec.earliest())).isZero();
    assertThat(kafka.offsets(foreign, OffsetSpec.latest())).isEqualTo(2);
  }

  @Test
  void anotherGroupIsRefusedAsOurOwnButItsOffsetsCanBeTakenOver() throws Exception {
    kafka.create(kafka.in, kafka.out);
    kafka.sendToBoth(kafka.in, "old", "new");
    String group = kafka.id + ".old";
    var theirs = Map.of(new TopicPartition(kafka.in, 0), new OffsetAndMetadata(1));
    kafka.admin.alterConsumerGroupOffsets(group, theirs).all().get();

    assertRefused(kafka.config("a").with("application.id", group), group, "StartAt.group");
    var topology = kafka.counting(kafka.source().startAt(StartAt.group(group)));
    kafka.start(topology, kafka.config("a"), (from, to) -> {});
    kafka.awaitCounts(Map.of("old", 1L, "new", 2L));
    assertThat(kafka.admin.listConsumerGroupOffsets(group).partitionsToOffsetAndMetadata().get())
        .isEqualTo(theirs);
  }

  @Test
  void inputThatIsGoneFromTheLogIsNeverSkippedSilently() throws Exception {
    runOnce();
    kafka.sendToBoth(kafka.in, "lost");
    kafka
        .admin
        .deleteRecords(Map.of(new TopicPartition(kafka.in, 1), RecordsToDelete.beforeOffset(2)))
        .all()
        .get();
    assertThatThrownBy(() -> kafka.start("a").awaitTermination(Patience.PATIENCE))
        .hasMessageContainingAll(kafka.in + "-1", "offset 1", "records are gone");

    // The way out that the message gives.
    var skip = Map.of(new TopicPartition(kafka.in, 1), new OffsetAndMetadata(2));
    kafka.admin.alterConsumerGroupOffsets(kafka.id, skip).all().get();
    kafka.start("a");
    kafka.awaitCounts(Map.of("x", 2L, "lost", 1L));
  }

  @Test
  void anInputThatHasBeenCreatedAgainStopsTheApplication() throws Exception {
    runOnce();
    kafka.sendToBoth(kafka.in, "lost");
    kafka.admin.deleteTopics(List.of(kafka.in)).all().get();
    Patience.await(() -> !kafka.admin.listTopics().names().get().contains(kafka.in));
    kafka.create(kafka.in);

    assertThatThrownBy(() -> kafka.start("a").awaitTermination(Patience.PATIENCE))
        .hasMessageContainingAll("'" + kafka.in + "' has been deleted and created again");

    // The way out that the message gives.
    var fromStart =
        OnBroker.partitions(kafka.in).stream()
            .collect(Collectors.toMap(each -> each, each -> new OffsetAndMetadata(0)));
    kafka.admin.alterConsumerGroupOffsets(kafka.id, fromStart).all().get();
    kafka.start("a");
    kafka.sendToBoth(kafka.in, "new");
    kafka.awaitCounts(Map.of("x", 2L, "new", 2L));
  }

  /** As tracing libraries' do, it builds each poll's records anew, without their next offsets. */
  public static final class Rebuilding implements ConsumerInterceptor<byte[], byte[]> {
    @Override
    @SuppressWarnings({"deprecation", "removal"})
    public ConsumerRecords<byte[], byte[]> onConsume(ConsumerRecords<byte[], byte[]> polled) {
      return new ConsumerRecords<>(
          polled.partitions().stream().collect(Collectors.toMap(each -> each, polled::records)));
    }

    @Override
    public void onCommit(Map<TopicPartition, OffsetAndMetadata> offsets) {}

    @Override
    public void configure(Map<String, ?> settings) {}

    @Override
    public void close() {}
  }

  @Test
  void anInterceptorThatRebuildsEachPollLosesNothingInInputsOrRestores() throws Exception {
    runOnce();
    kafka.sendToBoth(kafka.in, "x", "y");
    Config config =
        kafka
            .config("b")
            .withWorkers(2)
            .with("kafka.consumer.interceptor.classes", Rebuilding.class.getName());
    kafka.start(kafka.counting(kafka.source()), config, (from, to) -> {});
    kafka.awaitCounts(Map.of("x", 4L, "y", 2L));
  }

  @Test
  void stateWithoutOffsetsStopsTheApplicationUntilThoseOfItsInputsAreSet() throws Exception {
    runOnce();
    kafka.admin.deleteConsumerGroups(List.of(kafka.id)).all().get();
    assertThatThrownBy(() -> kafka.start("a").awaitTermination(Patience.PATIENCE))
        .hasMessageContainingAll(
            "offsets of the group '" + kafka.id + "' are gone", "--topic " + kafka.in + ":0,1");
    kafka.awaitCounts(Map.of("x", 2L));

    var offsets =
        OnBroker.partitions(kafka.in).stream()
            .collect(Collectors.toMap(it -> it, it -> new OffsetAndMetadata(1)));
    kafka.admin.alterConsumerGroupOffsets(kafka.id, offsets).all().get();
    kafka.sendToBoth(kafka.in, "x", "y");
    kafka.start("a");
    kafka.awaitCounts(Map.of("x", 4L, "y", 2L));
  }

  @Test
  void anInputWhoseOffsetIsGoneIsNotReadAgain() throws Exception {
    runOnce();
    kafka
        .admin
        .deleteConsumerGroupOffsets(kafka.id, Set.of(new TopicPartition(kafka.in, 0)))
        .all()
        .get();
    assertThatThrownBy(() -> kafka.start("a").awaitTermination(Patience.PATIENCE))
        .hasMessageContaining(kafka.in + "-0 has been read before");

    var readTo = Map.of(new TopicPartition(kafka.in, 0), new OffsetAndMetadata(1));
    kafka.admin.alterConsumerGroupOffsets(kafka.id, readTo).all().get();
    kafka.start("a");
    kafka.sendToBoth(kafka.in, "y");
    kafka.awaitCounts(Map.of("x", 2L, "y", 2L));
  }

  private void runOnce() throws Exception {
    kafka.create(kafka.in, kafka.out);
    kafka.sendToBoth(kafka.in, "x");
    try (var unused = kafka.start("a")) {
      kafka.awaitCounts(Map.of("x", 2L));
    }
  }

  private void assertRefused(Config config, String... causes) {
    assertThatThrownBy(() -> kafka.start(kafka.counting(kafka.source()), config, (from, to) -> {}))
        .isInstanceOf(MillraceException.class)
        .hasMessageContainingAll(causes);
  }
}
