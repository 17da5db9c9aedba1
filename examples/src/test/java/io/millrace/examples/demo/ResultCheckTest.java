package io.millrace.examples.demo;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ResultCheckTest {
  @Test
  void onlyAKeysLastUpdateCounts() {
    var check = ResultCheck.lastValues("totals", Long.class, Map.of("a", 2L));

    accept(check, "a", 1);
    assertThat(check.agrees()).isFalse();
    accept(check, "a", 2);
    assertThat(check.agrees()).isTrue();
    accept(check, "a", 3);
    assertThat(check.agrees()).isFalse();
  }

  @Test
  void aFinalResultMustAppearExactlyOnce() {
    var check =
        ResultCheck.eachOnce(
            "windows", Long.class, List.of(Map.entry("a", 1L), Map.entry("a", 2L)));

    accept(check, "a", 1);
    assertThat(check.agrees()).isFalse();
    accept(check, "a", 2);
    accept(check, Closing.PREFIX + "x", 0);
    assertThat(check.agrees()).isTrue();
    accept(check, "a", 2);
    assertThat(check.agrees()).isFalse();
    assertThat(check.verdict())
        .isEqualTo("windows: 2 of 2 results are right, 0 wrong, 1 duplicated");
  }

  private static void accept(ResultCheck check, String key, long value) {
    check.accept(key, Long.toString(value).getBytes(UTF_8));
  }
}
