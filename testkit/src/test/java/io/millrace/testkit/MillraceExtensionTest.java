package io.millrace.testkit;

import static io.millrace.testkit.TestDriverTest.NOON;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.platform.engine.discovery.DiscoverySelectors.selectClass;

import io.millrace.config.Config;
import io.millrace.internal.kafka.KafkaLog;
import io.millrace.internal.log.Log;
import io.millrace.internal.log.TopicSpec;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;
import org.junit.platform.launcher.listeners.SummaryGeneratingListener;
import org.junit.platform.launcher.listeners.TestExecutionSummary;

/** Runs a user's test classes through JUnit, in memory and on a real broker. */
class MillraceExtensionTest {
  private static final String LAUNCHED = "launched.by.a.test";

  @EnabledIf("isLaunched")
  abstract static class Sample {
    @RegisterExtension
    static final MillraceExtension MILLRACE =
        MillraceExtension.of(TestDriverTest.clicksPerMinute());

    static boolean isLaunched(ExtensionContext context) {
      return context.getConfigurationParameter(LAUNCHED).isPresent();
    }

    @BeforeEach
    void click(TestDriver driver) {
      driver.input("clicks").send("ann", "a", NOON).send("ann", "b", NOON);
    }
  }

  static class Passing extends Sample {
    @Test
    void windowsSurviveFaultsAndScaling(TestDriver driver) {
      driver.crash();
      driver.addInstance();
      driver.advanceWatermark(NOON.plusSeconds(59));
      driver.output("counts").expectValues();
      driver.addPartitions("clicks", 1);
      driver.input("clicks").partition(4).header("trace", "t").send("ann", "c", NOON);
      driver.run();
      driver.removeInstance();
      driver.loseLocalState();
      driver.closeTime();
      driver.output("counts").expectValues(3L);
    }

    @Test
    void theClockLetsQuietPartitionsFollow(TestDriver driver) {
      driver.input("clicks").send("ann", "c", NOON.plusSeconds(70)).send("ann", "late", NOON);
      driver.input("clicks").send(null, "keyless, and stamped by the clock");
      driver.advanceClock(Duration.ofSeconds(29));
      driver.output("counts").expectValues();
      driver.advanceClock(Duration.ofSeconds(1));
      assertThat(driver.output("counts").values()).contains(2L);
      assertThat(driver.lateRecords()).hasSize(1);
      assertThat(driver.deadLetters()).hasSize(2);
    }
  }

  static class Failing extends Sample {
    @Test
    void forgetsToMoveTime(TestDriver driver) {
      assertThat(driver.output("counts").values()).containsExactly(2L);
    }
  }

  @Test
  void eachTestGetsAFreshDriverThatItsSetUpShares() {
    assertPasses(Map.of());
  }

  @Test
  void theSameTestsPassOnARealBrokerAndLeaveNoTopic() throws Exception {
    assertPasses(Map.of("millrace.broker", SharedBroker.bootstrapServers()));

    try (Log log = KafkaLog.connect(Config.of("look", SharedBroker.bootstrapServers()))) {
      assertThat(log.topics()).noneMatch(topic -> topic.matches("clicks|counts|test-.*"));
    }
  }

  @Test
  @EnabledIfSystemProperty(
      named = "millrace.docker",
      matches = "true",
      disabledReason = "Needs a Docker engine: run with -Dmillrace.docker=true")
  void theSameTestsPassInAContainer() {
    assertPasses(Map.of("millrace.broker", Broker.container().address()));
  }

  @Test
  void aTopicThatWasOnTheBrokerIsRefusedAndKept() {
    String topic = SharedBroker.uniqueName("precious");
    Config config = Config.of("look", SharedBroker.bootstrapServers());
    TestOptions options =
        TestOptions.defaults().partitions(topic, 1).on(Broker.at(config.bootstrapServers()));
    try (Log log = KafkaLog.connect(config)) {
      log.create(List.of(new TopicSpec(topic, 1, Map.of())));

      assertThatThrownBy(() -> TestDriver.of(TestDriverTest.viewsByPage(), options))
          .hasMessageContaining("'" + topic + "' is on");
      assertThat(log.topics()).contains(topic);
    }
  }

  @Test
  void anyFailedAssertionIsToldWhichWatermarkWaits() {
    Throwable failure = launch(Failing.class, Map.of()).getFailures().get(0).getException();

    assertThat(failure).isInstanceOf(AssertionError.class);
    assertThat(failure.getSuppressed()[0]).hasMessageContaining("watermark of 'per-minute'");
  }

  private static void assertPasses(Map<String, String> parameters) {
    TestExecutionSummary summary = launch(Passing.class, parameters);
    for (var failure : summary.getFailures()) {
      throw new AssertionError(
          failure.getTestIdentifier().getDisplayName(), failure.getException());
    }
    assertThat(summary.getTestsSucceededCount()).isEqualTo(2);
  }

  private static TestExecutionSummary launch(Class<?> tests, Map<String, String> parameters) {
    var listener = new SummaryGeneratingListener();
    LauncherFactory.create()
        .execute(
            LauncherDiscoveryRequestBuilder.request()
                .selectors(selectClass(tests))
                .configurationParameter(LAUNCHED, "true")
                .configurationParameters(parameters)
                .build(),
            listener);
    return listener.getSummary();
  }
}
