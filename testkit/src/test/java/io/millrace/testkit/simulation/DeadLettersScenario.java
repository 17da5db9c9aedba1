package io.millrace.testkit.simulation;

import io.millrace.Topology;
import io.millrace.config.Config;
import io.millrace.connect.Sink;
import io.millrace.connect.Source;
import io.millrace.state.Codec;
import io.millrace.status.BadRecord;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Random;

/** Each record is in the result or in the dead-letter topic, once, and never in both. */
final class DeadLettersScenario implements Scenario {
  private static final long FAILS_BEFORE_EXCHANGE = -1;
  private static final long FAILS_AFTER_EXCHANGE = -2;

  @Override
  public Config configure(Config config) {
    return config.withDeadLetterFailures(true);
  }

  @Override
  public Topology topology() {
    var topology = Topology.builder();
    topology.stream(Source.kafka("in", Codec.string(), Codec.longs()))
        .peek((key, n) -> refuse(n == FAILS_BEFORE_EXCHANGE))
        .updateStateByKey(
            "sums",
            Codec.longs(),
            (values, sum) -> {
              refuse(values.contains(FAILS_AFTER_EXCHANGE));
              return Optional.of(values.stream().reduce(sum.orElse(0L), Long::sum));
            })
        .to(Sink.kafka("sums"));
    return topology.build();
  }

  private static void refuse(boolean bad) {
    if (bad) {
      throw new IllegalArgumentException("refused");
    }
  }

  @Override
  public void generate(Random random, Script script) {
    for (int i = 0; i < script.size(); i++) {
      int kind = random.nextInt(Math.max(20, script.size() / 3));
      Object value =
          switch (kind) {
            case 0 -> new Script.Raw(new byte[3]);
            case 1 -> null;
            case 2 -> FAILS_BEFORE_EXCHANGE;
            case 3 -> FAILS_AFTER_EXCHANGE;
            default -> (long) random.nextInt(1_000_000);
          };
      script.send("in", kind == 4 ? null : script.anyKey(), value);
    }
  }

  @Override
  public void check(Outcome outcome) {
    Map<String, Long> sums = new HashMap<>();
    for (Outcome.Row<String, Object> row : outcome.<String, Object>sent("in")) {
      if (row.value() instanceof Script.Raw) {
        outcome.expectDeadLetter(BadRecord.UNDECODABLE, "in", row);
      } else if (row.key() == null) {
        outcome.expectDeadLetter(BadRecord.NULL_KEY, "in", row);
      } else if (row.value() instanceof Long n && n < 0) {
        outcome.expectDeadLetter(BadRecord.FAILED, "in", row);
      } else if (row.value() instanceof Long n) {
        sums.merge(row.key(), n, Long::sum);
      }
    }
    outcome.expectLatest("sums", sums);
  }
}
