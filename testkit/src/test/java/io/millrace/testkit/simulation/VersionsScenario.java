package io.millrace.testkit.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.Topology;
import io.millrace.connect.Sink;
import io.millrace.connect.Source;
import io.millrace.process.KeyValue;
import io.millrace.state.Codec;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;

/** One application in several versions, whose sums are the same whichever runs when. */
final class VersionsScenario implements Scenario {
  enum Version {
    FIRST,
    /** One more operator, on a branch of its own. */
    WITH_BRANCH,
    /** One more operator, which every record passes on its way to the sums. */
    WITH_STAGE,
    /** The exchange carries text. */
    OTHER_EXCHANGE,
    /** The sums are stored as text, which none of the others can read. */
    CONVERTED
  }

  static Topology topology(Version version) {
    var topology = Topology.builder();
    var in = topology.stream(Source.kafka("in", Codec.string(), Codec.longs()));
    in.map((key, n) -> KeyValue.of("all", version.name()))
        .to(Sink.kafka("versions", Codec.string(), Codec.string()));
    if (version == Version.WITH_BRANCH) {
      in.count("branch");
    } else if (version != Version.FIRST) {
      topology.dropState("branch");
    }
    if (version == Version.WITH_STAGE) {
      // Each value is sent once, so the table passes every record on.
      in = in.keyBy(n -> "n" + n, Codec.string()).toTable("stage").toStream();
    } else {
      topology.dropState("stage");
    }
    Codec<Long> text =
        Codec.of(
            "digits",
            n -> Codec.string().encode("" + n),
            bytes -> Long.valueOf(Codec.string().decode(bytes)));
    in.keyBy(n -> n % 13, Codec.longs())
        .withValueCodec(version == Version.OTHER_EXCHANGE ? text : Codec.longs())
        .updateStateByKey(
            "sums",
            version == Version.CONVERTED
                ? text.convertedFrom(Codec.longs(), n -> n)
                : Codec.longs(),
            (values, sum) -> Optional.of(values.stream().reduce(sum.orElse(0L), Long::sum)))
        .to(Sink.kafka("sums", Codec.longs(), Codec.longs()));
    return topology.build();
  }

  @Override
  public Topology topology() {
    return topology(Version.FIRST);
  }

  /** These faults bring the run to rest, which a rollout that is under way may not allow. */
  @Override
  public Set<Fault> exempt() {
    return Set.of(Fault.RESIZE, Fault.EXPIRING_OFFSETS, Fault.PRODUCER_OUTAGE);
  }

  @Override
  public void generate(Random random, Script script) {
    for (long i = 0; i < script.size(); i++) {
      script.send("in", script.anyKey(), i * 1000 + random.nextInt(1000));
    }
  }

  @Override
  public void check(Outcome outcome) {
    Map<Long, Long> sums = new HashMap<>();
    outcome
        .<String, Long>sent("in")
        .forEach(row -> sums.merge(row.value() % 13, row.value(), Long::sum));
    outcome.expectLatest("sums", sums);
    outcome.expectRising("sums");
    assertThat(outcome.output("versions")).hasSameSizeAs(outcome.sent("in"));
  }
}
