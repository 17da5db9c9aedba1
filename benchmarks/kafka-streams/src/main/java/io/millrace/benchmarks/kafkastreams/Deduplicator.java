package io.millrace.benchmarks.kafkastreams;

import io.millrace.benchmarks.job.Duplicates;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.processor.PunctuationType;
import org.apache.kafka.streams.processor.api.ContextualFixedKeyProcessor;
import org.apache.kafka.streams.processor.api.FixedKeyProcessorContext;
import org.apache.kafka.streams.processor.api.FixedKeyRecord;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.Stores;

/** The {@code dedupe} workload: one cached look-up a record, and a sweep once in each gap. */
final class Deduplicator extends ContextualFixedKeyProcessor<String, Long, Long> {
  private static final String STORE = "last-passed";
  private static final long GAP_MILLIS = Duplicates.GAP.toMillis();

  @SuppressWarnings("NullAway.Init")
  private KeyValueStore<String, Long> lastPassed;

  static void addTo(StreamsBuilder builder) {
    builder.addStateStore(
        Stores.keyValueStoreBuilder(
                Stores.persistentKeyValueStore(STORE), Serdes.String(), Serdes.Long())
            .withCachingEnabled());
    builder.<String, Long>stream("input").processValues(Deduplicator::new, STORE).to("output");
  }

  @Override
  public void init(FixedKeyProcessorContext<String, Long> context) {
    super.init(context);
    lastPassed = context.getStateStore(STORE);
    context.schedule(Duplicates.GAP, PunctuationType.STREAM_TIME, this::sweep);
  }

  @Override
  public void process(FixedKeyRecord<String, Long> record) {
    String id = record.key() + "/" + Duplicates.idOf(record.value());
    Long last = lastPassed.get(id);
    if (last == null || record.timestamp() - last > GAP_MILLIS) {
      lastPassed.put(id, record.timestamp());
      context().forward(record);
    }
  }

  private void sweep(long streamTime) {
    try (KeyValueIterator<String, Long> all = lastPassed.all()) {
      while (all.hasNext()) {
        KeyValue<String, Long> entry = all.next();
        if (streamTime - entry.value > GAP_MILLIS) {
          // Unlike delete, this does not read the value first.
          lastPassed.put(entry.key, null);
        }
      }
    }
  }
}
