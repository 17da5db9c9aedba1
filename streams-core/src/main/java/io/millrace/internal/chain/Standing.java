package io.millrace.internal.chain;

import io.millrace.internal.log.Committed;
import io.millrace.internal.log.Partition;
import io.millrace.internal.wire.CatchUpNote;
import io.millrace.internal.wire.OffsetNote;
import io.millrace.internal.wire.Topics;
import io.millrace.internal.wire.Watermarks;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Where an application stands, by one reading of its group's offsets. Immutable. */
final class Standing {
  private final Topics topics;
  private final CatchUpNote any;
  private final Set<Integer> started = new HashSet<>();
  private final Map<Integer, CatchUpNote> notes = new HashMap<>();

  /** The inputs and exchanges on the way to its sinks of events. */
  private final Map<Partition, Committed> feeds = new HashMap<>();

  private final Set<Integer> unseenFeeds = new HashSet<>();

  private Standing(String application, CatchUpNote any, Map<Partition, Committed> offsets) {
    this.topics = new Topics(application, any.generation());
    this.any = any;
    for (int task = 0; task < any.width(); task++) {
      Committed anchor = offsets.get(new Partition(topics.progress(), task));
      if (anchor != null) {
        started.add(task);
        CatchUpNote note = CatchUpNote.of(anchor);
        if (note != null) {
          notes.put(task, note);
          unseenFeeds.addAll(note.feeds());
        }
      }
    }
    Set<Integer> named = Set.copyOf(unseenFeeds);
    offsets.forEach(
        (partition, committed) -> {
          List<Integer> names =
              List.of(
                  CatchUpNote.fingerprint(partition.topic()), CatchUpNote.fingerprint(partition));
          if (names.stream().anyMatch(named::contains)) {
            feeds.put(partition, committed);
            names.forEach(unseenFeeds::remove);
          }
        });
  }

  /** Null if no task has left a note. */
  static @Nullable Standing of(String application, Map<Partition, Committed> offsets) {
    return offsets.values().stream()
        .map(CatchUpNote::of)
        .filter(Objects::nonNull)
        .max(Comparator.comparing(CatchUpNote::generation))
        .map(note -> new Standing(application, note, offsets))
        .orElse(null);
  }

  /** Whether every task has committed. Until then some of its partitions have no offset. */
  boolean hasStarted() {
    return started.size() == any.width();
  }

  /** Whether it reads a topic that this client may not describe. */
  boolean isPartlyHidden() {
    return !unseenFeeds.isEmpty();
  }

  int width() {
    return any.width();
  }

  int stages() {
    return any.stages();
  }

  Set<Partition> feeds() {
    return feeds.keySet();
  }

  /** The applications that its own inputs wait for. */
  List<String> awaited() {
    return feeds.values().stream()
        .map(committed -> OffsetNote.held(committed.metadata()))
        .filter(Objects::nonNull)
        .map(OffsetNote.Held::application)
        .distinct()
        .sorted()
        .toList();
  }

  long latestTrigger() {
    return notes.values().stream().mapToLong(CatchUpNote::trigger).max().orElse(0);
  }

  /** For each exchanged input, the watermark that all tasks are bound to reach, up to a cap. */
  List<Long> sent(List<Long> cap) {
    return IntStream.range(0, any.sent().size())
        .mapToObj(
            input ->
                notes.values().stream()
                    .map(note -> at(note.sent(), input))
                    .reduce(at(cap, input), Math::min))
        .toList();
  }

  /** The tasks that have yet to come this far. */
  Set<Integer> behind(Map<Partition, Long> ends, long trigger, List<Long> watermarks) {
    Set<Integer> behind =
        notes.keySet().stream()
            .filter(task -> !hasDone(notes.get(task), watermarks))
            .collect(Collectors.toCollection(HashSet::new));
    feeds.forEach(
        (partition, committed) -> {
          int task = partition.number() % width();
          if (committed.offset() < ends.getOrDefault(partition, 0L)
              && (topics.isInternal(partition.topic()) || !hasRead(notes.get(task), trigger))) {
            behind.add(task);
          }
        });
    return behind;
  }

  long sealedMillis(int task) {
    CatchUpNote note = notes.get(task);
    return note == null ? 0 : note.sealedMillis();
  }

  long callsSinceMillis(int task) {
    CatchUpNote note = notes.get(task);
    return note == null ? CatchUpNote.NO_CALLS : note.callsSinceMillis();
  }

  /** What has come since a trigger began waits for the next, in every task alike. */
  private static boolean hasRead(@Nullable CatchUpNote note, long trigger) {
    return note != null && trigger != 0 && note.trigger() >= trigger && note.triggerRead();
  }

  private static boolean hasDone(@Nullable CatchUpNote note, List<Long> watermarks) {
    return note == null
        || (!note.busy()
            && IntStream.range(0, watermarks.size())
                .filter(input -> watermarks.get(input) != Watermarks.NO_INPUT)
                .allMatch(input -> at(note.reached(), input) >= watermarks.get(input)));
  }

  /** The tasks of an application in mid-upgrade differ in their inputs. */
  private static long at(List<Long> watermarks, int input) {
    return input < watermarks.size() ? watermarks.get(input) : Watermarks.NO_INPUT;
  }
}
