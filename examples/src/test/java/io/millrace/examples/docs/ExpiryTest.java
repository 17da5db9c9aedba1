package io.millrace.examples.docs;

import io.millrace.Topology;
import io.millrace.connect.Sink;
import io.millrace.connect.Source;
import io.millrace.state.Codec;
import io.millrace.testkit.TestDriver;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The samples of {@code docs/expiry.md}. */
class ExpiryTest {
  record Click(String id, String page, Instant time) {}

  @Test
  void theSamplesDoWhatThePageSays() {
    var topology = Topology.builder();
    var clicks =
        topology.stream(
            Source.kafka("clicks", Codec.string(), Codec.json(Click.class))
                .eventTime(Click::time, Duration.ofSeconds(10)));

    clicks
        .deduplicateWithinWatermark("unique", Click::id, Codec.string(), Duration.ofMinutes(10))
        .to(Sink.kafka("unique-clicks"));

    clicks
        .keyBy(Click::id, Codec.string())
        .deduplicate("once-a-day", Click::id, Codec.string(), Duration.ofDays(1))
        .to(Sink.kafka("clicks-by-id"));

    clicks.count("visits").withTimeToLive(Duration.ofDays(30)).to(Sink.kafka("visits"));

    try (var driver = TestDriver.of(topology.build())) {
      Click click = new Click("c1", "/home", driver.now());
      driver.input("clicks").send("ann", click).send("ann", click).send("bob", click);
      driver.output("unique-clicks").expectValues(click, click);
      driver.output("clicks-by-id").expectValues(click);
      driver.output("visits").expectLatest(Map.of("ann", 2L, "bob", 1L));
      driver.advanceClock(Duration.ofDays(31));
      driver.output("visits").expectLatest(Map.of());
    }
  }
}
