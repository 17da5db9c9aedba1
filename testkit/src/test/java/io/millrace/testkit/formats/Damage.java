package io.millrace.testkit.formats;

import com.sun.management.ThreadMXBean;
import io.millrace.state.internal.ByteWriter;
import java.lang.management.ManagementFactory;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;

/** Seeded damage to bytes, and a way to see what reading them costs. */
public final class Damage {
  private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();

  /**
   * As variable-length numbers: 2^24 - 1, 2^31 - 2, 2^63 - 1, 2^64 - 1, and one with no end. Then
   * 200000000 as text.
   */
  private static final List<byte[]> HUGE_NUMBERS =
      Stream.of(
              "ffffff07",
              "feffffff07",
              "ffffffffffffffff7f",
              "ffffffffffffffffff01",
              "ffffffffffffffffffffff",
              "323030303030303030")
          .map(HexFormat.of()::parseHex)
          .toList();

  private Damage() {}

  /** A copy with one to three faults. */
  public static byte[] to(byte[] bytes, Random random) {
    byte[] damaged = once(bytes, random);
    for (int more = 0; more < 2 && random.nextInt(3) == 0; more++) {
      damaged = once(damaged, random);
    }
    return damaged;
  }

  /** All that this thread has allocated so far. */
  public static long allocatedBytes() {
    return THREADS.getCurrentThreadAllocatedBytes();
  }

  private static byte[] once(byte[] bytes, Random random) {
    int at = bytes.length == 0 ? 0 : random.nextInt(bytes.length);
    int next = Math.min(at + 1, bytes.length);
    byte[] noise = new byte[1 + random.nextInt(8)];
    random.nextBytes(noise);
    byte[] none = {};
    return switch (bytes.length == 0 ? 0 : random.nextInt(7)) {
      case 0 -> splice(bytes, at, at, noise);
      case 1 -> splice(bytes, at, bytes.length, none);
      case 2 -> splice(bytes, at, next, none);
      case 3 -> splice(bytes, at, next, new byte[] {(byte) (bytes[at] ^ 1 << random.nextInt(8))});
      case 4 -> splice(bytes, at, next, new byte[] {(byte) (random.nextInt(4) - 1)});
      case 5 -> splice(bytes, at, Math.min(at + noise.length, bytes.length), noise);
      default -> splice(bytes, at, next, HUGE_NUMBERS.get(random.nextInt(HUGE_NUMBERS.size())));
    };
  }

  private static byte[] splice(byte[] bytes, int from, int to, byte[] replacement) {
    return new ByteWriter()
        .writeRaw(Arrays.copyOf(bytes, from))
        .writeRaw(replacement)
        .writeRaw(Arrays.copyOfRange(bytes, to, bytes.length))
        .toArray();
  }
}
