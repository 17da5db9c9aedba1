package io.millrace.joins.internal;

import static io.millrace.joins.internal.Disk.key;
import static io.millrace.joins.internal.Owner.NO_VERSION;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;

class UpdateOrderTest {
  private final Disk disk = new Disk(1 << 20);
  private final UpdateOrder order = new UpdateOrder(disk.store);

  @Test
  void theLastUpdateToCountDoesNotDependOnHowPartitionsInterleave() {
    for (int seed = 0; seed < 200; seed++) {
      Random random = new Random(seed);
      long[][] times = new long[3][];
      Arrays.setAll(times, partition -> random.longs(4, 0, 8).toArray());
      Set<String> winners = new HashSet<>();
      for (int shuffle = 0; shuffle < 10; shuffle++) {
        List<Integer> turns = new ArrayList<>(List.of(0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 2));
        Collections.shuffle(turns, random);
        int[] offsets = new int[3];
        String last = null;
        for (int partition : turns) {
          int offset = offsets[partition]++;
          long time = times[partition][offset];
          if (order.admit(
              key(seed + "/" + shuffle), new Owner(partition, time, NO_VERSION), time == 3, 0)) {
            last = partition + "@" + offset;
          }
        }
        winners.add(last);
      }
      assertThat(winners).as("seed %d", seed).singleElement().asString().endsWith("@3");
    }
  }

  @Test
  void aVersionBeatsATimeAndADeleteWithoutOneIsJudgedByItsTime() {
    assertThat(order.admit(key("a"), new Owner(0, 100, 5), false, 0)).isTrue();
    assertThat(order.admit(key("a"), new Owner(1, 200, 4), false, 0)).isFalse();
    assertThat(order.admit(key("a"), new Owner(1, 50, 6), false, 0)).isTrue();
    assertThat(order.admit(key("a"), new Owner(2, 40, NO_VERSION), true, 0)).isFalse();
    assertThat(order.admit(key("a"), new Owner(2, 300, NO_VERSION), true, 0)).isTrue();
    assertThat(order.admit(key("a"), new Owner(0, 250, 7), false, 0)).isFalse();
  }

  @Test
  void deletedKeysDoNotPileUpAndARowThatCameBackIsNotForgotten() {
    order.admit(key("back"), new Owner(0, 1, NO_VERSION), true, 0);
    order.admit(key("back"), new Owner(0, 2, NO_VERSION), false, 0);
    long day = Duration.ofDays(1).toMillis();
    for (int days = 0; days < 100; days++) {
      order.admit(key("k" + days), new Owner(0, 0, NO_VERSION), true, days * day);
    }
    disk.commit();

    assertThat(disk.records()).as("a week of deletes with their timers, and one row").hasSize(15);
    assertThat(order.admit(key("back"), new Owner(1, 1, NO_VERSION), false, 0)).isFalse();
  }
}
