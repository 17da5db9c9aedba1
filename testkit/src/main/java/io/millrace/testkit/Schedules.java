package io.millrace.testkit;

import io.millrace.Topology;
import io.millrace.testkit.internal.Difference;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/**
 * Runs one test under many schedules, to show that its result does not depend on any of them.
 *
 * <pre>{@code
 * Map<Object, Object> totals =
 *     Schedules.explore(
 *         topology,
 *         driver -> {
 *           orders.forEach(order -> driver.input("orders").send(order.id(), order));
 *           return driver.output("totals").latest();
 *         });
 * }</pre>
 */
public final class Schedules {
  private static final int DEFAULT_COUNT = 50;

  private Schedules() {}

  /** Explores 50 schedules with the default options. */
  public static <R> R explore(Topology topology, Function<TestDriver, R> test) {
    return explore(topology, TestOptions.defaults(), DEFAULT_COUNT, test);
  }

  /**
   * Runs the test on the plain schedule, and then {@linkplain TestOptions#withFaults with faults}
   * for each of {@code count} seeds, from the one after the options' own.
   *
   * @param test sends the input and returns the final result. A map or a collection is compared
   *     without regard to its order
   * @return the result, which was the same each time
   * @throws AssertionError with the seed and the difference, if a result differs or a run fails
   */
  public static <R> R explore(
      Topology topology, TestOptions options, int count, Function<TestDriver, R> test) {
    TestOptions.positive(count, "schedules");
    R plain;
    try (var driver = TestDriver.of(topology, options.plain())) {
      plain = test.apply(driver);
      if (plain == null || Difference.between(List.of(), plain).isEmpty()) {
        throw new AssertionError(
            "The test's result is empty, so there is nothing to compare\n" + driver.explain());
      }
    }
    for (int i = 1; i <= count; i++) {
      compare(topology, options.seed(options.seed + i).withFaults(), test, plain);
    }
    return plain;
  }

  private static <R> void compare(
      Topology topology, TestOptions options, Function<TestDriver, R> test, R plain) {
    try (var driver = TestDriver.of(topology, options)) {
      Optional<String> difference;
      try {
        difference = Difference.between(plain, test.apply(driver));
      } catch (RuntimeException | AssertionError e) {
        throw new AssertionError(
            "The test fails under seed %d, but not on the plain schedule: %s\n%s"
                .formatted(options.seed, e, driver.schedule()),
            e);
      }
      if (difference.isPresent()) {
        throw new AssertionError(
            ("The result under seed %d differs from that of the plain schedule\n%s%s"
                    + "  Look for a reducer or merge that is not associative and commutative, a codec"
                    + " that does not round-trip, state outside the engine, or a result that depends"
                    + " on the order between partitions or on intermediate updates\n")
                .formatted(options.seed, difference.get(), driver.schedule()));
      }
    }
  }
}
