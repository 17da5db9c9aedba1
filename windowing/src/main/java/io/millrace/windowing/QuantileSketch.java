package io.millrace.windowing;

import com.datadoghq.sketch.ddsketch.DDSketch;
import com.datadoghq.sketch.ddsketch.encoding.ByteArrayInput;
import com.datadoghq.sketch.ddsketch.encoding.GrowingByteArrayOutput;
import com.datadoghq.sketch.ddsketch.mapping.CubicallyInterpolatedMapping;
import com.datadoghq.sketch.ddsketch.mapping.IndexMapping;
import com.datadoghq.sketch.ddsketch.store.CollapsingLowestDenseStore;
import io.millrace.state.Codec;
import io.millrace.windowing.internal.WindowCodecs;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.List;

/**
 * Quantiles by DDSketch, which counts values in fixed bins. Sketches that sample (KLL, REQ,
 * t-digest) would give another answer after each replay. Apart, so that nothing else loads the
 * optional library.
 */
final class QuantileSketch {
  private static final IndexMapping BINS = new CubicallyInterpolatedMapping(0.01);

  /** Enough for 35 orders of magnitude. Values nearer to zero than that share the lowest bin. */
  private static final int MAX_BINS = 4096;

  private static final Codec<DDSketch> CODEC =
      WindowCodecs.copiedBy(
          WindowCodecs.checked("ddsketch", QuantileSketch::encode, QuantileSketch::decode),
          DDSketch::copy);

  private QuantileSketch() {}

  static Aggregator<Double, ?, List<Double>> aggregator(double[] ranks) {
    return Aggregator.<Double, DDSketch>of(
            CODEC,
            QuantileSketch::empty,
            (sketch, number) -> {
              if (!Double.isFinite(number)) {
                throw new IllegalArgumentException("approxQuantiles() takes only finite numbers");
              }
              sketch.accept(number);
              return sketch;
            },
            (sketch, more) -> {
              sketch.mergeWith(more);
              return sketch;
            })
        .withFinish(
            sketch -> Arrays.stream(sketch.getValuesAtQuantiles(ranks)).boxed().toList(),
            WindowCodecs.list(Codec.doubles()));
  }

  private static DDSketch empty() {
    return new DDSketch(BINS, () -> new CollapsingLowestDenseStore(MAX_BINS));
  }

  private static byte[] encode(DDSketch sketch) {
    GrowingByteArrayOutput out = GrowingByteArrayOutput.withDefaultInitialCapacity();
    try {
      sketch.encode(out, true);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return out.trimmedCopy();
  }

  private static DDSketch decode(byte[] bytes) {
    DDSketch sketch = empty();
    try {
      sketch.decodeAndMergeWith(ByteArrayInput.wrap(bytes));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return sketch;
  }
}
