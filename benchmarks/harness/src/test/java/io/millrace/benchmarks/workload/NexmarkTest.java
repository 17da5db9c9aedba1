package io.millrace.benchmarks.workload;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.benchmarks.job.NexmarkEvents.Bid;
import io.millrace.benchmarks.job.NexmarkQuery;
import java.util.List;
import org.junit.jupiter.api.Test;

class NexmarkTest {
  private final AuctionHouse house = new AuctionHouse(1, 100);

  @Test
  void noTwoBidsTieInARanking() {
    List<Bid> bids = house.bids().toList();
    assertThat(bids).hasSize(4_600);
    assertThat(bids.stream().map(b -> List.of(b.ts(), b.auction(), b.bidder())).distinct())
        .hasSameSizeAs(bids);
    assertThat(bids.stream().map(b -> List.of(b.ts(), b.auction(), b.price())).distinct())
        .hasSameSizeAs(bids);
  }

  @Test
  void howNumbersAndTimesAreSpeltDoesNotMatterButTheirValuesDo() {
    assertThat(observed("", "[1, 90.80, '2024-01-01T00:00:01.100Z']"))
        .isEqualTo(observed("", "[1, 90.8, '2024-01-01 00:00:01.1']"))
        .isNotIn(
            observed("", "[1, 9.08, '2024-01-01T00:00:01.100Z']"),
            observed("", "[1, 90.8, '2024-01-01T00:00:01.001Z']"));
  }

  @Test
  void aKeyedRowIsReplacedAndAnUnkeyedOneIsNot() {
    assertThat(observed("", "[2]"))
        .isEqualTo(observed("a", "[1]", "[2]"))
        .isNotEqualTo(observed("", "[2]", "[2]"));
  }

  private Rows.Digest observed(String key, String... values) {
    var rows = new Rows();
    for (String value : values) {
      new Nexmark(house, NexmarkQuery.Q0)
          .observe(
              "output",
              key.isEmpty() ? null : Bytes.of(key),
              Bytes.of(value.replace('\'', '"')),
              rows);
    }
    return rows.digest();
  }
}
