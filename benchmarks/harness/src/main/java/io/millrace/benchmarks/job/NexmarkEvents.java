package io.millrace.benchmarks.job;

import java.time.Instant;
import java.util.Map;

/**
 * Nexmark's online auction, as JSON on the topics {@code person}, {@code auction} and {@code bid}.
 * A record's key is its first field as text. Closing records have negative ids.
 */
public final class NexmarkEvents {
  /** How far the watermark stays behind {@code ts}. */
  public static final int DELAY_SECONDS = 4;

  /** Each topic's columns, in SQL. */
  public static final Map<String, String> COLUMNS =
      Map.of(
          "person",
          "id BIGINT, name STRING, email STRING, card STRING, city STRING, state STRING, ts TIMESTAMP_LTZ(3), extra STRING",
          "auction",
          "id BIGINT, item STRING, description STRING, opening BIGINT, reserve BIGINT, ts TIMESTAMP_LTZ(3), expires TIMESTAMP_LTZ(3), seller BIGINT, category BIGINT, extra STRING",
          "bid",
          "auction BIGINT, bidder BIGINT, price BIGINT, channel STRING, url STRING, ts TIMESTAMP_LTZ(3), extra STRING");

  private NexmarkEvents() {}

  /** Someone who has registered to sell or to bid. */
  public record Person(
      long id,
      String name,
      String email,
      String card,
      String city,
      String state,
      Instant ts,
      String extra) {
    /** Whether query 3 looks for this seller. */
    public boolean livesInTheWest() {
      return state.equals("OR") || state.equals("ID") || state.equals("CA");
    }
  }

  /** An item on sale from {@code ts} until {@code expires}. */
  public record Auction(
      long id,
      String item,
      String description,
      long opening,
      long reserve,
      Instant ts,
      Instant expires,
      long seller,
      long category,
      String extra) {}

  /** An offer for an item. */
  public record Bid(
      long auction,
      long bidder,
      long price,
      String channel,
      String url,
      Instant ts,
      String extra) {}

  /** A row of query 3. */
  public record Suggestion(long id, String name, String city, String state) {
    /** The row for an auction and its seller. */
    public static Suggestion of(Auction auction, Person seller) {
      return new Suggestion(auction.id(), seller.name(), seller.city(), seller.state());
    }
  }

  /** A row of query 5. */
  public record HotItem(long auction, long bids, Instant start) {
    /** The one with more bids, or else the older auction. */
    public HotItem hotter(HotItem other) {
      return bids > other.bids || (bids == other.bids && auction < other.auction) ? this : other;
    }
  }

  /**
   * What query 8 knows of a person in one window. The name is empty unless they registered in it.
   */
  public record Activity(String name, boolean sold) {
    public static final Activity NONE = new Activity("", false);

    /** After the person has registered. */
    public Activity with(Person person) {
      return new Activity(person.name(), sold);
    }

    /** After the person has opened an auction. */
    public Activity with(Auction auction) {
      return new Activity(name, true);
    }

    /** Whether they did both. */
    public boolean didBoth() {
      return sold && !name.isEmpty();
    }
  }

  /** A row of query 8. */
  public record NewSeller(long id, String name, Instant start) {}
}
