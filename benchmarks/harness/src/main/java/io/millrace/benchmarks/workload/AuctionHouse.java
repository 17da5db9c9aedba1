package io.millrace.benchmarks.workload;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.benchmarks.job.NexmarkEvents.Auction;
import io.millrace.benchmarks.job.NexmarkEvents.Bid;
import io.millrace.benchmarks.job.NexmarkEvents.Person;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * Nexmark's events, from a seed. Of each 50, the first is a person, the next three are auctions and
 * the rest are bids, ten to a millisecond. Any of them can be made without those before it.
 *
 * <p>No two bids of one millisecond share an auction and a bidder, or an auction and a price, so
 * that each ranking has one right result.
 *
 * @param rounds how many times 50 events there are
 */
record AuctionHouse(long seed, long rounds) {
  static final int ROUND = 50;
  static final int AUCTIONS_PER_ROUND = 3;
  static final int BIDS_PER_ROUND = ROUND - 1 - AUCTIONS_PER_ROUND;

  /** Bids go to the last so many auctions. */
  static final int OPEN_AUCTIONS = 100;

  /** How many ids ahead an event may refer, as if events were out of order. */
  static final int LEAD = 10;

  private static final int EVENTS_PER_MILLI = 10;
  private static final int ACTIVE_PEOPLE = 1_000;

  /** One in so many auctions and people is hot, until the next one appears. */
  private static final int HOT_EVERY = 100;

  private static final int MEAN_AUCTION_MILLIS =
      OPEN_AUCTIONS * ROUND / AUCTIONS_PER_ROUND / EVENTS_PER_MILLI;
  private static final List<String> STATES = List.of("AZ", "CA", "ID", "OR", "WA", "WY");
  private static final List<String> CITIES =
      List.of("Tucson", "Fresno", "Nampa", "Salem", "Yakima", "Casper");
  private static final List<String> CHANNELS = List.of("search", "social", "mail", "direct");

  long auctionCount() {
    return rounds * AUCTIONS_PER_ROUND;
  }

  Stream<Person> people() {
    return LongStream.range(0, rounds).mapToObj(this::person);
  }

  Stream<Auction> auctions() {
    return LongStream.range(0, auctionCount()).mapToObj(this::auction);
  }

  /** In the order of time. */
  Stream<Bid> bids() {
    return LongStream.range(0, rounds * ROUND / EVENTS_PER_MILLI)
        .boxed()
        .flatMap(milli -> bidsIn(milli).stream());
  }

  Person person(long id) {
    long event = id * ROUND;
    SplittableRandom random = randomFor(event);
    return new Person(
        id,
        text(random, 6) + " " + text(random, 8),
        text(random, 8) + "@" + text(random, 6) + ".example",
        Long.toString(random.nextLong(1_000_000_000_000_000L, 10_000_000_000_000_000L)),
        pick(random, CITIES),
        pick(random, STATES),
        timeOf(event),
        text(random, 120));
  }

  Auction auction(long id) {
    long round = id / AUCTIONS_PER_ROUND;
    long event = round * ROUND + 1 + id % AUCTIONS_PER_ROUND;
    SplittableRandom random = randomFor(event);
    long opening = price(random);
    return new Auction(
        id,
        text(random, 12),
        text(random, 50),
        opening,
        opening + price(random),
        timeOf(event),
        timeOf(event).plusMillis(1L + random.nextInt(2 * MEAN_AUCTION_MILLIS)),
        random.nextInt(4) > 0 ? hot(round) : recent(random, round, ACTIVE_PEOPLE),
        10L + random.nextInt(5),
        text(random, 380));
  }

  private List<Bid> bidsIn(long milli) {
    var bids = new ArrayList<Bid>();
    for (long event = milli * EVENTS_PER_MILLI; event < (milli + 1) * EVENTS_PER_MILLI; event++) {
      if (event % ROUND > AUCTIONS_PER_ROUND) {
        bids.add(bid(event, bids));
      }
    }
    return bids;
  }

  private Bid bid(long event, List<Bid> sameMilli) {
    SplittableRandom random = randomFor(event);
    long lastPerson = event / ROUND;
    long lastAuction = (lastPerson + 1) * AUCTIONS_PER_ROUND - 1;
    long auction =
        random.nextBoolean() ? hot(lastAuction) : recent(random, lastAuction, OPEN_AUCTIONS);
    long bidder =
        random.nextInt(4) > 0 ? hot(lastPerson) + 1 : recent(random, lastPerson, ACTIVE_PEOPLE);
    long price = price(random);
    while (clashes(sameMilli, auction, bidder, price)) {
      bidder = recent(random, lastPerson, ACTIVE_PEOPLE);
      price = price(random);
    }
    return new Bid(
        auction,
        bidder,
        price,
        pick(random, CHANNELS),
        "https://shop.example/" + text(random, 20),
        timeOf(event),
        text(random, 30));
  }

  private static boolean clashes(List<Bid> others, long auction, long bidder, long price) {
    return others.stream()
        .anyMatch(
            bid -> bid.auction() == auction && (bid.bidder() == bidder || bid.price() == price));
  }

  private SplittableRandom randomFor(long event) {
    return new SplittableRandom((seed << 40) + event);
  }

  private static Instant timeOf(long event) {
    return Instant.ofEpochMilli(Series.START + event / EVENTS_PER_MILLI);
  }

  private static long hot(long lastId) {
    return lastId - lastId % HOT_EVERY;
  }

  private static long recent(SplittableRandom random, long lastId, int count) {
    return random.nextLong(Math.max(0, lastId + 1 - count), lastId + 1 + LEAD);
  }

  /** In cents, with each order of magnitude from a dollar to a million equally likely. */
  private static long price(SplittableRandom random) {
    return Math.round(100 * Math.pow(10, 6 * random.nextDouble()));
  }

  private static String pick(SplittableRandom random, List<String> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  /** Letters, about this many. */
  private static String text(SplittableRandom random, int meanLength) {
    byte[] letters = new byte[meanLength + random.nextInt(-meanLength / 5, meanLength / 5 + 1)];
    random.nextBytes(letters);
    for (int i = 0; i < letters.length; i++) {
      letters[i] = (byte) ('a' + (letters[i] & 0xFF) % 26);
    }
    return new String(letters, UTF_8);
  }
}
