package io.millrace.internal.operator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.state.Codec;
import io.millrace.state.internal.Cache;
import io.millrace.state.internal.Key;
import io.millrace.state.internal.StateMap;
import io.millrace.state.internal.Store;
import io.millrace.state.internal.backend.MemoryStorage;
import java.nio.ByteBuffer;
import org.junit.jupiter.api.Test;

class HeadroomTest {
  @Test
  void largeKeysAreRefusedWhileThereIsStillRoomToStoreThem() {
    long budget = Headroom.MAX_OVERRUN_BYTES * 4 / 5;
    Cache cache = new Cache(budget);
    Headroom headroom = new Headroom(cache, budget, 1, false, () -> {});
    StateMap<Long> map =
        new Store("it", new MemoryStorage("disk").open(0), cache).map(1, Codec.longs());
    // The keys share one array, so that the test itself needs no such heap.
    byte[] bytes = new byte[1 << 20];
    int keys = (int) (Headroom.MAX_OVERRUN_BYTES >> 20);
    for (int i = 0; i <= keys; i++) {
      headroom.require();
      ByteBuffer.wrap(bytes).putInt(i);
      map.put(Key.of(bytes), 1L);
    }
    assertThat(cache.bytes()).isLessThan(budget + Headroom.MAX_OVERRUN_BYTES);
    assertThatThrownBy(headroom::require).hasMessageContaining("a quarter of the heap");
  }
}
