package io.millrace.joins.internal;

import static io.millrace.joins.internal.Disk.key;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.state.Codec;
import org.junit.jupiter.api.Test;

/** Running applications hold these bytes. A change to any needs a new format version. */
class StoredFormatsTest {
  private static final Codec<String> TEXT = Codec.string();
  private final Disk disk = new Disk(1 << 20);

  @Test
  void anIntervalJoinsPagesQueueAndInbox() {
    IntervalJoiner join =
        new IntervalJoiner(
            disk.store,
            JoinKind.RIGHT,
            new Bounds.Interval(1, 2),
            () -> true,
            (key, left, right) -> {});
    for (int time = 0; time < 9; time++) {
      join.add(true, key("k"), new BufferedEvent(5, TEXT.encode("l"), null));
    }
    join.add(false, key("j"), new BufferedEvent(-1, TEXT.encode("r"), new byte[] {7}));
    join.add(false, key("k"), new BufferedEvent(5, TEXT.encode("r"), null));

    assertStored(
        "02010000 060000010901026b240108010a026c000a026c000a026c000a026c000a026c000a026c000a026c000a026c00",
        "02020000 06000001090105026b0001080101000a026c00",
        "02040000 060100010901026a090101000102720207",
        "02060000 060100010901117fffffffffffffffffffffffffffffff0f010100026a090000000000000000",
        "02070000 060000010901118000000000000000ffffffffffffffff0f010100026b09010006010a027200");
  }

  @Test
  void theVersionsOfAnAsOfJoin() {
    Versions<String> versions = new Versions<>(disk.store, 1, TEXT);
    versions.put(key("k"), 1, "a");
    versions.put(key("k"), 2, null);

    assertStored(
        "01016b 010400",
        "0102026b8000000000000002 01020261",
        "010380000000000000026b 01",
        "010380000000240c84026b 01");
  }

  @Test
  void theOwnersOfATablesKeys() {
    UpdateOrder order = new UpdateOrder(disk.store);
    order.admit(key("k"), new Owner(3, 5, 7), false, 0);
    order.admit(key("j"), new Owner(3, 5, Owner.NO_VERSION), true, 1);

    assertStored(
        "01016b 01060af1ffffffffffffffff0101",
        "01016a 01060a008290e4c004",
        "010280000000240c84016a 01");
  }

  @Test
  void theSidesOfATableJoin() {
    new KeyJoin<>(disk.store, JoinKind.INNER, TEXT, TEXT).setRight(key("k"), "r", 5);

    assertStored("01016b 01000272");
  }

  @Test
  void theSubscribersAndFanOutsOfAForeignKey() {
    Answerer<String> answerer = new Answerer<>(disk.store, TEXT, () -> true, (k, a, t) -> {});
    for (char left = 'a'; left <= 'q'; left++) {
      answerer.subscribe(key("f"), new Subscription(key("" + left), Subscription.Action.START), 5);
    }
    answerer.update(key("f"), "r", 5);

    assertStored(
        "010166 72",
        "010266 011001026102620263026402650266026702680269026a026b026c026d026e026f0270",
        "0103026671 01",
        "010466 010a");
  }

  @Test
  void theLeftRowsOfAForeignKeyJoin() {
    new Resolver<String, String>(disk.store, JoinKind.INNER, TEXT, (key, row, time) -> {})
        .update(key("k"), new Reference<>(key("f"), "l"), 5);

    assertStored("01016b 010266026c00");
  }

  @Test
  void whatForeignKeyJoinsExchange() {
    assertThat(Subscription.CODEC.encode(new Subscription(key("k"), Subscription.Action.STOP)))
        .asHexString()
        .isEqualTo("01026B");
    assertThat(Reference.codec(TEXT).encode(new Reference<>(key("f"), null)))
        .asHexString()
        .isEqualTo("01026600");
  }

  private void assertStored(String... records) {
    disk.commit();
    assertThat(disk.records()).containsExactly(records);
  }
}
