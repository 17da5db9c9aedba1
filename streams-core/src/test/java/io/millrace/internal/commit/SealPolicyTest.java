package io.millrace.internal.commit;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.OptionalLong;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SealPolicyTest {
  @ParameterizedTest
  @CsvSource({
    "false, false, false, 0, , SEAL_IF_CHANGED",
    "false, false, true, 999, , WAIT",
    "false, false, true, 1000, , SEAL_IF_CHANGED",
    "true, false, true, 0, , SEAL",
    "false, true, true, 0, 5000, SEAL",
    "false, false, false, 4999, 5000, WAIT",
    "false, false, true, 200, 200, SEAL_IF_CHANGED"
  })
  void decides(
      boolean full,
      boolean checkpoint,
      boolean backlog,
      long waited,
      Long trigger,
      SealPolicy.Decision expected) {
    OptionalLong interval = trigger == null ? OptionalLong.empty() : OptionalLong.of(trigger);

    assertThat(
            new SealPolicy(1000)
                .decide(new SealPolicy.Situation(full, checkpoint, backlog, waited, interval)))
        .isEqualTo(expected);
  }
}
