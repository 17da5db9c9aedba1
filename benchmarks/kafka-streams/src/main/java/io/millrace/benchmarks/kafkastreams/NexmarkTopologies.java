package io.millrace.benchmarks.kafkastreams;

import static java.time.Duration.ofSeconds;

import io.millrace.benchmarks.job.NexmarkEvents;
import io.millrace.benchmarks.job.NexmarkEvents.Activity;
import io.millrace.benchmarks.job.NexmarkEvents.Auction;
import io.millrace.benchmarks.job.NexmarkEvents.Bid;
import io.millrace.benchmarks.job.NexmarkEvents.HotItem;
import io.millrace.benchmarks.job.NexmarkEvents.NewSeller;
import io.millrace.benchmarks.job.NexmarkEvents.Person;
import io.millrace.benchmarks.job.NexmarkEvents.Suggestion;
import io.millrace.examples.demo.Closing;
import java.time.Duration;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.Grouped;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.Produced;
import org.apache.kafka.streams.kstream.TimeWindows;

/**
 * Three Nexmark queries. Windows emit updates through the cache, of which the last counts. So they
 * need no closing records, which would only make other partitions' records late.
 */
final class NexmarkTopologies {
  /**
   * Stream time is the latest of any input, and one partition's backlog may be read before
   * another's.
   */
  private static final Duration GRACE_AFTER_REPARTITION = Duration.ofHours(1);

  private NexmarkTopologies() {}

  static void suggestions(StreamsBuilder builder) {
    var sellers =
        read(builder, "person", Person.class)
            .filter((id, person) -> person.livesInTheWest())
            .toTable(Materialized.with(Serdes.String(), json(Person.class)));
    read(builder, "auction", Auction.class)
        .filter((id, auction) -> auction.category() == 10)
        .toTable(Materialized.with(Serdes.String(), json(Auction.class)))
        .join(sellers, (Auction auction) -> Long.toString(auction.seller()), Suggestion::of)
        .toStream()
        .to("output", Produced.valueSerde(json(Suggestion.class)));
  }

  /** A count only rises, so the highest update of a window is its highest result. */
  static void hotItems(StreamsBuilder builder) {
    read(builder, "bid", Bid.class)
        .groupByKey()
        .windowedBy(
            TimeWindows.ofSizeAndGrace(ofSeconds(10), ofSeconds(NexmarkEvents.DELAY_SECONDS))
                .advanceBy(ofSeconds(2)))
        .count()
        .toStream()
        .map(
            (key, bids) ->
                KeyValue.pair(
                    Long.toString(key.window().start()),
                    new HotItem(Long.parseLong(key.key()), bids, key.window().startTime())))
        .groupByKey(Grouped.with(Serdes.String(), json(HotItem.class)))
        .reduce(HotItem::hotter)
        .toStream()
        .to("output", Produced.valueSerde(json(HotItem.class)));
  }

  static void newSellers(StreamsBuilder builder) {
    var bySeller =
        read(builder, "auction", Auction.class)
            .groupBy(
                (id, auction) -> Long.toString(auction.seller()),
                Grouped.with(Serdes.String(), json(Auction.class)));
    read(builder, "person", Person.class)
        .groupByKey()
        .<Activity>cogroup((id, person, activity) -> activity.with(person))
        .cogroup(bySeller, (id, auction, activity) -> activity.with(auction))
        .windowedBy(TimeWindows.ofSizeAndGrace(ofSeconds(10), GRACE_AFTER_REPARTITION))
        .aggregate(() -> Activity.NONE, Materialized.with(Serdes.String(), json(Activity.class)))
        .toStream()
        .filter((key, activity) -> activity.didBoth())
        .map(
            (key, activity) ->
                KeyValue.pair(
                    key.key(),
                    new NewSeller(
                        Long.parseLong(key.key()), activity.name(), key.window().startTime())))
        .to("output", Produced.valueSerde(json(NewSeller.class)));
  }

  private static <T> KStream<String, T> read(StreamsBuilder builder, String topic, Class<T> type) {
    return builder.stream(topic, Consumed.with(Serdes.String(), json(type)))
        .filter((key, event) -> !key.startsWith(Closing.PREFIX));
  }

  private static <T> Serde<T> json(Class<T> type) {
    return OrdersTopology.json(type);
  }
}
