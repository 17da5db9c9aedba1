package io.millrace.testkit.simulation;

import io.millrace.Topology;
import io.millrace.config.Config;
import java.time.Duration;
import java.util.Map;
import java.util.Random;
import java.util.Set;

/**
 * A topology, input for it, and an oracle for its results. Each run makes a new one, so fields may
 * be drawn from the run's randomness. List it in {@link Scenarios}.
 */
interface Scenario {
  Topology topology();

  /** Writes the input. The simulator decides when each record is sent, and to which partition. */
  void generate(Random random, Script script);

  /** Holds the results, once time has been closed, to a computation that shares no engine code. */
  void check(Outcome outcome);

  /** Those of its results that two runs on one input must share exactly, beyond what it checks. */
  default Map<String, Object> results(Outcome outcome) {
    return Map.of();
  }

  default Config configure(Config config) {
    return config;
  }

  /** How far the wall clock must move, after the last input, for all results to come. */
  default Duration aftermath() {
    return Duration.ZERO;
  }

  /** Has the next calls of its codecs fail, if they can. Says whether they can. */
  default boolean failCodecs(int calls) {
    return false;
  }

  /** The faults that are documented to change this topology's answer. */
  default Set<Fault> exempt() {
    return Set.of();
  }
}
