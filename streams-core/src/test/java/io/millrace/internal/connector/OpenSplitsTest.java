package io.millrace.internal.connector;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.connect.Split;
import io.millrace.connect.SplitReader.Next;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OpenSplitsTest {
  private final OpenSplits<String> open = new OpenSplits<>();
  private final List<SplitReading<String>> inTurn = new ArrayList<>();
  private final Map<SplitReading<String>, Long> due = new HashMap<>();
  private final Set<SplitReading<String>> triggered = new HashSet<>();
  private final Set<SplitReading<String>> idle = new HashSet<>();

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3})
  void answersAsAWalkOverAllSplitsDoes(long seed) {
    Random random = new Random(seed);
    long now = 0;
    for (int step = 0; step < 3_000; step++, now += random.nextInt(3)) {
      int choice = random.nextInt(40);
      if (choice == 0) {
        open.trigger();
        inTurn.stream().filter(split -> split.next != Next.MORE).forEach(triggered::add);
      } else if (choice == 1) {
        open.pollNow();
        due.replaceAll((split, millis) -> Long.MIN_VALUE);
      } else if (choice < 6) {
        var split =
            new SplitReading<String>("s", new Split("" + step), Split.Position.START, 0, now);
        open.add(split, now);
        read(split, now, random);
      } else {
        boolean polls = random.nextBoolean();
        SplitReading<String> expected = firstToRead(now, polls);
        assertThat(open.takeTurn(now, polls)).isSameAs(expected);
        if (expected != null) {
          read(expected, now, random);
        }
      }

      var sorted = inTurn.stream().sorted(OpenSplits.LOWEST_FIRST).toList();
      assertThat(List.copyOf(open.all())).isEqualTo(sorted);
      assertThat(open.lowestActive())
          .isSameAs(
              sorted.stream().filter(split -> !idle.contains(split)).findFirst().orElse(null));
      assertThat(open.isBehind()).isEqualTo(inTurn.stream().anyMatch(this::isBehind));
    }
  }

  private SplitReading<String> firstToRead(long now, boolean polls) {
    return inTurn.stream()
        .filter(
            split ->
                isBehind(split) || ((polls || split.next == Next.PENDING) && now >= due.get(split)))
        .findFirst()
        .orElse(null);
  }

  private boolean isBehind(SplitReading<String> split) {
    return split.next == Next.MORE || triggered.contains(split);
  }

  /** The read fails, or gives a batch. Either way a batch may then move the watermark. */
  private void read(SplitReading<String> split, long now, Random random) {
    inTurn.remove(split);
    triggered.remove(split);
    if (random.nextInt(7) == 0) {
      open.remove(split);
    } else {
      inTurn.add(split);
      due.put(split, now + 10);
      open.hasRead(split, List.of(Next.MORE, Next.PENDING, Next.CAUGHT_UP).get(random.nextInt(3)));
    }
    idle.remove(split);
    if (random.nextBoolean()) {
      idle.add(split);
    }
    open.setWatermark(split, split.watermark + random.nextInt(3), idle.contains(split));
  }
}
