package io.millrace.internal.exchange;

import io.millrace.internal.operator.OperatorFailure;
import io.millrace.state.Codec;
import io.millrace.state.internal.Fields;
import io.millrace.state.internal.Key;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;

/**
 * Catches a codec that gives equal keys different bytes, which would split their state. No type
 * tells of an {@code equals} that ignores a field, or of a serde that writes a set in its own
 * order. So the first keys are remembered, and after them it costs nothing. A worker owns it.
 */
final class KeyWatch<K> {
  private static final int WATCHED_RECORDS = 10_000;
  private static final int MAX_REMEMBERED_BYTES = 16 << 10;

  private final Codec<K> codec;
  private final Map<K, Key> seen = new HashMap<>();
  private int left = WATCHED_RECORDS;
  private int rememberedBytes;

  KeyWatch(Codec<K> codec) {
    this.codec = codec;
  }

  void check(K key, Key encoded) {
    if (left > 0) {
      compare(key, encoded);
    }
  }

  private void compare(K key, Key encoded) {
    Key earlier = seen.get(key);
    if (earlier != null && !earlier.equals(encoded)) {
      throw new OperatorFailure.Refused(
          "two keys of %s are equal, but the codec '%s' gives them different bytes. Key by just what equals compares, in one order"
              .formatted(key.getClass().getName(), codec.format()));
    }
    boolean scalar =
        key.getClass().isArray()
            || (Fields.isTheJdks(key.getClass())
                && !(key instanceof Collection || key instanceof Map));
    if (--left == 0 || scalar) {
      left = 0;
      seen.clear();
    } else if (earlier == null && rememberedBytes < MAX_REMEMBERED_BYTES) {
      rememberedBytes += encoded.bytes().length;
      // A copy, since user code may change its key.
      seen.put(codec.copy(key), encoded);
    }
  }
}
