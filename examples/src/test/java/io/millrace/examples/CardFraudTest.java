package io.millrace.examples;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.examples.fraud.CardFraud;
import io.millrace.examples.fraud.CardFraud.Alert;
import io.millrace.examples.fraud.CardFraud.Charge;
import io.millrace.testkit.MillraceExtension;
import io.millrace.testkit.TestDriver;
import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class CardFraudTest {
  @RegisterExtension
  static final MillraceExtension MILLRACE = MillraceExtension.of(CardFraud.topology());

  @Test
  void aFourthChargeInAMinuteBlocksTheCardUntilItHasRested(TestDriver driver) {
    charge(driver, 0, 20, 59, 56, 600, 1201);
    driver.crash();
    driver.closeTime();

    driver.output("card-alerts").expectValues(new Alert(true, at(59)), new Alert(false, at(1200)));
    driver
        .output("held-charges")
        .expectValues(new Charge("c", 100, at(59)), new Charge("c", 100, at(600)));
  }

  @Test
  void chargesThatAreSpreadOutRaiseNoAlert(TestDriver driver) {
    charge(driver, 0, 20, 40, 60, 80, 100);
    driver.closeTime();

    assertThat(driver.output("card-alerts").values()).isEmpty();
    assertThat(driver.deadLetters()).isEmpty();
  }

  private static void charge(TestDriver driver, int... seconds) {
    for (int second : seconds) {
      driver.input("card-charges").send("charge-" + second, new Charge("c", 100, at(second)));
    }
  }

  private static Instant at(int second) {
    return Instant.parse("2025-01-01T00:00:00Z").plusSeconds(second);
  }
}
