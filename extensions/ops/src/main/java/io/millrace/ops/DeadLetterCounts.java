package io.millrace.ops;

import io.millrace.ops.internal.Letter;
import io.millrace.ops.internal.ShownLetter;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * How many dead letters there are of each kind, and the latest, in memory that their number does
 * not decide. One thread at a time uses it.
 */
final class DeadLetterCounts {
  static final int MAX_LATEST = 20;
  static final int MAX_KINDS = 100;
  private static final int MAX_CONTENT_BYTES = 200;
  private static final List<String> OTHER_KINDS = List.of("(others)", "");

  /** The letters that one stage sent for one reason. */
  record OfKind(String reason, String stage, long letters) {}

  private record Position(long timestamp, int partition, long offset) {}

  private final int contentBytes;
  private final Map<List<String>, Long> kinds = new HashMap<>();
  private final NavigableMap<Position, ShownLetter> latest =
      new TreeMap<>(
          Comparator.comparingLong(Position::timestamp)
              .thenComparingInt(Position::partition)
              .thenComparingLong(Position::offset));

  DeadLetterCounts(boolean withContents) {
    this.contentBytes = withContents ? MAX_CONTENT_BYTES : 0;
  }

  void count(Letter letter) {
    List<String> kind = List.of(letter.reason(), letter.stage());
    kinds.merge(
        kinds.size() < MAX_KINDS || kinds.containsKey(kind) ? kind : OTHER_KINDS, 1L, Long::sum);
    keepIfLate(letter);
  }

  /** A letter may be offered twice. */
  void keepIfLate(Letter letter) {
    var record = letter.record();
    Position position = new Position(record.timestamp(), record.partition(), record.offset());
    if (latest.size() < MAX_LATEST || latest.lowerKey(position) != null) {
      latest.computeIfAbsent(position, any -> ShownLetter.of(letter, null, contentBytes));
      if (latest.size() > MAX_LATEST) {
        latest.pollFirstEntry();
      }
    }
  }

  /** The commonest first. */
  List<OfKind> kinds() {
    return kinds.entrySet().stream()
        .map(kind -> new OfKind(kind.getKey().get(0), kind.getKey().get(1), kind.getValue()))
        .sorted(Comparator.comparingLong(OfKind::letters).reversed())
        .toList();
  }

  List<ShownLetter> latestFirst() {
    return List.copyOf(latest.descendingMap().values());
  }
}
