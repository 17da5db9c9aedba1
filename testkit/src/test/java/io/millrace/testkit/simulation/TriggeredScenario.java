package io.millrace.testkit.simulation;

import io.millrace.Topology;
import io.millrace.config.Config;
import io.millrace.config.Trigger;
import java.time.Duration;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Function;

/** Another scenario under a trigger, which must not change its answer. */
record TriggeredScenario(Scenario inner, Trigger trigger) implements Scenario {
  static Function<Random, Scenario> timed(Function<Random, Scenario> inner) {
    return random ->
        new TriggeredScenario(inner.apply(random), Trigger.processingTime(anyInterval(random)));
  }

  /** Under the default trigger in half of the runs. */
  static Function<Random, Scenario> sometimesTimed(Function<Random, Scenario> inner) {
    return random -> (random.nextBoolean() ? timed(inner) : inner).apply(random);
  }

  static Duration anyInterval(Random random) {
    return Duration.ofMillis(1 + random.nextInt(500));
  }

  @Override
  public Topology topology() {
    return inner.topology();
  }

  @Override
  public void generate(Random random, Script script) {
    inner.generate(random, script);
  }

  @Override
  public void check(Outcome outcome) {
    inner.check(outcome);
  }

  @Override
  public Map<String, Object> results(Outcome outcome) {
    return inner.results(outcome);
  }

  @Override
  public Config configure(Config config) {
    return inner.configure(config).withTrigger(trigger);
  }

  @Override
  public Duration aftermath() {
    return inner.aftermath();
  }

  @Override
  public Set<Fault> exempt() {
    return inner.exempt();
  }
}
