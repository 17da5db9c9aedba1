package io.millrace.testkit.simulation;

import java.util.List;

/** Runs a range of seeds, which take the scenarios in turn, and prints those that fail. */
public final class Soak {
  private Soak() {}

  public static void main(String[] args) {
    List<Scenarios.Kind> kinds =
        Scenarios.ALL.stream()
            .filter(kind -> args.length < 3 || kind.name().equals(args[2]))
            .toList();
    if (args.length < 2
        || !(args[0] + " " + args[1]).matches("\\d{1,18} \\d{1,18}")
        || kinds.isEmpty()) {
      System.err.println(
          "Usage: testkit/soak FIRST_SEED LAST_SEED [SCENARIO]\nScenarios: " + Scenarios.ALL);
      System.exit(2);
    }
    long first = Long.parseLong(args[0]);
    long last = Long.parseLong(args[1]);
    long startNanos = System.nanoTime();
    int failures = 0;
    for (long seed = first; seed <= last; seed++) {
      try {
        Scenarios.run(kinds.get((int) (seed % kinds.size())), seed);
      } catch (AssertionError e) {
        failures++;
        if (first == last) {
          e.printStackTrace(System.out);
        } else {
          System.out.println(e.getMessage().lines().findFirst().orElseThrow());
        }
      }
    }
    System.out.printf(
        "%d seeds, %d failed, in %.1f s%n",
        last - first + 1, failures, (System.nanoTime() - startNanos) / 1e9);
    System.exit(failures == 0 ? 0 : 1);
  }
}
