package io.millrace.testkit.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.Topology;
import io.millrace.config.Config;
import io.millrace.config.Trigger;
import io.millrace.connect.Sink;
import io.millrace.connect.Source;
import io.millrace.state.Codec;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Random;
import java.util.Set;

/** Under the continuous trigger no output is lost, and state counts no record twice. */
final class ContinuousScenario implements Scenario {
  private final Duration interval;

  ContinuousScenario(Random random) {
    interval = TriggeredScenario.anyInterval(random);
  }

  @Override
  public Topology topology() {
    var topology = Topology.builder();
    var in = topology.stream(Source.kafka("in", Codec.string(), Codec.longs()));
    in.to(Sink.kafka("copy"));
    in.count("counts").to(Sink.kafka("counts"));
    return topology.build();
  }

  @Override
  public Config configure(Config config) {
    return config.withTrigger(Trigger.continuous(interval));
  }

  @Override
  public void generate(Random random, Script script) {
    for (long n = 0; n < script.size(); n++) {
      script.send("in", script.anyKey(), n);
    }
  }

  @Override
  public void check(Outcome outcome) {
    Set<Long> sent = new HashSet<>();
    Map<String, Long> counts = new HashMap<>();
    for (Outcome.Row<String, Long> row : outcome.<String, Long>sent("in")) {
      sent.add(row.value());
      counts.merge(row.key(), 1L, Long::sum);
    }
    Set<Long> copied = new HashSet<>();
    outcome.<String, Long>output("copy").forEach(row -> copied.add(row.value()));
    Outcome.expect("copy", sent, copied);
    // A worker that the group has dropped may still write, so its counts need not be the last.
    outcome
        .<String, Long>outputByKey("counts")
        .forEach((key, seen) -> assertThat(seen).contains(counts.remove(key)));
    assertThat(counts).isEmpty();
  }
}
