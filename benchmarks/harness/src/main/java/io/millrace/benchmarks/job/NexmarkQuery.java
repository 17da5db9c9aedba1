package io.millrace.benchmarks.job;

import java.util.List;
import java.util.Locale;

/**
 * The Nexmark queries over {@link NexmarkEvents}, in one text for every engine. Each result starts
 * with an id, by which the rows that stem from closing records are told apart.
 */
public enum NexmarkQuery {
  /** Pass through. */
  Q0("SELECT auction, bidder, price, ts, extra FROM bid"),

  /** Currency conversion. */
  Q1("SELECT auction, bidder, 0.908 * price AS euros, ts, extra FROM bid"),

  /** Selection. */
  Q2("SELECT auction, price FROM bid WHERE MOD(auction, 123) = 0"),

  /** Local item suggestion: who sells in one category, in three states. */
  Q3(
      """
      SELECT a.id, p.name, p.city, p.state
      FROM auction a JOIN person p ON a.seller = p.id
      WHERE a.category = 10 AND p.state IN ('OR', 'ID', 'CA')
      """),

  /** The mean winning price in each category, rounded down. */
  Q4(
      """
      SELECT category, CAST(FLOOR(SUM(winning) / COUNT(*)) AS BIGINT) AS mean
      FROM (
        SELECT a.category, MAX(b.price) AS winning
        FROM auction a JOIN bid b ON a.id = b.auction
        WHERE b.ts BETWEEN a.ts AND a.expires
        GROUP BY a.id, a.category) won
      GROUP BY category
      """,
      "category"),

  /** Hot items: every 2 s, the auction with the most bids in 10 s. The older one wins a tie. */
  Q5(
      """
      SELECT auction, bids, window_start
      FROM (
        SELECT *, ROW_NUMBER() OVER (
          PARTITION BY window_start, window_end ORDER BY bids DESC, auction) AS place
        FROM (
          SELECT auction, COUNT(*) AS bids, window_start, window_end
          FROM TABLE(HOP(TABLE bid, DESCRIPTOR(ts), INTERVAL '2' SECOND, INTERVAL '10' SECOND))
          GROUP BY auction, window_start, window_end) counted) ranked
      WHERE place = 1
      """),

  /** The highest bids of each 10 s. */
  Q7(
      """
      SELECT b.auction, b.bidder, b.price, b.ts, b.extra
      FROM (SELECT * FROM TABLE(TUMBLE(TABLE bid, DESCRIPTOR(ts), INTERVAL '10' SECOND))) b
      JOIN (
        SELECT MAX(price) AS price, window_start, window_end
        FROM TABLE(TUMBLE(TABLE bid, DESCRIPTOR(ts), INTERVAL '10' SECOND))
        GROUP BY window_start, window_end) highest
      ON b.price = highest.price
        AND b.window_start = highest.window_start AND b.window_end = highest.window_end
      """),

  /** New users who opened an auction in the 10 s in which they registered. */
  Q8(
      """
      SELECT p.id, p.name, p.window_start
      FROM (
        SELECT id, name, window_start, window_end
        FROM TABLE(TUMBLE(TABLE person, DESCRIPTOR(ts), INTERVAL '10' SECOND))
        GROUP BY id, name, window_start, window_end) p
      JOIN (
        SELECT seller, window_start, window_end
        FROM TABLE(TUMBLE(TABLE auction, DESCRIPTOR(ts), INTERVAL '10' SECOND))
        GROUP BY seller, window_start, window_end) a
      ON p.id = a.seller AND p.window_start = a.window_start AND p.window_end = a.window_end
      """),

  /** Each auction with its winning bid. */
  Q9(
      """
      SELECT id, item, description, opening, reserve, ts, expires, seller, category, extra,
        bidder, price, bid_ts, bid_extra
      FROM (
        SELECT a.*, b.bidder, b.price, b.ts AS bid_ts, b.extra AS bid_extra,
          ROW_NUMBER() OVER (PARTITION BY a.id ORDER BY b.price DESC, b.ts) AS place
        FROM auction a JOIN bid b ON a.id = b.auction
        WHERE b.ts BETWEEN a.ts AND a.expires) ranked
      WHERE place = 1
      """,
      "id"),

  /** How many bids each session of a bidder has. */
  Q11(
      """
      SELECT bidder, COUNT(*) AS bids, window_start, window_end
      FROM TABLE(SESSION(TABLE bid PARTITION BY bidder, DESCRIPTOR(ts), INTERVAL '10' SECOND))
      GROUP BY bidder, window_start, window_end
      """),

  /** Each bidder's last bid in each auction. */
  Q18(
      """
      SELECT auction, bidder, price, channel, url, ts, extra
      FROM (
        SELECT *, ROW_NUMBER() OVER (PARTITION BY bidder, auction ORDER BY ts DESC) AS place
        FROM bid) ranked
      WHERE place = 1
      """,
      "auction",
      "bidder"),

  /** Each auction's ten highest bids. */
  Q19(
      """
      SELECT auction, bidder, price, channel, url, ts, extra, place
      FROM (
        SELECT *, ROW_NUMBER() OVER (PARTITION BY auction ORDER BY price DESC, ts) AS place
        FROM bid) ranked
      WHERE place <= 10
      """,
      "auction",
      "place"),

  /** The bids in one category, each with its auction. */
  Q20(
      """
      SELECT b.auction, b.bidder, b.price, b.channel, b.url, b.ts, b.extra,
        a.item, a.description, a.opening, a.reserve, a.ts AS auction_ts, a.expires, a.seller,
        a.category, a.extra AS auction_extra
      FROM bid b JOIN auction a ON b.auction = a.id
      WHERE a.category = 10
      """);

  /** Those that are also written in the typed API. */
  public static final List<NexmarkQuery> TYPED = List.of(Q3, Q5, Q8);

  private final String sql;
  private final String key;

  NexmarkQuery(String sql, String... key) {
    this.sql = sql;
    this.key = String.join(", ", key);
  }

  public String sql() {
    return sql;
  }

  /** The columns that identify a row which may be updated; empty if rows are only appended. */
  public String key() {
    return key;
  }

  /** The topics that it reads. */
  public List<String> topics() {
    return switch (this) {
      case Q3, Q8 -> List.of("person", "auction");
      case Q4, Q9, Q20 -> List.of("auction", "bid");
      default -> List.of("bid");
    };
  }

  /** The name of its workload in SQL. */
  public String workload() {
    return "nexmark-" + name().toLowerCase(Locale.ROOT);
  }

  /** The name of its workload in the typed API. */
  public String typedWorkload() {
    return workload() + "-typed";
  }
}
