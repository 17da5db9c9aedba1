package io.millrace.internal.operator;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.state.Codec;
import io.millrace.state.internal.Cache;
import io.millrace.state.internal.Key;
import io.millrace.state.internal.StateMap;
import io.millrace.state.internal.Store;
import io.millrace.state.internal.backend.MemoryStorage;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class StoredValuesTest {
  private boolean valid = true;

  /** The multiples of three below 3,000, among other numbers. */
  private List<Long> stored() {
    StateMap<byte[]> map =
        new Store("op", requireNonNull(new MemoryStorage("disk").open(0)), new Cache(1 << 20))
            .map(1, Codec.bytes());
    LongStream.range(0, 3000)
        .mapToObj(Codec.longs()::encode)
        .forEach(bytes -> map.put(Key.of(bytes), bytes));
    return new StoredValues<Long>(
        Key.EMPTY,
        from -> map.scan(from, null),
        entry -> {
          long number = Codec.longs().decode(entry.value());
          return number % 3 == 0 ? number : null;
        },
        () -> valid);
  }

  @Test
  void itReadsAsAListInOrderAndAtRandom() {
    List<Long> list = stored();

    assertThat(list).isEqualTo(LongStream.range(0, 1000).map(i -> 3 * i).boxed().toList());
    new Random(1).ints(300, 0, 1000).forEach(i -> assertThat(list.get(i)).isEqualTo(3L * i));
  }

  @Test
  void itSaysWhyItCannotBeChangedOrKept() {
    List<Long> list = stored();

    assertThatThrownBy(() -> list.sort(null)).hasMessageContaining("cannot be changed");
    valid = false;
    assertThatThrownBy(() -> list.get(0)).hasMessageContaining("cannot be kept beyond its call");
  }
}
