package io.millrace.state.internal.backend;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableMap;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class KeyOrderTest {
  @Test
  void itSortsAsAStableComparisonDoes() {
    for (int seed = 0; seed < 200; seed++) {
      Random random = new Random(seed);
      // Few distinct bytes and long runs of one, so that keys tie for many rounds.
      byte[] alphabet = {0, 0, 0, 0, 0, 0, 0, 0, 0, 1, -1};
      int longest = 1 + random.nextInt(seed % 4 == 0 ? 400 : 60);
      List<byte[]> keys = new ArrayList<>();
      for (int left = random.nextInt(2000); left > 0; left--) {
        byte[] key = new byte[random.nextInt(longest)];
        for (int at = 0; at < key.length; at++) {
          key[at] = alphabet[random.nextInt(alphabet.length)];
        }
        if (seed % 3 == 0 && key.length > 0) {
          key[random.nextInt(key.length)] = (byte) random.nextInt();
        }
        keys.add(seed % 8 == 0 ? zerosThenOne(key.length) : key);
      }

      Writes writes = new Writes();
      keys.forEach(key -> writes.add(key, new byte[] {-1, -1}));
      assertThat(KeyOrder.of(writes))
          .as("seed %d", seed)
          .isEqualTo(
              IntStream.range(0, keys.size())
                  .boxed()
                  .sorted(Comparator.comparing(keys::get, Arrays::compareUnsigned))
                  .mapToInt(index -> index)
                  .toArray());
      NavigableMap<byte[], Integer> last = new TreeMap<>(Arrays::compareUnsigned);
      IntStream.range(0, keys.size()).forEach(index -> last.put(keys.get(index), index));
      assertThat(KeyOrder.lastOfEach(writes))
          .as("seed %d", seed)
          .isEqualTo(last.values().stream().mapToInt(index -> index).toArray());
    }
  }

  /** Each round splits off only a few such keys, so the rest are compared in the end. */
  private static byte[] zerosThenOne(int zeros) {
    byte[] lone = new byte[zeros + 1];
    lone[zeros] = 1;
    return lone;
  }
}
