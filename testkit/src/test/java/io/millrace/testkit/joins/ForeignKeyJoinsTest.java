package io.millrace.testkit.joins;

import static io.millrace.testkit.joins.Texts.sink;
import static io.millrace.testkit.joins.Texts.source;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.Topology;
import io.millrace.testkit.TestDriver;
import io.millrace.testkit.TestOptions;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BinaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A left row is its own foreign key, but for the row {@code none}. */
class ForeignKeyJoinsTest {
  @Test
  void aForeignKeyChangesFromAToBAndThenToNull() {
    try (var driver = TestDriver.of(innerAndLeft(), TestOptions.defaults().instances(2))) {
      driver.input("right").send("A", "a").send("B", "b");
      for (String row : List.of("A", "B", "none")) {
        driver.run();
        driver.input("left").send("k", row);
        driver.run();
        if (!row.equals("A")) {
          driver.input("right").send("A", "changed after " + row);
        }
      }

      assertThat(driver.output("inner").values()).containsExactly("A+a", "B+b", null);
      assertThat(driver.output("all").values()).containsExactly("A+a", "B+b", "none+-");
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 2, 3, 4, 5})
  void anAnswerThatHasBeenOvertakenIsDropped(int seed) {
    List<String> inOrder = List.of("A+a", "B+b", "C+c", "none+-");
    try (var driver =
        TestDriver.of(innerAndLeft(), TestOptions.defaults().instances(3).seed(seed))) {
      driver.input("right").send("A", "a").send("B", "b").send("C", "c");
      driver.run();
      for (int i = 0; i < 20; i++) {
        for (String row : List.of("A", "B", "C", "none").subList(0, 3 + i % 2)) {
          driver.input("left").send("k" + i, row);
        }
      }

      Map<Object, List<Integer>> steps = new HashMap<>();
      for (var result : driver.output("all").records()) {
        steps
            .computeIfAbsent(result.key(), key -> new ArrayList<>())
            .add(inOrder.indexOf(result.value()));
      }
      for (int i = 0; i < 20; i++) {
        assertThat(steps.get("k" + i)).isSorted().doesNotContain(-1).endsWith(2 + i % 2);
      }
    }
  }

  /** The property {@code millrace.fanOut} sets the number of rows, for a run with a million. */
  @Test
  void aFanOutGoesOnAcrossCommitsAndCrashesAndRewritesEachRowOnce() {
    int rows = Integer.getInteger("millrace.fanOut", 10_000);
    var topology = Topology.builder();
    topology
        .table("left", source("left"))
        .join("j", topology.table("right", source("right")), (key, row) -> row, Texts::pair)
        .to(sink("out"));
    var options = TestOptions.defaults().config(config -> config.withMemoryBudgetBytes(20L * rows));
    try (var driver = TestDriver.of(topology.build(), options)) {
      var left = driver.input("left");
      IntStream.range(0, rows).forEach(i -> left.send("k" + i, "hot"));
      driver.run();
      driver.input("right").send("hot", "row");
      driver.crash();

      var out = driver.output("out");
      assertThat(out.values()).hasSize(rows).containsOnly("hot+row");
      assertThat(out.latest()).hasSize(rows);
      assertThat(driver.status().commits()).isGreaterThan(10);
    }
  }

  private static Topology innerAndLeft() {
    var topology = Topology.builder();
    var left = topology.table("left", source("left"));
    var right = topology.table("right", source("right"));
    BinaryOperator<String> foreignKey = (key, row) -> row.equals("none") ? null : row;
    left.join("inner", right, foreignKey, Texts::pair).to(sink("inner"));
    left.leftJoin("all", right, foreignKey, Texts::pair).to(sink("all"));
    return topology.build();
  }
}
