package io.millrace.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.Topology;
import io.millrace.connect.Source;
import io.millrace.state.Codec;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;

class LongRunTest {
  private static final int ROUNDS = 200;

  @Test
  void forgettingHistoryKeepsTheStateAndNothingThatGrowsWithTime() {
    var topology = Topology.builder();
    topology.stream(Source.kafka("in", Codec.string(), Codec.longs())).reduce("sums", Long::sum);
    try (var driver = TestDriver.of(topology.build(), TestOptions.defaults().partitions(1))) {
      for (int round = 0; round < ROUNDS; round++) {
        driver.input("in").send("a", 1L).send("b", 2L).sendBytes(new byte[1], new byte[1]);
        driver.advanceClock(Duration.ofSeconds(1));
        assertThat(driver.deadLetters()).hasSize(1);
        driver.forgetHistory();
      }

      assertThat(driver.progress()).isEmpty();
      for (String topic : new String[] {"sums-changelog", "progress", "dead-letters"}) {
        assertThat(driver.topics.read("test-" + topic, new HashMap<>())).hasSizeLessThan(20);
      }
      driver.input("in").sendBytes(new byte[1], new byte[1]);
      driver.forgetHistory();
      assertThat(driver.deadLetters()).as("a letter that nobody had seen").hasSize(1);
      driver.loseLocalState();
      driver.input("in").send("a", 1L);
      assertThat(driver.state("sums")).isEqualTo(Map.of("a", ROUNDS + 1L, "b", 2L * ROUNDS));
    }
  }
}
