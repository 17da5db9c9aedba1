package io.millrace.benchmarks.kafkastreams;

import io.millrace.benchmarks.job.Burst;
import java.time.Duration;
import java.util.Objects;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.processor.PunctuationType;
import org.apache.kafka.streams.processor.api.ContextualProcessor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.ProcessorSupplier;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.Stores;

/** The workloads with logic of their own, in the Processor API, on cached in-memory stores. */
final class CustomTopologies {
  private static final String STORE = "state";

  private CustomTopologies() {}

  static void runningHash(StreamsBuilder builder) {
    process(builder, Serdes.Long(), RunningHash::new);
  }

  static void bursts(StreamsBuilder builder) {
    process(builder, Serdes.ByteArray(), Bursts::new);
  }

  private static void process(
      StreamsBuilder builder,
      Serde<?> states,
      ProcessorSupplier<String, Long, String, Long> logic) {
    builder.addStateStore(
        Stores.keyValueStoreBuilder(Stores.inMemoryKeyValueStore(STORE), Serdes.String(), states)
            .withCachingEnabled());
    builder.<String, Long>stream("input").process(logic, STORE).to("output");
  }

  /** Forwards every update, since the Processor API has no way to emit at a commit. */
  private static final class RunningHash extends ContextualProcessor<String, Long, String, Long> {
    @SuppressWarnings("NullAway.Init")
    private KeyValueStore<String, Long> hashes;

    @Override
    public void init(ProcessorContext<String, Long> context) {
      super.init(context);
      hashes = context.getStateStore(STORE);
    }

    @Override
    public void process(Record<String, Long> record) {
      long hash = 31 * Objects.requireNonNullElse(hashes.get(record.key()), 0L) + record.value();
      hashes.put(record.key(), hash);
      context().forward(record.withValue(hash));
    }
  }

  /** With no timers to be had, it scans its store once for each gap, and keeps no index. */
  private static final class Bursts extends ContextualProcessor<String, Long, String, Long> {
    @SuppressWarnings("NullAway.Init")
    private KeyValueStore<String, byte[]> bursts;

    @Override
    public void init(ProcessorContext<String, Long> context) {
      super.init(context);
      bursts = context.getStateStore(STORE);
      context.schedule(
          Duration.ofMillis(Burst.GAP_MILLIS), PunctuationType.STREAM_TIME, this::endBursts);
    }

    @Override
    public void process(Record<String, Long> record) {
      byte[] stored = bursts.get(record.key());
      Burst open = stored == null ? null : Burst.decode(stored);
      if (open != null && open.isOverAt(record.timestamp())) {
        context().forward(record.withValue(open.sum()));
        open = null;
      }
      long sum = record.value() + (open == null ? 0 : open.sum());
      bursts.put(record.key(), new Burst(record.timestamp(), sum).encode());
    }

    private void endBursts(long time) {
      try (var all = bursts.all()) {
        all.forEachRemaining(
            entry -> {
              Burst burst = Burst.decode(entry.value);
              if (burst.isOverAt(time)) {
                context().forward(new Record<>(entry.key, burst.sum(), time));
                bursts.put(entry.key, null);
              }
            });
      }
    }
  }
}
