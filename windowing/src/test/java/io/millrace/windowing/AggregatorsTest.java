package io.millrace.windowing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.millrace.state.Codec;
import java.lang.reflect.InvocationTargetException;
import java.math.BigDecimal;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class AggregatorsTest {
  @Test
  void exactOnesMatchAPlainComputationHoweverValuesAreGrouped() {
    for (int seed = 0; seed < 200; seed++) {
      Random random = new Random(seed);
      List<Long> values = random.longs(1 + random.nextInt(60), -50, 50).boxed().toList();
      var plain = values.stream().mapToLong(value -> value).summaryStatistics();
      Comparator<Long> bySize = Comparator.comparing(Math::abs);
      Aggregator<Long, ?, Long> least = Aggregators.min(value -> value, Codec.longs());
      Aggregator<Long, ?, Long> most = Aggregators.max(value -> value, Codec.longs());
      Aggregator<Long, ?, Long> sum = Aggregators.sum(value -> value);
      Aggregator<Long, ?, Double> mean = Aggregators.mean(value -> (double) value);
      Aggregator<Long, ?, List<Long>> top = Aggregators.top(5, bySize, Codec.longs());
      Aggregator<Long, ?, List<Object>> all =
          Aggregators.combine(
              List.of(least, most, sum, mean, top),
              r -> List.of(r.of(least), r.of(most), r.of(sum), r.of(mean), r.of(top)));

      assertThat(inRandomGroups(all, values, random))
          .as("seed %d", seed)
          .containsExactly(
              plain.getMin(),
              plain.getMax(),
              plain.getSum(),
              plain.getAverage(),
              values.stream().sorted(bySize.reversed()).limit(5).toList());
    }
  }

  @Test
  void aSumOfDoublesIsRoundedOnlyOnce() {
    for (int seed = 0; seed < 300; seed++) {
      Random random = new Random(seed);
      List<Double> values =
          Stream.generate(() -> Math.scalb(random.nextGaussian(), random.nextInt(200) - 100))
              .limit(1 + random.nextInt(30))
              .toList();
      BigDecimal exact = values.stream().map(BigDecimal::new).reduce(BigDecimal::add).orElseThrow();

      assertThat(inRandomGroups(Aggregators.sumDoubles(value -> value), values, random))
          .as("seed %d", seed)
          .isEqualTo(exact.doubleValue());
    }
  }

  @Test
  void retractingFromASumOfDoublesLeavesNoTrace() {
    Aggregator<Double, ?, Double> sum = Aggregators.sumDoubles(value -> value);
    for (double passing : List.of(0x1p54, Double.NaN, Double.NEGATIVE_INFINITY)) {
      assertThat(afterRetracting(sum, passing, 1.0)).isEqualTo(1.0);
    }
    assertThat(inRandomGroups(sum, List.of(1.0, Double.NaN), new Random(1))).isNaN();
    assertThat(inRandomGroups(sum, List.of(1.0, Double.NEGATIVE_INFINITY), new Random(1)))
        .isEqualTo(Double.NEGATIVE_INFINITY);
  }

  @Test
  void aSumOfDoublesMayPassTheirRange() {
    double most = Double.MAX_VALUE;
    for (int seed = 0; seed < 20; seed++) {
      Random random = new Random(seed);
      assertThat(
              inRandomGroups(
                  Aggregators.sumDoubles(v -> v), List.of(most, most, 0.1, -most, -most), random))
          .isEqualTo(0.1);
      assertThat(inRandomGroups(Aggregators.sumDoubles(v -> v), List.of(most, most), random))
          .isInfinite();
      assertThat(inRandomGroups(Aggregators.mean(v -> v), List.of(most, most, most), random))
          .isEqualTo(most);
    }
  }

  @Test
  void aSumThatOverflowsThrows() {
    assertThatThrownBy(
            () ->
                inRandomGroups(Aggregators.sum(v -> v), List.of(Long.MAX_VALUE, 1L), new Random(1)))
        .isInstanceOf(ArithmeticException.class);
  }

  @Test
  void aDistinctCountIsCloseAndTheSameInAnyOrder() {
    Aggregator<String, ?, Long> distinct = Aggregators.approxDistinct(text -> text);
    for (int different : List.of(1, 9, 100, 512, 513, 1000, 20_000)) {
      List<String> values = new ArrayList<>();
      IntStream.range(0, 2 * different).forEach(i -> values.add("user-" + i % different));
      Set<Long> answers = answersInAnyOrder(distinct, values);

      assertThat(answers).as("%d texts", different).hasSize(1);
      assertThat(answers.iterator().next()).isCloseTo(different, withinPercentage(5));
    }
    assertThat(inRandomGroups(distinct, List.of("", "a", ""), new Random(1))).isEqualTo(2);
  }

  @Test
  void quantilesAreWithinOnePercentAndTheSameInAnyOrder() {
    List<Double> values = new ArrayList<>();
    IntStream.rangeClosed(-1000, 9000).forEach(i -> values.add((double) i));
    Set<List<Double>> answers =
        answersInAnyOrder(Aggregators.approxQuantiles(value -> value, 0, 0.5, 0.99), values);

    assertThat(answers).hasSize(1);
    assertThat(answers.iterator().next())
        .zipSatisfy(
            List.of(-1000.0, 4000.0, 8900.0),
            (found, exact) -> assertThat(found).isCloseTo(exact, withinPercentage(1)));
  }

  @Test
  void combinedReducersDoNotShareAMutableValue() {
    Aggregator<byte[], byte[], byte[]> addInPlace =
        Aggregator.reducing(
            Codec.bytes(),
            (sum, value) -> {
              sum[0] += value[0];
              return sum;
            });
    Aggregator<byte[], ?, String> both =
        Aggregators.combine(
            addInPlace,
            Aggregator.reducing(Codec.bytes(), (a, b) -> a),
            (a, b) -> a[0] + " " + b[0]);

    assertThat(fold(both, List.of(new byte[] {1}, new byte[] {2}))).isEqualTo("3 1");
  }

  @Test
  void aMissingSketchLibraryIsNamed() throws Exception {
    URL[] withoutSketches =
        Stream.of(Aggregators.class, Codec.class)
            .map(type -> type.getProtectionDomain().getCodeSource().getLocation())
            .toArray(URL[]::new);
    try (var loader = new URLClassLoader(withoutSketches, ClassLoader.getPlatformClassLoader())) {
      Class<?> bare = loader.loadClass(Aggregators.class.getName());

      assertThatThrownBy(
              () ->
                  bare.getMethod("approxDistinct", Function.class)
                      .invoke(null, Function.identity()))
          .isInstanceOf(InvocationTargetException.class)
          .cause()
          .hasMessageContaining("Add com.dynatrace.hash4j:hash4j");
      assertThatThrownBy(
              () ->
                  bare.getMethod("approxQuantiles", ToDoubleFunction.class, double[].class)
                      .invoke(null, null, new double[] {0.5}))
          .cause()
          .hasMessageContaining("Add com.datadoghq:sketches-java");
    }
  }

  @Test
  void absurdParametersAreRefused() {
    assertThatThrownBy(() -> Aggregators.top(10_001, Long::compare, Codec.longs()))
        .hasMessageContaining("1 to 10,000");
    assertThatThrownBy(() -> Aggregators.<Double>approxQuantiles(value -> value, 50))
        .hasMessageContaining("from 0 to 1");
  }

  private static <V, R> Set<R> answersInAnyOrder(Aggregator<V, ?, R> aggregator, List<V> values) {
    Set<R> answers = new HashSet<>(Set.of(fold(aggregator, values)));
    for (int seed = 0; seed < 5; seed++) {
      Random random = new Random(seed);
      Collections.shuffle(values, random);
      answers.add(inRandomGroups(aggregator, values, random));
    }
    return answers;
  }

  private static <V, A, R> R fold(Aggregator<V, A, R> aggregator, List<V> values) {
    return aggregator.finish(accumulate(aggregator, values));
  }

  /** Folds runs of the values apart, and merges them by way of their bytes. */
  private static <V, A, R> R inRandomGroups(
      Aggregator<V, A, R> aggregator, List<V> values, Random random) {
    A total = null;
    for (int from = 0, to; from < values.size(); from = to) {
      to = from + 1 + random.nextInt(values.size() - from);
      byte[] stored = aggregator.codec().encode(accumulate(aggregator, values.subList(from, to)));
      total = aggregator.merge(total, aggregator.codec().decode(stored));
    }
    return aggregator.finish(total);
  }

  private static <V, A, R> R afterRetracting(Aggregator<V, A, R> aggregator, V passing, V staying) {
    return aggregator.finish(
        aggregator.retract(accumulate(aggregator, List.of(passing, staying)), passing));
  }

  private static <V, A> A accumulate(Aggregator<V, A, ?> aggregator, List<V> values) {
    A accumulator = null;
    for (V value : values) {
      accumulator = aggregator.add(accumulator, value);
    }
    return accumulator;
  }
}
