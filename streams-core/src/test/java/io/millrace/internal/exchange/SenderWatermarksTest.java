package io.millrace.internal.exchange;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.internal.wire.Watermarks;
import org.junit.jupiter.api.Test;

class SenderWatermarksTest {
  private final SenderWatermarks watermarks = new SenderWatermarks(1);

  @Test
  void aWatermarkHoldsOnceWhatWasSentBeforeItHasBeenRead() {
    assertThat(watermarks.update(0, 100, 5, 4)).isEqualTo(Watermarks.UNKNOWN);
    assertThat(watermarks.update(0, 200, 9, 5)).isEqualTo(100);
    assertThat(watermarks.update(0, 200, 9, 9)).isEqualTo(200);
  }

  @Test
  void aLowerWatermarkHoldsAtOnce() {
    assertThat(watermarks.update(0, Watermarks.NO_INPUT, 0, 0)).isEqualTo(Watermarks.NO_INPUT);
    assertThat(watermarks.update(0, 100, 5, 0)).isEqualTo(100);
  }
}
