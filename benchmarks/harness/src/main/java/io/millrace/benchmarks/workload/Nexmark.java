package io.millrace.benchmarks.workload;

import static java.util.Objects.requireNonNull;

import io.millrace.benchmarks.job.NexmarkEvents.Auction;
import io.millrace.benchmarks.job.NexmarkEvents.Bid;
import io.millrace.benchmarks.job.NexmarkEvents.Person;
import io.millrace.benchmarks.job.NexmarkQuery;
import io.millrace.examples.cli.Feed;
import io.millrace.examples.demo.Closing;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.databind.json.JsonMapper;

/**
 * A Nexmark query. Its output is JSON objects with the columns in order. One with a key replaces
 * the last with that key, so an engine may append or update, and key its rows as it likes.
 */
record Nexmark(AuctionHouse house, NexmarkQuery query) implements Backlog {
  private static final int EVENTS = 2_000_000;
  private static final JsonMapper JSON = JsonMapper.shared();

  /** A date and a time to the millisecond. */
  private static final int TIME_DIGITS = 17;

  /** Those that read the same topics stand together, so that they are loaded once. */
  static Map<String, Workload> all(Shape shape) {
    var house = new AuctionHouse(shape.seed(), shape.scaled(EVENTS / AuctionHouse.ROUND));
    // Only 4 in 50 events are people or auctions, too few to time.
    var larger = new AuctionHouse(shape.seed(), 5 * house.rounds());
    var all = new LinkedHashMap<String, Workload>();
    Stream.of(NexmarkQuery.values())
        .sorted(Comparator.comparing(query -> query.topics().toString()))
        .forEach(
            query -> {
              var workload = new Nexmark(query.topics().contains("bid") ? house : larger, query);
              all.put(query.workload(), workload);
              if (NexmarkQuery.TYPED.contains(query)) {
                all.put(query.typedWorkload(), workload);
              }
            });
    return all;
  }

  @Override
  public List<Input> inputs() {
    return query.topics().stream().<Input>map(topic -> new Events(house, topic)).toList();
  }

  @Override
  public void expect(Rows rows) {
    new NexmarkOracle(house, values -> rows.replace(null, canonical(values))).compute(query);
  }

  @Override
  public void observe(String topic, byte @Nullable [] key, byte @Nullable [] value, Rows rows) {
    if (value == null) {
      rows.replace(requireNonNull(key), null);
      return;
    }
    var values = new ArrayList<Object>();
    try (JsonParser json = JSON.createParser(value)) {
      for (JsonToken token = json.nextToken(); token != null; token = json.nextToken()) {
        if (token.isScalarValue()) {
          values.add(
              token == JsonToken.VALUE_NUMBER_FLOAT ? json.getDecimalValue() : json.getString());
        }
      }
    }
    boolean closing = values.get(0).toString().startsWith("-");
    if (!closing) {
      rows.replace(key, canonical(values));
    }
  }

  /** The same bytes, however an engine spells its numbers and times. */
  private static byte[] canonical(List<Object> values) {
    var row = new StringBuilder();
    for (Object value : values) {
      String text =
          value instanceof BigDecimal number
              ? number.stripTrailingZeros().toPlainString()
              : value.toString();
      if (text.length() > TIME_DIGITS - 2 && text.charAt(4) == '-' && text.charAt(13) == ':') {
        int end = row.length() + TIME_DIGITS;
        text.chars().filter(Character::isDigit).forEach(row::appendCodePoint);
        row.append("0".repeat(Math.max(0, end - row.length())));
      } else {
        row.append(text);
      }
      row.append('\n');
    }
    return Bytes.of(row.toString());
  }

  @Override
  public double target() {
    return 0;
  }

  /** One kind of event, on its topic. */
  private record Events(AuctionHouse house, String topic) implements Input {
    @Override
    public List<String> topics() {
      return List.of(topic);
    }

    @Override
    public long records() {
      return house.rounds()
          * switch (topic) {
            case "person" -> 1;
            case "auction" -> AuctionHouse.AUCTIONS_PER_ROUND;
            default -> AuctionHouse.BIDS_PER_ROUND;
          };
    }

    @Override
    public void send(Feed feed) {
      Instant end = Closing.TIME;
      // No two kinds of closing record share an id, so none of them join.
      switch (topic) {
        case "person" ->
            send(
                feed,
                house.people(),
                Person::id,
                Person::ts,
                new Person(-1, "", "", "", "", "", end, ""));
        case "auction" ->
            send(
                feed,
                house.auctions(),
                Auction::id,
                Auction::ts,
                new Auction(-2, "", "", 0, 0, end, end, -3, -4, ""));
        default ->
            send(feed, house.bids(), Bid::auction, Bid::ts, new Bid(-5, -6, 0, "", "", end, ""));
      }
    }

    private <T> void send(
        Feed feed, Stream<T> events, ToLongFunction<T> id, Function<T, Instant> time, T closing) {
      events.forEach(
          event -> send(feed, Long.toString(id.applyAsLong(event)), time.apply(event), event));
      Closing.keys(topic, PARTITIONS).forEach(key -> send(feed, key, Closing.TIME, closing));
    }

    private void send(Feed feed, String key, Instant time, Object event) {
      feed.send(
          new ProducerRecord<>(
              topic, null, time.toEpochMilli(), Bytes.of(key), JSON.writeValueAsBytes(event)));
    }
  }
}
