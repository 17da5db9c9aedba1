package io.millrace.benchmarks.job;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;

/** The input of {@code benchmarks/parity spark}: the rows of each batch, for two streams. */
public record BatchScript(List<List<Row>> left, List<List<Row>> right) {
  public static final int BATCHES = 12;

  /** How far rows may be out of order, which is also the length of a window of event time. */
  public static final int DELAY_SECONDS = 5;

  /** A static table, in SQL that both engines take. */
  public static final String NAMES =
      "SELECT * FROM (VALUES ('k0', 'a b'), ('k1', 'c'), ('k1', 'd')) AS names (key, name)";

  /** A record, with its event time in seconds. None is late. */
  public record Row(String key, long value, long second) implements Serializable {}

  /** What the operators gave. Any thread may add to it. */
  public static final class Results {
    private final Map<String, List<String>> byCase = new TreeMap<>();

    /** The first batch is number 1. */
    public synchronized void add(String name, long batch, Object key, Object value) {
      byCase
          .computeIfAbsent(name, unused -> new ArrayList<>())
          .add((batch + ":" + key + "=" + value).replace(" ", ""));
    }

    private synchronized void print(long seed) {
      byCase.forEach(
          (name, results) ->
              System.out.println(
                  results.stream()
                      .sorted()
                      .collect(Collectors.joining(" ", name + " " + seed + " ", ""))));
    }
  }

  /** An engine's whole {@code main} method, with the arguments and lines of {@link ParityJob}. */
  public static void serve(String[] args, Function<BatchScript, Results> engine) {
    for (long seed = Long.parseLong(args[0]); seed <= Long.parseLong(args[1]); seed++) {
      Random random = new Random(new SplittableRandom(seed).nextLong());
      engine.apply(new BatchScript(batches(random), batches(random))).print(seed);
    }
  }

  /** Four batches in a row are empty, so that windows run empty and states time out. */
  private static List<List<Row>> batches(Random random) {
    List<List<Row>> batches = new ArrayList<>();
    int gap = 3 + random.nextInt(3);
    for (int batch = 0; batch < BATCHES; batch++) {
      List<Row> rows = new ArrayList<>();
      for (int left = batch >= gap && batch < gap + 4 ? 0 : 1 + random.nextInt(8);
          left > 0;
          left--) {
        long second = 100 + 3L * batch + random.nextInt(DELAY_SECONDS);
        rows.add(new Row("k" + random.nextInt(5), 1 + random.nextInt(4), second));
      }
      batches.add(rows);
    }
    return batches;
  }
}
