package io.millrace.benchmarks.workload;

import static java.util.Objects.requireNonNull;

import io.millrace.benchmarks.job.NexmarkEvents.Auction;
import io.millrace.benchmarks.job.NexmarkEvents.Bid;
import io.millrace.benchmarks.job.NexmarkEvents.Person;
import io.millrace.benchmarks.job.NexmarkQuery;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/**
 * The result of each Nexmark query, computed without an engine.
 *
 * @param out takes each row's values, in the order of its columns
 */
record NexmarkOracle(AuctionHouse house, Consumer<List<Object>> out) {
  private static final long WINDOW_MILLIS = 10_000;
  private static final long SLIDE_MILLIS = 2_000;
  private static final Comparator<Bid> BEST_FIRST =
      Comparator.comparingLong(Bid::price).reversed().thenComparing(Bid::ts);

  void compute(NexmarkQuery query) {
    switch (query) {
      case Q0 -> house.bids().forEach(this::briefRow);
      case Q1 ->
          house
              .bids()
              .forEach(
                  b ->
                      row(
                          b.auction(),
                          b.bidder(),
                          BigDecimal.valueOf(908 * b.price(), 3),
                          b.ts(),
                          b.extra()));
      case Q2 ->
          house
              .bids()
              .filter(b -> b.auction() % 123 == 0)
              .forEach(b -> row(b.auction(), b.price()));
      case Q3 -> suggestions();
      case Q4 -> meanPrices();
      case Q5 -> hotItems();
      case Q7 -> highestBids();
      case Q8 -> newSellers();
      case Q9 ->
          winners(
              (a, b) ->
                  row(
                      a.id(),
                      a.item(),
                      a.description(),
                      a.opening(),
                      a.reserve(),
                      a.ts(),
                      a.expires(),
                      a.seller(),
                      a.category(),
                      a.extra(),
                      b.bidder(),
                      b.price(),
                      b.ts(),
                      b.extra()));
      case Q11 -> sessions();
      case Q18 ->
          byAuction(
              (id, bids) ->
                  bids.stream()
                      .collect(Collectors.toMap(Bid::bidder, b -> b, (earlier, later) -> later))
                      .values()
                      .forEach(this::bidRow));
      case Q19 -> byAuction((id, bids) -> topTen(bids));
      case Q20 -> byAuction(this::bidsInCategory);
    }
  }

  private void suggestions() {
    house
        .auctions()
        .filter(a -> a.category() == 10 && a.seller() < house.rounds())
        .forEach(
            a -> {
              Person seller = house.person(a.seller());
              if (Set.of("OR", "ID", "CA").contains(seller.state())) {
                row(a.id(), seller.name(), seller.city(), seller.state());
              }
            });
  }

  private void meanPrices() {
    var prices = new HashMap<Long, LongSummaryStatistics>();
    winners(
        (a, b) ->
            prices
                .computeIfAbsent(a.category(), same -> new LongSummaryStatistics())
                .accept(b.price()));
    prices.forEach((category, won) -> row(category, won.getSum() / won.getCount()));
  }

  private void hotItems() {
    var leaders = new HashMap<Long, long[]>();
    byAuction(
        (id, bids) -> {
          var counts = new HashMap<Long, Long>();
          for (Bid bid : bids) {
            long last = startOf(bid.ts(), SLIDE_MILLIS);
            for (long start = last; start > last - WINDOW_MILLIS; start -= SLIDE_MILLIS) {
              counts.merge(start, 1L, Long::sum);
            }
          }
          counts.forEach(
              (start, count) ->
                  leaders.merge(
                      start,
                      new long[] {id, count},
                      (older, newer) -> newer[1] > older[1] ? newer : older));
        });
    leaders.forEach((start, leader) -> row(leader[0], leader[1], Instant.ofEpochMilli(start)));
  }

  private void highestBids() {
    var highest = new HashMap<Long, List<Bid>>();
    house
        .bids()
        .forEach(
            bid -> {
              List<Bid> best =
                  highest.computeIfAbsent(
                      startOf(bid.ts(), WINDOW_MILLIS), same -> new ArrayList<>());
              best.removeIf(other -> other.price() < bid.price());
              if (best.isEmpty() || best.get(0).price() == bid.price()) {
                best.add(bid);
              }
            });
    highest.values().forEach(best -> best.forEach(this::briefRow));
  }

  private void newSellers() {
    var seen = new BitSet();
    house
        .auctions()
        .filter(a -> a.seller() < house.rounds())
        .forEach(
            a -> {
              Person seller = house.person(a.seller());
              long start = startOf(seller.ts(), WINDOW_MILLIS);
              if (start == startOf(a.ts(), WINDOW_MILLIS) && !seen.get((int) seller.id())) {
                seen.set((int) seller.id());
                row(seller.id(), seller.name(), Instant.ofEpochMilli(start));
              }
            });
  }

  private void sessions() {
    record Session(long bids, Instant start, Instant end) {}
    BiConsumer<Long, Session> close =
        (bidder, session) -> row(bidder, session.bids(), session.start(), session.end());
    var open = new HashMap<Long, Session>();
    house
        .bids()
        .forEach(
            bid -> {
              Session before = open.get(bid.bidder());
              Instant end = bid.ts().plusMillis(WINDOW_MILLIS);
              if (before != null && bid.ts().isBefore(before.end())) {
                open.put(bid.bidder(), new Session(before.bids() + 1, before.start(), end));
              } else {
                if (before != null) {
                  close.accept(bid.bidder(), before);
                }
                open.put(bid.bidder(), new Session(1, bid.ts(), end));
              }
            });
    open.forEach(close);
  }

  private void topTen(List<Bid> bids) {
    List<Bid> best = bids.stream().sorted(BEST_FIRST).limit(10).toList();
    for (int i = 0; i < best.size(); i++) {
      bidRow(best.get(i), i + 1L);
    }
  }

  private void bidsInCategory(long id, List<Bid> bids) {
    Auction a = house.auction(id);
    if (id < house.auctionCount() && a.category() == 10) {
      bids.forEach(
          b ->
              bidRow(
                  b,
                  a.item(),
                  a.description(),
                  a.opening(),
                  a.reserve(),
                  a.ts(),
                  a.expires(),
                  a.seller(),
                  a.category(),
                  a.extra()));
    }
  }

  private void winners(BiConsumer<Auction, Bid> action) {
    byAuction(
        (id, bids) -> {
          Auction auction = house.auction(id);
          bids.stream()
              .filter(
                  bid ->
                      id < house.auctionCount()
                          && !bid.ts().isBefore(auction.ts())
                          && !bid.ts().isAfter(auction.expires()))
              .min(BEST_FIRST)
              .ifPresent(bid -> action.accept(auction, bid));
        });
  }

  /** Each auction's bids in the order of time, by rising id. Only recent auctions are held. */
  private void byAuction(BiConsumer<Long, List<Bid>> action) {
    var open = new TreeMap<Long, List<Bid>>();
    house
        .bids()
        .forEach(
            bid -> {
              open.computeIfAbsent(bid.auction(), same -> new ArrayList<>()).add(bid);
              if (open.size() > 2 * (AuctionHouse.OPEN_AUCTIONS + AuctionHouse.LEAD)) {
                var oldest = requireNonNull(open.pollFirstEntry());
                action.accept(oldest.getKey(), oldest.getValue());
              }
            });
    open.forEach(action);
  }

  private static long startOf(Instant time, long sizeMillis) {
    return time.toEpochMilli() - time.toEpochMilli() % sizeMillis;
  }

  private void briefRow(Bid b) {
    row(b.auction(), b.bidder(), b.price(), b.ts(), b.extra());
  }

  private void bidRow(Bid b, Object... more) {
    var values =
        new ArrayList<Object>(
            List.of(b.auction(), b.bidder(), b.price(), b.channel(), b.url(), b.ts(), b.extra()));
    values.addAll(List.of(more));
    out.accept(values);
  }

  private void row(Object... values) {
    out.accept(List.of(values));
  }
}
