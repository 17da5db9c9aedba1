package io.millrace.examples;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.examples.countries.UsersByCountry;
import io.millrace.state.Codec;
import io.millrace.testkit.TestDriver;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;

class UsersByCountryTest {
  @Test
  void eachUserCountsOnceAndForAMinute() {
    try (var driver = TestDriver.of(UsersByCountry.topology())) {
      var events = driver.input("events", Codec.string(), Codec.string());
      events
          .send(null, "{\"user\": \"ann\", \"country\": \"NO\", \"page\": \"/\"}")
          .send(null, "{\"country\": \"NO\", \"user\": \"ann\"}")
          .send(null, "{\"user\": \"bob\", \"country\": \"PE\"}")
          .send(null, "{\"user\": \"nowhere\"}");
      driver.advanceClock(Duration.ofSeconds(30));
      events.send(null, "{\"user\": \"cem\", \"country\": \"NO\"}");
      driver.advanceClock(Duration.ofSeconds(30));
      driver.output("users-by-country").expectLatest(Map.of("NO", 2L, "PE", 1L));
      assertThat(driver.deadLetters()).hasSize(1);

      driver.advanceClock(Duration.ofSeconds(5));
      assertThat(driver.output("users-by-country").latest()).containsEntry("NO", 1L);
    }
  }
}
