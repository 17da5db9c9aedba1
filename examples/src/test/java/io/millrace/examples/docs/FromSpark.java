package io.millrace.examples.docs;

import io.millrace.Batches;
import io.millrace.Topology;
import io.millrace.connect.Source;
import io.millrace.state.Codec;
import java.time.Duration;
import java.util.List;

/** The samples of from-spark.md. */
final class FromSpark {
  private FromSpark() {}

  static void wordCount(Topology.Builder topology) {
    topology.stream(Source.kafka("lines", Codec.string(), Codec.string()))
        .batches("seconds", Duration.ofSeconds(1))
        .flatMapValues(line -> List.of(line.split(" ")))
        .withValueCodec(Codec.string())
        .countByValueAndWindow("words", Duration.ofSeconds(30), Duration.ofSeconds(10))
        .print("counts");
  }

  static Batches<String, Long> state(Batches<String, Long> clicks) {
    return clicks.mapWithState(
        "visits",
        Codec.longs(),
        Duration.ofMinutes(30),
        (user, click, state) -> {
          if (state.isTimingOut()) {
            return state.get().orElseThrow();
          }
          state.update(state.get().orElse(0L) + 1);
          return null;
        });
  }
}
