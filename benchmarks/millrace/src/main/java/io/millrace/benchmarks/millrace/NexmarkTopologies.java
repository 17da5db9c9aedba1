package io.millrace.benchmarks.millrace;

import static java.time.Duration.ofSeconds;
import static java.util.Objects.requireNonNull;

import io.millrace.EventStream;
import io.millrace.OutputMode;
import io.millrace.Table;
import io.millrace.Topology;
import io.millrace.benchmarks.job.NexmarkEvents;
import io.millrace.benchmarks.job.NexmarkEvents.Activity;
import io.millrace.benchmarks.job.NexmarkEvents.Auction;
import io.millrace.benchmarks.job.NexmarkEvents.Bid;
import io.millrace.benchmarks.job.NexmarkEvents.HotItem;
import io.millrace.benchmarks.job.NexmarkEvents.NewSeller;
import io.millrace.benchmarks.job.NexmarkEvents.Person;
import io.millrace.benchmarks.job.NexmarkEvents.Suggestion;
import io.millrace.benchmarks.job.NexmarkQuery;
import io.millrace.connect.Sink;
import io.millrace.connect.Source;
import io.millrace.sql.Schema;
import io.millrace.sql.SqlSession;
import io.millrace.sql.SqlTable;
import io.millrace.state.Codec;
import io.millrace.windowing.Windows;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;

/** The Nexmark queries. */
final class NexmarkTopologies {
  static final Map<String, Consumer<Topology.Builder>> BY_WORKLOAD = byWorkload();

  private NexmarkTopologies() {}

  private static Map<String, Consumer<Topology.Builder>> byWorkload() {
    var all = new HashMap<String, Consumer<Topology.Builder>>();
    all.put(NexmarkQuery.Q3.typedWorkload(), NexmarkTopologies::suggestions);
    all.put(NexmarkQuery.Q5.typedWorkload(), NexmarkTopologies::hotItems);
    all.put(NexmarkQuery.Q8.typedWorkload(), NexmarkTopologies::newSellers);
    for (NexmarkQuery query : NexmarkQuery.values()) {
      all.put(query.workload(), topology -> inSql(topology, query));
    }
    return Map.copyOf(all);
  }

  private static void inSql(Topology.Builder topology, NexmarkQuery query) {
    SqlSession sql = SqlSession.on(topology);
    for (String topic : query.topics()) {
      Schema schema = Schema.parse(requireNonNull(NexmarkEvents.COLUMNS.get(topic)));
      sql.table(
          topic,
          SqlTable.json(topic, schema).withWatermark("ts", ofSeconds(NexmarkEvents.DELAY_SECONDS)));
    }
    sql.query(query.sql())
        .writeTo(
            "query",
            query.key().isEmpty() ? OutputMode.APPEND : OutputMode.UPDATE,
            Sink.kafka("output"));
  }

  private static void suggestions(Topology.Builder topology) {
    Table<String, Person> sellers =
        read(topology, "person", Person.class, Person::ts)
            .filter((id, person) -> person.livesInTheWest())
            .toTable("sellers");
    read(topology, "auction", Auction.class, Auction::ts)
        .filter((id, auction) -> auction.category() == 10)
        .toTable("auctions")
        .join("join", sellers, (id, auction) -> Long.toString(auction.seller()), Suggestion::of)
        .to(output(Suggestion.class));
  }

  private static void hotItems(Topology.Builder topology) {
    read(topology, "bid", Bid.class, Bid::ts)
        .filter((id, bid) -> bid.auction() >= 0)
        .window(Windows.hopping(ofSeconds(10), ofSeconds(2)))
        .count("bids")
        .toStream(OutputMode.APPEND)
        .mapValuesWithKey((id, bids) -> new HotItem(Long.parseLong(id), bids.value(), bids.start()))
        .withValueCodec(Codec.json(HotItem.class))
        .keyBy(item -> Long.toString(item.start().toEpochMilli()), Codec.string())
        .reduce("hottest", HotItem::hotter)
        .to(output(HotItem.class));
  }

  private static void newSellers(Topology.Builder topology) {
    EventStream<String, Auction> bySeller =
        read(topology, "auction", Auction.class, Auction::ts)
            .keyBy(auction -> Long.toString(auction.seller()), Codec.string());
    read(topology, "person", Person.class, Person::ts)
        .cogroup(Codec.json(Activity.class), () -> Activity.NONE, Activity::with)
        .with(bySeller, Activity::with)
        .aggregate("activity", Windows.tumbling(ofSeconds(10)))
        .toStream(OutputMode.APPEND)
        .filter((id, window) -> window.value().didBoth())
        .mapValuesWithKey(
            (id, window) ->
                new NewSeller(Long.parseLong(id), window.value().name(), window.start()))
        .to(output(NewSeller.class));
  }

  private static <T> EventStream<String, T> read(
      Topology.Builder topology, String topic, Class<T> type, Function<T, Instant> time) {
    return topology.stream(
        Source.kafka(topic, Codec.string(), Codec.json(type))
            .eventTime(time, ofSeconds(NexmarkEvents.DELAY_SECONDS)));
  }

  private static <T> Sink<String, T> output(Class<T> type) {
    return Sink.kafka("output", Codec.string(), Codec.json(type));
  }
}
