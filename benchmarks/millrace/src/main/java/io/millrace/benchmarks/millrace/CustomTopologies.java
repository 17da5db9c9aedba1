package io.millrace.benchmarks.millrace;

import io.millrace.Topology;
import io.millrace.benchmarks.job.Burst;
import io.millrace.connect.Sink;
import io.millrace.connect.Source;
import io.millrace.process.KeyedState;
import io.millrace.process.ProcessContext;
import io.millrace.process.Processor;
import io.millrace.process.Timer;
import io.millrace.process.ValueState;
import io.millrace.state.Codec;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;

/** The workloads with logic of their own. */
final class CustomTopologies {
  private static final Source<String, Long> INPUT =
      Source.kafka("input", Codec.string(), Codec.longs());
  private static final KeyedState<ValueState<Burst>> BURST =
      KeyedState.value("burst", Codec.of("burst", Burst::encode, Burst::decode));

  private CustomTopologies() {}

  static void runningHash(Topology.Builder topology) {
    topology.stream(INPUT)
        .updateStateByKey(
            "hash",
            Codec.longs(),
            (values, before) -> {
              long hash = before.orElse(0L);
              for (long value : values) {
                hash = 31 * hash + value;
              }
              return Optional.of(hash);
            })
        .to(Sink.kafka("output"));
  }

  static void bursts(Topology.Builder topology) {
    topology.stream(INPUT.eventTime(Duration.ZERO))
        .process("bursts", Codec.longs(), new Bursts(), BURST)
        .results()
        .to(Sink.kafka("output"));
  }

  private static final class Bursts implements Processor<String, Long, Long> {
    @Override
    public void onRecord(String key, Long value, ProcessContext<Long> context) {
      long time = context.eventTime().toEpochMilli();
      ValueState<Burst> state = context.state(BURST);
      Burst open = state.get().orElse(null);
      if (open != null && open.isOverAt(time)) {
        context.emit(open.sum());
        open = null;
      }
      state.set(new Burst(time, value + (open == null ? 0 : open.sum())));
      context.setTimer(Timer.eventTime("end", Instant.ofEpochMilli(time + Burst.GAP_MILLIS)));
    }

    @Override
    public void onTimer(String key, Timer timer, ProcessContext<Long> context) {
      context.emit(context.state(BURST).get().orElseThrow().sum());
      context.state(BURST).clear();
    }
  }
}
