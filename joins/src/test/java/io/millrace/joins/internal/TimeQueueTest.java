package io.millrace.joins.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.state.Codec;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

class TimeQueueTest {
  private record Item(long time, String text) {}

  @Test
  void givesWhatASortedListWouldUnderYieldsRefusalsAndCrashes() {
    for (int seed = 0; seed < 30; seed++) {
      Random random = new Random(seed);
      Disk disk = new Disk(seed % 2 == 0 ? 0 : 1 << 20);
      Supplier<TimeQueue<String>> open =
          () -> new TimeQueue<>(disk.store, 1, Codec.string(), () -> random.nextInt(20) == 0);
      TimeQueue<String> queue = open.get();
      int spread = List.of(1, 5, 50_000).get(seed % 3);
      List<Item> waiting = new ArrayList<>();
      long[] lastTaken = {0};
      for (int step = 0; step < 1_500; step++) {
        long time = lastTaken[0] + random.nextInt(spread + 1) - 1;
        String text = step + "x".repeat(random.nextInt(30) == 0 ? 600 : 0);
        if (step == 0 || random.nextInt(50) > 0) {
          queue.add(Math.max(0, time), Disk.key("k"), text);
          waiting.add(new Item(Math.max(time, lastTaken[0]), text));
          waiting.sort(Comparator.comparingLong(Item::time));
        } else {
          queue.drain(
              due -> due <= time + spread / 2,
              (due, key, item) -> {
                assertThat(new Item(due, item)).isEqualTo(waiting.get(0));
                if (random.nextInt(100) == 0) {
                  return false;
                }
                lastTaken[0] = waiting.remove(0).time();
                return true;
              });
        }
        if (random.nextInt(100) == 0) {
          disk.commit();
          disk.restore();
          queue = open.get();
        }
        assertThat(queue.earliest())
            .as("seed %d", seed)
            .isEqualTo(waiting.isEmpty() ? TimeQueue.EMPTY : waiting.get(0).time());
      }
    }
  }
}
