package io.millrace.state.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.state.Codec;
import io.millrace.state.internal.backend.MemoryStorage;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Random;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Random work on a store, held against plain collections, through evictions, compaction and
 * crashes.
 */
class StoreModelTest {
  private static final class Model {
    final NavigableMap<String, Long> map = new TreeMap<>();
    final NavigableMap<Long, NavigableMap<String, Long>> segments = new TreeMap<>();
    final NavigableSet<Timers.Timer> timers =
        new TreeSet<>(
            Comparator.comparingLong(Timers.Timer::time).thenComparing(Timers.Timer::key));

    Model copy() {
      Model copy = new Model();
      copy.map.putAll(map);
      segments.forEach((id, segment) -> copy.segments.put(id, new TreeMap<>(segment)));
      copy.timers.addAll(timers);
      return copy;
    }
  }

  private Random random;
  private int keys;
  private int segmentIds;
  private Machine machine;
  private Model model = new Model();
  private Model committed = new Model();
  private MemoryStorage staleDisk = new MemoryStorage("stale");
  private StateMap<Long> map;
  private Segments<Long> segments;
  private Timers timers;

  static IntStream seeds() {
    return IntStream.range(0, 24);
  }

  @ParameterizedTest(name = "seed {0}")
  @MethodSource("seeds")
  void aStoreActsLikePlainCollections(int seed) {
    random = new Random(seed);
    keys = new int[] {5, 60, 900}[seed % 3];
    segmentIds = new int[] {3, 3, 30, 30, 600}[seed % 5];
    machine = new Machine(new long[] {1_000, 20_000, 10_000_000, 60_000}[seed % 4]);
    open();
    for (int step = 0; step < 20_000; step++) {
      switch (random.nextInt(3)) {
        case 0 -> useMap();
        case 1 -> useSegments();
        default -> useTimers();
      }
      if (random.nextInt(10) == 0) {
        betweenSteps();
      }
      if (step % 2_000 == 500) {
        // So many changes within one commit that they are no longer listed.
        for (int left = 3_000; left > 0; left--) {
          useTimers();
        }
      }
      if (step == 18_000 || step == 19_000) {
        addManyTimers();
      }
    }
    assertThat(read(map.scan(Key.EMPTY, null))).containsExactlyEntriesOf(model.map);
    model.segments.forEach(
        (id, entries) ->
            assertThat(read(segments.find(id).scan(Key.EMPTY, null)))
                .containsExactlyEntriesOf(entries));

    model.timers.forEach(timer -> assertThat(timers.poll(Timers.NONE)).isEqualTo(timer));
    assertThat(timers.earliest()).isEqualTo(Timers.NONE);
    machine.store.release();
    assertThat(machine.cache.bytes()).isZero();
    assertThat(machine.cache.hasUnstored()).isFalse();
  }

  private void open() {
    map = machine.store.map(1, Codec.longs());
    segments = machine.store.segments(2, Codec.longs());
    timers = machine.store.timers(3);
  }

  private void useMap() {
    String name = name();
    long value = random.nextLong();
    switch (random.nextInt(8)) {
      case 0, 1 -> {
        map.put(key(name), value);
        model.map.put(name, value);
      }
      case 2 -> {
        map.delete(key(name));
        model.map.remove(name);
      }
      case 3 -> {
        Cell<Long> cell = map.cell(key(name));
        assertThat(cell.value()).isEqualTo(model.map.put(name, value));
        map.set(cell, value);
      }
      case 4 -> map.prefetch(List.of(key(name), key(name()), key(name)));
      case 5 -> scanWhileChanging(name);
      default -> assertThat(map.get(key(name))).isEqualTo(model.map.get(name));
    }
  }

  private void scanWhileChanging(String from) {
    String to = name();
    StateCursor<Long> cursor = map.scan(key(from), key(to));
    String expected = model.map.ceilingKey(from);
    for (int left = 20; left > 0; left--) {
      assertThat(cursor.next()).isEqualTo(expected != null && expected.compareTo(to) < 0);
      if (expected == null || expected.compareTo(to) >= 0) {
        return;
      }
      assertThat(cursor.key()).isEqualTo(key(expected));
      assertThat(cursor.value()).isEqualTo(model.map.get(expected));
      String other = random.nextBoolean() ? expected : name();
      if (random.nextInt(8) == 0) {
        map.delete(key(other));
        model.map.remove(other);
      } else if (random.nextInt(4) == 0) {
        map.put(key(other), 7L);
        model.map.put(other, 7L);
      }
      expected = model.map.higherKey(expected);
    }
  }

  private void useSegments() {
    long id = random.nextInt(random.nextInt(4) == 0 ? segmentIds : 3) - 1L;
    String name = name();
    if (random.nextInt(id == 0 ? 10_000 : id < 2 ? 100 : 5) == 0) {
      segments.drop(id);
      model.segments.remove(id);
    } else if (random.nextInt(4) > 0) {
      long value = random.nextLong();
      segments.open(id).put(key(name), value);
      model.segments.computeIfAbsent(id, unused -> new TreeMap<>()).put(name, value);
    } else if (model.segments.containsKey(id)) {
      assertThat(segments.find(id).get(key(name))).isEqualTo(model.segments.get(id).get(name));
    } else {
      assertThat(segments.find(id)).isNull();
    }
    long from = id - random.nextInt(40);
    long to = id + random.nextInt(40);
    NavigableSet<Long> ids = model.segments.navigableKeySet();
    NavigableSet<Long> between = ids.subSet(from, true, to, false);
    switch (random.nextInt(8)) {
      case 0 -> assertThat(segments.first()).isEqualTo(ids.isEmpty() ? Segments.NONE : ids.first());
      case 1 ->
          assertThat(segments.lastIn(from, to))
              .isEqualTo(between.isEmpty() ? Segments.NONE : between.last());
      case 2 -> {
        List<Long> visited = new ArrayList<>();
        segments.forEachIn(
            from,
            to,
            each -> {
              visited.add(each);
              assertThat(segments.get(each, key(name)))
                  .isEqualTo(model.segments.get(each).get(name));
            });
        assertThat(visited).containsExactlyElementsOf(between);
      }
      default -> {}
    }
  }

  private void useTimers() {
    Timers.Timer timer =
        new Timers.Timer(random.nextInt(40) - 20, key("k" + random.nextInt(Math.min(keys, 20))));
    if (random.nextInt(20) == 0) {
      var unused = timers.lookAhead(timer.time());
    }
    switch (random.nextInt(4)) {
      case 0, 1 -> {
        timers.add(timer.time(), timer.key());
        model.timers.add(timer);
      }
      case 2 -> {
        timers.remove(timer.time(), timer.key());
        model.timers.remove(timer);
      }
      default -> {
        boolean due = !model.timers.isEmpty() && model.timers.first().time() <= timer.time();
        assertThat(timers.poll(timer.time())).isEqualTo(due ? model.timers.pollFirst() : null);
      }
    }
    if (random.nextBoolean()) {
      assertThat(timers.earliest())
          .isEqualTo(model.timers.isEmpty() ? Timers.NONE : model.timers.first().time());
    }
  }

  /** Enough to be read from the disk in pieces, and to be let go of again. */
  private void addManyTimers() {
    for (int left = 2_500; left > 0; left--) {
      Timers.Timer timer = new Timers.Timer(random.nextInt(40) - 20, key("m" + left));
      timers.add(timer.time(), timer.key());
      model.timers.add(timer);
    }
  }

  private void betweenSteps() {
    int event = random.nextInt(200);
    if (event < 80) {
      if (event < 10) {
        machine.takeCheckpoint();
      } else {
        machine.commit();
      }
      committed = model.copy();
    } else if (event < 110) {
      machine.writeCheckpoint();
    } else if (event == 110) {
      staleDisk = machine.disk.copy();
    } else if (event < 114) {
      machine.compact(false);
    } else if (event == 114) {
      crash();
    }
    machine.cache.trim();
  }

  private void crash() {
    switch (random.nextInt(3)) {
      case 0 -> machine.restartOn(machine.disk);
      case 1 -> machine.restartOn(staleDisk);
      default -> {
        machine.compact(true);
        staleDisk = new MemoryStorage("empty");
        machine.restartOn(staleDisk);
      }
    }
    model = committed.copy();
    open();
  }

  private String name() {
    return "k" + random.nextInt(keys);
  }

  private static Key key(String name) {
    return Key.of(name.getBytes(UTF_8));
  }

  private static Map<String, Long> read(StateCursor<Long> cursor) {
    Map<String, Long> entries = new LinkedHashMap<>();
    while (cursor.next()) {
      entries.put(new String(cursor.key().bytes(), UTF_8), cursor.value());
    }
    return entries;
  }
}
