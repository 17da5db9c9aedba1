package io.millrace.windowing;

import io.millrace.state.Codec;
import io.millrace.windowing.internal.Codecs;
import org.apache.datasketches.hll.HllSketch;
import org.apache.datasketches.hll.TgtHllType;
import org.apache.datasketches.hll.Union;

/** Distinct counts by HyperLogLog. Apart, so that nothing else loads the optional library. */
final class DistinctSketch {
  private static final int LOG_REGISTERS = 12;

  private static final Codec<HllSketch> CODEC =
      Codecs.copiedBy(
          Codecs.checked("hyperloglog", HllSketch::toCompactByteArray, HllSketch::heapify),
          HllSketch::copy);

  private DistinctSketch() {}

  static Aggregator<String, ?, Long> aggregator() {
    return Aggregator.<String, HllSketch>of(
            CODEC,
            () -> new HllSketch(LOG_REGISTERS, TgtHllType.HLL_8),
            (sketch, text) -> {
              // The library ignores an empty input, and the empty text is a value like any other.
              sketch.update("." + text);
              return sketch;
            },
            DistinctSketch::union)
        // The default estimate depends on the order of the values. This one does not.
        .withFinish(sketch -> Math.round(sketch.getCompositeEstimate()), Codec.longs());
  }

  private static HllSketch union(HllSketch first, HllSketch second) {
    Union union = new Union(LOG_REGISTERS);
    union.update(first);
    union.update(second);
    return union.getResult(TgtHllType.HLL_8);
  }
}
