package io.millrace.internal.exchange;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.internal.wire.Watermarks;
import org.junit.jupiter.api.Test;

class PromisesTest {
  private final Promises promises = new Promises(1);

  @Test
  void aPromiseHoldsOnceWhatWasSentBeforeItHasBeenRead() {
    assertThat(promises.update(0, 100, 5, 4)).isEqualTo(Watermarks.UNKNOWN);
    assertThat(promises.update(0, 200, 9, 5)).isEqualTo(100);
    assertThat(promises.update(0, 200, 9, 9)).isEqualTo(200);
  }

  @Test
  void aLowerPromiseHoldsAtOnce() {
    assertThat(promises.update(0, Watermarks.NO_INPUT, 0, 0)).isEqualTo(Watermarks.NO_INPUT);
    assertThat(promises.update(0, 100, 5, 0)).isEqualTo(100);
  }
}
