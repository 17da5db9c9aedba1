package io.millrace.state.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SnapshotTest {
  private static final byte[] AWKWARD_BYTES = {0, 1, 0x7F, (byte) 0x80, (byte) 0xFF};

  @Test
  void keysSortAndCompareAsTheirBytesDo() {
    for (int seed = 0; seed < 200; seed++) {
      Random random = new Random(seed);
      byte[] prefix = anyBytes(random, random.nextInt(12));
      List<Key> some = anyKeys(random, prefix);
      List<Key> others = anyKeys(random, prefix);
      Key from = Key.of(ByteWriter.concat(prefix, anyBytes(random, random.nextInt(2))));

      List<Key> seen = new ArrayList<>();
      Snapshot<String> ofOthers = snapshotOf(others);
      for (Entries<String> one = snapshotOf(some).from(from); one.next(); ) {
        seen.add(one.key());
        assertThat(one.value()).isEqualTo(Arrays.toString(one.key().bytes()));
        for (Entries<String> other = ofOthers.from(Key.EMPTY); other.next(); ) {
          assertEquals(
              Integer.signum(one.key().compareTo(other.key())),
              Integer.signum(one.compareKeys(other)));
        }
      }
      assertThat(seen)
          .as("seed %d", seed)
          .isEqualTo(List.copyOf(new TreeSet<>(some).tailSet(from)));
    }
  }

  private static Snapshot<String> snapshotOf(List<Key> keys) {
    List<Cell<String>> cells = new ArrayList<>();
    for (Key key : keys) {
      Cell<String> cell = new Cell<>(key);
      cell.value = Arrays.toString(key.bytes());
      cells.add(cell);
    }
    return new Snapshot<>(cells);
  }

  /** Long runs of zeros make keys that agree in their first bits, or in all but their length. */
  private static List<Key> anyKeys(Random random, byte[] prefix) {
    return Stream.generate(
            () -> {
              byte[] middle = Arrays.copyOf(anyBytes(random, 1), random.nextInt(10));
              byte[] rest = ByteWriter.concat(middle, anyBytes(random, random.nextInt(3)));
              return Key.of(ByteWriter.concat(prefix, rest));
            })
        .limit(random.nextInt(70))
        .distinct()
        .toList();
  }

  private static byte[] anyBytes(Random random, int length) {
    byte[] bytes = new byte[length];
    for (int i = 0; i < length; i++) {
      bytes[i] = AWKWARD_BYTES[random.nextInt(AWKWARD_BYTES.length)];
    }
    return bytes;
  }
}
