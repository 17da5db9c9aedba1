package io.millrace.windowing;

import com.dynatrace.hash4j.distinctcount.HyperLogLog;
import com.dynatrace.hash4j.hashing.Hasher64;
import com.dynatrace.hash4j.hashing.Hashing;
import io.millrace.state.Codec;
import io.millrace.windowing.internal.WindowCodecs;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Distinct counts by HyperLogLog. Apart, so that nothing else loads the optional library.
 *
 * <p>Most keys see few values, so a sketch starts as a sorted set of their tokens, which are short
 * hashes. Either form depends only on the set of values, and not on their order.
 */
final class DistinctSketch {
  private static final int LOG_REGISTERS = 12;

  /** They take less room than the registers' 3 KB, so the length of the bytes tells the form. */
  private static final int MAX_TOKENS = 512;

  private static final int[] NO_TOKENS = {};
  private static final Hasher64 HASH = Hashing.komihash5_0();
  private static final Codec<DistinctSketch> CODEC =
      WindowCodecs.copiedBy(
          WindowCodecs.checked("hyperloglog", DistinctSketch::toBytes, DistinctSketch::of),
          sketch -> new DistinctSketch().addAll(sketch));

  /** Replaced and never changed, so that sketches may share it. */
  private int[] tokens = NO_TOKENS;

  private @Nullable HyperLogLog registers;

  private DistinctSketch() {}

  static Aggregator<String, ?, Long> aggregator() {
    return Aggregator.<String, DistinctSketch>of(
            CODEC,
            DistinctSketch::new,
            (sketch, text) -> sketch.add(HyperLogLog.computeToken(HASH.hashCharsToLong(text))),
            DistinctSketch::addAll)
        .withFinish(DistinctSketch::estimate, Codec.longs());
  }

  private DistinctSketch add(int token) {
    int place = -Arrays.binarySearch(tokens, token) - 1;
    if (place < 0) {
      return this;
    }
    if (registers != null || tokens.length == MAX_TOKENS) {
      registers().addToken(token);
    } else {
      int[] more = Arrays.copyOf(tokens, tokens.length + 1);
      System.arraycopy(tokens, place, more, place + 1, tokens.length - place);
      more[place] = token;
      tokens = more;
    }
    return this;
  }

  private DistinctSketch addAll(DistinctSketch other) {
    if (other.registers != null) {
      registers().add(other.registers);
    } else if (registers == null && tokens.length == 0) {
      tokens = other.tokens;
    } else {
      Arrays.stream(other.tokens).forEach(this::add);
    }
    return this;
  }

  private HyperLogLog registers() {
    if (registers == null) {
      registers = HyperLogLog.create(LOG_REGISTERS);
      Arrays.stream(tokens).forEach(registers::addToken);
      tokens = NO_TOKENS;
    }
    return registers;
  }

  private long estimate() {
    return registers == null ? tokens.length : Math.round(registers.getDistinctCountEstimate());
  }

  private byte[] toBytes() {
    if (registers != null) {
      return registers.getState();
    }
    ByteBuffer bytes = ByteBuffer.allocate(tokens.length * Integer.BYTES);
    bytes.asIntBuffer().put(tokens);
    return bytes.array();
  }

  private static DistinctSketch of(byte[] bytes) {
    DistinctSketch sketch = new DistinctSketch();
    if (bytes.length > MAX_TOKENS * Integer.BYTES) {
      sketch.registers = HyperLogLog.wrap(bytes);
    } else {
      sketch.tokens = new int[bytes.length / Integer.BYTES];
      ByteBuffer.wrap(bytes).asIntBuffer().get(sketch.tokens);
    }
    return sketch;
  }
}
