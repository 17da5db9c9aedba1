package io.millrace.examples;

import io.millrace.examples.clicks.Clickstream;
import io.millrace.examples.clicks.Clickstream.Click;
import io.millrace.examples.clicks.Clickstream.Totals;
import io.millrace.testkit.MillraceExtension;
import io.millrace.testkit.TestDriver;
import java.time.Instant;
import java.time.ZoneId;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class ClickstreamTest {
  @RegisterExtension
  static final MillraceExtension MILLRACE =
      MillraceExtension.of(Clickstream.topology(ZoneId.of("Europe/Berlin")));

  @Test
  void aSessionCountsForTheLocalDayOnWhichItTimesOut(TestDriver driver) {
    click(driver, "ann", "2025-02-14T10:00:00+01:00");
    click(driver, "ann", "2025-02-14T10:20:00+01:00");
    click(driver, "ann", "2025-02-14T23:50:00+01:00");
    click(driver, "bob", "2025-02-14T23:55:00+01:00");
    click(driver, "bob", "2025-02-15T00:10:00+01:00");
    click(driver, "ann", "2025-02-15T00:30:00+01:00");
    driver.closeTime();

    driver
        .output("daily-sessions")
        .expectLatest(Map.of("2025-02-14", new Totals(1, 2), "2025-02-15", new Totals(3, 4)));
  }

  private static void click(TestDriver driver, String visitor, String time) {
    driver.input("clicks").send(time, new Click(visitor, Instant.parse(time)));
  }
}
