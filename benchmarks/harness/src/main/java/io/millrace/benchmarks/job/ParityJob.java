package io.millrace.benchmarks.job;

import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** An engine's side of {@code benchmarks/parity}. */
public interface ParityJob {
  /** An output record. A null value is a delete. */
  record Output(String key, @Nullable String value) {}

  /** Runs a case to the end of time, and returns all output, that of each key in order. */
  List<Output> run(ParityCase job, List<ParityCase.Sent> input, long seed);

  /**
   * The whole {@code main} method of an engine. The arguments are the first and the last seed. For
   * each of its cases and each seed it prints a line: case, seed, and the final results in order.
   */
  static void serve(String[] args, Collection<ParityCase> cases, ParityJob engine) {
    for (ParityCase job : cases) {
      for (long seed = Long.parseLong(args[0]); seed <= Long.parseLong(args[1]); seed++) {
        List<Output> output = engine.run(job, job.input(seed), seed);
        System.out.println(
            (job.givesTable() ? latest(output) : output)
                .stream()
                    .map(each -> " " + each.key() + "=" + each.value())
                    .sorted()
                    .collect(Collectors.joining("", job.label() + " " + seed, "")));
      }
    }
  }

  private static Collection<Output> latest(List<Output> output) {
    Map<String, Output> rows = new HashMap<>();
    output.forEach(each -> rows.put(each.key(), each));
    rows.values().removeIf(each -> each.value() == null);
    return rows.values();
  }
}
