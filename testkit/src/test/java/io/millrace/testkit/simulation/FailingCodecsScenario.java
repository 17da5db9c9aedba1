package io.millrace.testkit.simulation;

import io.millrace.Topology;
import io.millrace.connect.Sink;
import io.millrace.connect.Source;
import io.millrace.process.KeyValue;
import io.millrace.state.Codec;
import io.millrace.state.CodecUnavailableException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;

/** A codec that depends on a service, in a source, an exchange, state and a sink. */
final class FailingCodecsScenario implements Scenario {

  private int failures;

  private final Codec<String> remote =
      new Codec<>() {
        @Override
        public byte[] encode(String value) {
          call();
          return Codec.string().encode(value);
        }

        @Override
        public String decode(byte[] bytes) {
          call();
          return Codec.string().decode(bytes);
        }

        @Override
        public String format() {
          return "remote";
        }
      };

  private void call() {
    // The simulator's own producer and reader use the codec too.
    if (failures > 0
        && StackWalker.getInstance()
            .walk(frames -> frames.anyMatch(frame -> frame.getClassName().endsWith(".Worker")))) {
      failures--;
      throw new CodecUnavailableException("The registry answered 503", null);
    }
  }

  @Override
  public boolean failCodecs(int calls) {
    failures = calls;
    return true;
  }

  /**
   * A jump between two failures makes them an outage of over two minutes, which is meant to stop
   * it.
   */
  @Override
  public Set<Fault> exempt() {
    return Set.of(Fault.CLOCK_JUMP);
  }

  @Override
  public Topology topology() {
    var topology = Topology.builder();
    var in = topology.stream(Source.kafka("in", remote, remote));
    in.to(Sink.kafka("copies"));
    in.reduce("greatest", (a, b) -> a.compareTo(b) > 0 ? a : b).to(Sink.kafka("greatest"));
    in.keyBy(value -> value, remote).count("counts").to(Sink.kafka("counts"));
    return topology.build();
  }

  @Override
  public void generate(Random random, Script script) {
    for (int i = 0; i < script.size(); i++) {
      script.send("in", script.anyKey(), "v" + random.nextInt(10));
    }
  }

  @Override
  public void check(Outcome outcome) {
    List<KeyValue<String, ?>> copies = new ArrayList<>();
    Map<String, String> greatest = new HashMap<>();
    Map<String, Long> counts = new HashMap<>();
    for (Outcome.Row<String, String> row : outcome.<String, String>sent("in")) {
      copies.add(KeyValue.of(row.key(), row.value()));
      greatest.merge(row.key(), row.value(), (a, b) -> Collections.max(List.of(a, b)));
      counts.merge(row.value(), 1L, Long::sum);
    }
    outcome.expectRecords("copies", copies);
    outcome.expectLatest("greatest", greatest);
    outcome.expectLatest("counts", counts);
  }
}
