package io.millrace.joins.internal;

import static io.millrace.joins.internal.Disk.key;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.state.Codec;
import io.millrace.state.internal.Key;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class IntervalJoinerTest {
  private record Row(boolean isLeft, String key, long time, long id) {}

  /** A join that is made anew after each crash, and all that it has given. */
  private static final class Run {
    final Disk disk;
    final List<String> results = new ArrayList<>();
    final Supplier<IntervalJoiner> create;
    IntervalJoiner join;
    long sent = Long.MIN_VALUE;

    Run(JoinKind kind, Bounds bounds, long cacheBytes, BooleanSupplier shouldYield) {
      disk = new Disk(cacheBytes);
      create = () -> new IntervalJoiner(disk.store, kind, bounds, shouldYield, this::take);
      join = create.get();
    }

    void take(Key key, BufferedEvent left, BufferedEvent right) {
      long time =
          Math.max(
              left == null ? Long.MIN_VALUE : left.time(),
              right == null ? Long.MIN_VALUE : right.time());
      if (time < sent) {
        throw new AssertionError("a result at " + time + " after a watermark of " + sent);
      }
      results.add(
          (left == null ? null : Codec.longs().decode(left.value()))
              + "+"
              + (right == null ? null : Codec.longs().decode(right.value())));
    }

    void add(Row row) {
      BufferedEvent event = new BufferedEvent(row.time(), Codec.longs().encode(row.id()), null);
      if (row.isLeft()) {
        join.add(true, key(row.key()), event);
      } else {
        join.add(false, key(row.key()), event);
      }
    }

    boolean advance(long left, long right) {
      boolean finished = join.advance(left, right);
      sent = Math.max(sent, join.outputWatermark());
      return finished;
    }

    void crash() {
      disk.commit();
      disk.restore();
      join = create.get();
    }
  }

  @ParameterizedTest
  @EnumSource
  void matchesANestedLoopUnderDisorderYieldsAndCrashes(JoinKind kind) {
    for (int seed = 0; seed < 40; seed++) {
      Random random = new Random(seed);
      int pace = pick(random, 1, 20, 1500);
      long before = pick(random, 0, 3, 40 * pace);
      long after = pick(random, 0, 5, 25 * pace);
      int delay = pick(random, 0, 30 * pace);
      int keys = pick(random, 1, 2, 12);
      Run run =
          new Run(
              kind,
              new Bounds.Interval(before, after),
              pick(random, 0, 4_000, 1 << 24),
              () -> random.nextInt(4) == 0);
      List<Row> rows = new ArrayList<>();
      long[] clocks = {-50L * pace, -50L * pace};
      for (int id = 0; id < 300; id++) {
        int side = random.nextInt(2);
        clocks[side] += random.nextInt(5) == 0 ? random.nextInt(4 * pace) : 0;
        Row row =
            new Row(
                side == 0,
                "k" + random.nextInt(keys),
                clocks[side] + random.nextInt(delay + 1),
                id);
        rows.add(row);
        run.add(row);
        if (random.nextInt(6) == 0) {
          run.advance(clocks[0], clocks[1]);
        }
        switch (random.nextInt(60)) {
          case 0 -> run.crash();
          case 1, 2, 3 -> run.disk.commit();
          default -> {}
        }
      }
      while (!run.advance(Long.MAX_VALUE - 1, Long.MAX_VALUE - 1)) {
        if (random.nextInt(100) == 0) {
          run.crash();
        }
      }
      run.disk.commit();

      assertThat(run.results.stream().sorted().toList())
          .as("seed %d", seed)
          .isEqualTo(nestedLoop(kind, rows, before, after));
      assertThat(run.disk.records()).as("state left by seed %d", seed).isEmpty();
    }
  }

  @Test
  void anEventIsAloneOnlyOnceTheOtherWatermarkHasPassedItsLastPossiblePartner() {
    Run run = new Run(JoinKind.LEFT, new Bounds.Interval(0, 30), 1 << 20, () -> false);
    run.add(new Row(true, "a", 100, 1));

    run.advance(1_000, 130);
    assertThat(run.results).isEmpty();
    assertThat(run.join.outputWatermark()).isEqualTo(100);

    run.advance(1_000, 131);
    assertThat(run.results).containsExactly("1+null");
    assertThat(run.join.outputWatermark()).isEqualTo(131);
  }

  @ParameterizedTest
  @EnumSource(names = {"INNER", "SEMI", "ANTI"})
  void aHotKeyReadsFewPagesBeyondItsMatches(JoinKind kind) {
    long[] pagesRead = {0};
    Run run = new Run(kind, new Bounds.Interval(0, 1_000), 1 << 28, () -> ++pagesRead[0] < 0);
    int each = 20_000;
    // Semi and anti joins get 400 million pairs to avoid; the inner join gets as many near misses.
    long rightTime = kind == JoinKind.INNER ? 1_101 : 500;
    for (int id = 0; id < each; id++) {
      run.add(new Row(true, "hot", id % 100, id));
    }
    for (int id = 0; id < each; id++) {
      run.add(new Row(false, "hot", rightTime + id % 7, id));
    }
    run.advance(9_000, 9_000);

    assertThat(run.results).hasSize(kind == JoinKind.SEMI ? each : 0);
    assertThat(pagesRead[0]).isLessThan(20L * each);
  }

  @Test
  void aHotKeyLogsEachEventAFewTimesHoweverOftenItCommits() {
    Run run = new Run(JoinKind.INNER, new Bounds.Interval(0, 1_000), 1 << 28, () -> false);
    for (int id = 0; id < 2_000; id++) {
      run.add(new Row(true, "hot", id / 10, id));
      run.disk.commit();
    }

    assertThat(run.disk.loggedBytes).isLessThan(2_000 * 250);
  }

  private static List<String> nestedLoop(JoinKind kind, List<Row> rows, long before, long after) {
    List<String> results = new ArrayList<>();
    Set<Row> matched = new HashSet<>();
    for (Row left : rows) {
      for (Row right : rows) {
        if (left.isLeft()
            && !right.isLeft()
            && left.key().equals(right.key())
            && right.time() >= left.time() - before
            && right.time() <= left.time() + after) {
          matched.addAll(List.of(left, right));
          if (kind != JoinKind.SEMI && kind != JoinKind.ANTI) {
            results.add(left.id() + "+" + right.id());
          }
        }
      }
    }
    for (Row row : rows) {
      boolean alone = !matched.contains(row);
      boolean given =
          switch (kind) {
            case INNER -> false;
            case LEFT, ANTI -> row.isLeft() && alone;
            case RIGHT -> !row.isLeft() && alone;
            case OUTER -> alone;
            case SEMI -> row.isLeft() && !alone;
          };
      if (given) {
        results.add(row.isLeft() ? row.id() + "+null" : "null+" + row.id());
      }
    }
    return results.stream().sorted().toList();
  }

  private static int pick(Random random, int... choices) {
    return choices[random.nextInt(choices.length)];
  }
}
