package io.millrace.windowing;

import static java.time.Duration.ofDays;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.DayOfWeek;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class WindowsTest {
  private static final ZoneId BERLIN = ZoneId.of("Europe/Berlin");

  @Test
  void hoppingWindowsHoldExactlyTheTimesBetweenTheirBounds() {
    Random random = new Random(1);
    for (int round = 0; round < 2000; round++) {
      int slide = 1 + random.nextInt(20);
      Windows.Fixed windows =
          Windows.hopping(ofMillis(slide + random.nextLong(50)), ofMillis(slide))
              .withOffset(ofMillis(random.nextInt(-100, 100)));
      assertHolds(windows, random.nextInt(-200, 200));
    }
  }

  @Test
  void calendarWindowsHoldEveryTimeAroundEveryClockChange() {
    // These have changed their clocks at or across midnight, by half an hour, or by a whole day.
    for (String name :
        List.of("America/St_Johns", "America/Sao_Paulo", "Australia/Lord_Howe", "Pacific/Apia")) {
      ZoneId zone = ZoneId.of(name);
      for (var change : zone.getRules().getTransitions()) {
        for (long minutes = -90; minutes <= 90; minutes += 30) {
          long time = change.getInstant().toEpochMilli() + minutes * 60_000;
          assertHolds(Windows.daily(zone), time);
          assertHolds(Windows.weekly(zone, DayOfWeek.SUNDAY), time);
          assertHolds(Windows.monthly(zone), time);
          assertHolds(Windows.tumbling(ofHours(1)).inZone(zone), time);
          assertHolds(Windows.tumbling(Duration.ofMinutes(7)).inZone(zone), time);
          assertHolds(Windows.hopping(ofHours(5), ofHours(2)).inZone(zone), time);
        }
      }
    }
  }

  @Test
  void calendarWindowsStartAtLocalMidnight() {
    String friday = "2027-02-19T10:00:00Z";
    assertThat(bounds(Windows.weekly(BERLIN, DayOfWeek.MONDAY), friday))
        .isEqualTo("2027-02-14T23:00:00Z 2027-02-21T23:00:00Z");
    assertThat(bounds(Windows.weekly(BERLIN, DayOfWeek.SATURDAY), friday))
        .isEqualTo("2027-02-12T23:00:00Z 2027-02-19T23:00:00Z");
    assertThat(bounds(Windows.monthly(BERLIN), "2027-03-31T21:59:59Z"))
        .isEqualTo("2027-02-28T23:00:00Z 2027-03-31T22:00:00Z");
  }

  @Test
  void anOffsetMovesWindowsLater() {
    assertThat(bounds(Windows.tumbling(ofDays(1)).withOffset(ofHours(6)), "2027-01-02T05:00:00Z"))
        .isEqualTo("2027-01-01T06:00:00Z 2027-01-02T06:00:00Z");
  }

  @Test
  void absurdWindowsAreRefusedWithTheLimit() {
    assertThatThrownBy(() -> Windows.tumbling(Duration.ZERO)).hasMessageContaining("from 1 ms");
    assertThatThrownBy(() -> Windows.sliding(Duration.ofNanos(1_500_000)))
        .hasMessageContaining("whole milliseconds");
    assertThatThrownBy(() -> Windows.session(Duration.ofSeconds(Long.MAX_VALUE)))
        .hasMessageContaining("1,000 years");
    assertThatThrownBy(() -> Windows.hopping(ofHours(1), ofHours(2)))
        .hasMessageContaining("would leave records out");
    assertThatThrownBy(() -> Windows.hopping(ofDays(1), ofMillis(1)))
        .hasMessageContaining("more than 100,000 windows");
    assertThatThrownBy(() -> Windows.count(0)).hasMessageContaining("from 1 to 10^12");
  }

  /** These texts are recorded with the state, so a change would lock running applications out. */
  @Test
  void descriptionsAreStable() {
    assertThat(
            Stream.of(
                    Windows.tumbling(ofHours(1)),
                    Windows.hopping(ofHours(2), ofHours(1)).withOffset(ofMillis(5)),
                    Windows.daily(BERLIN),
                    Windows.weekly(BERLIN, DayOfWeek.SUNDAY),
                    Windows.monthly(BERLIN),
                    Windows.sliding(ofHours(1)),
                    Windows.session(ofHours(1)).withMaxLength(ofHours(8)),
                    Windows.count(10, 2))
                .map(Object::toString))
        .containsExactly(
            "tumbling PT1H",
            "hopping PT2H every PT1H offset by PT0.005S",
            "daily in Europe/Berlin",
            "weekly from SUNDAY in Europe/Berlin",
            "monthly in Europe/Berlin",
            "sliding PT1H",
            "sessions with gap PT1H of at most PT8H",
            "10 records every 2");
  }

  private static void assertHolds(Windows.Fixed windows, long time) {
    long first = windows.firstWindow(time);
    long last = windows.lastWindow(time);
    assertThat(time)
        .as("%s", windows)
        .isBetween(windows.endMillis(first - 1), windows.endMillis(first) - 1)
        .isBetween(windows.startMillis(last), windows.startMillis(last + 1) - 1);
  }

  private static String bounds(Windows.Fixed windows, String time) {
    long window = windows.firstWindow(Instant.parse(time).toEpochMilli());
    return Instant.ofEpochMilli(windows.startMillis(window))
        + " "
        + Instant.ofEpochMilli(windows.endMillis(window));
  }
}
