package io.millrace.windowing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.state.internal.CorruptDataException;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Running applications hold these bytes, so a new release of a library must still read them. */
class SketchFormatsTest {
  record Recorded(Aggregator<Long, ?, ?> aggregator, String hex) {}

  static List<Recorded> sketches() {
    return List.of(
        new Recorded(Aggregators.approxDistinct(Object::toString), "01d3b5b6cd0c05006b0257c3aa40"),
        new Recorded(Aggregators.approxQuantiles(n -> n, 0.5), "01aa89acbe0505020002ae0202"));
  }

  @ParameterizedTest
  @MethodSource("sketches")
  void storedBytesAreAsRecorded(Recorded sketch) {
    check(sketch.aggregator(), sketch.hex());
  }

  @ParameterizedTest
  @MethodSource("sketches")
  void noFlippedBitReachesTheLibrary(Recorded sketch) {
    for (int bit = 0; bit < 4 * sketch.hex().length(); bit++) {
      byte[] damaged = HexFormat.of().parseHex(sketch.hex());
      damaged[bit / 8] ^= (byte) (1 << (bit % 8));
      assertThatThrownBy(() -> sketch.aggregator().codec().decode(damaged))
          .isInstanceOf(CorruptDataException.class);
    }
  }

  private static <A> void check(Aggregator<Long, A, ?> aggregator, String hex) {
    A sketch = aggregator.add(aggregator.add(null, 1L), 20L);
    assertThat(HexFormat.of().formatHex(aggregator.codec().encode(sketch))).isEqualTo(hex);
    assertThat(aggregator.finish(aggregator.codec().decode(HexFormat.of().parseHex(hex))))
        .isEqualTo(aggregator.finish(sketch));
  }
}
