package io.millrace.testkit.windows;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.windowing.Windows;
import java.time.Instant;
import java.time.LocalDate;
import java.time.temporal.TemporalAdjusters;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The oracle: windows worked out from all records at once, in the plainest way. */
public final class BatchWindows {
  public record Event(String key, long time, long id) {}

  /** A window's row: the ids of its records. Null ids are a retraction. */
  record Row(String key, long start, long end, List<Long> ids) {
    Row sorted() {
      return ids == null ? this : new Row(key, start, end, ids.stream().sorted().toList());
    }
  }

  private BatchWindows() {}

  /** The rows for events that are on time, given in the order of their arrival. */
  static List<Row> rows(Windows windows, List<Event> events) {
    List<Row> rows = new ArrayList<>();
    events.stream()
        .collect(Collectors.groupingBy(Event::key))
        .forEach(
            (key, own) -> {
              if (windows instanceof Windows.Count count) {
                rows.addAll(counted(count, own));
                return;
              }
              for (List<Long> bounds : bounds(windows, own)) {
                long start = bounds.get(0);
                long end = bounds.get(1);
                List<Event> held =
                    own.stream().filter(e -> e.time() >= start && e.time() < end).toList();
                if (!held.isEmpty()) {
                  rows.add(new Row(key, start, end, ids(held)));
                }
              }
            });
    return rows;
  }

  static boolean isLate(Windows windows, long time, long watermark) {
    if (windows instanceof Windows.Fixed) {
      return bounds(windows, List.of(new Event("", time, 0))).stream()
          .anyMatch(bounds -> bounds.get(1) <= watermark);
    }
    return !(windows instanceof Windows.Count) && time < watermark;
  }

  /** What a reader has who applies each row to a table by key and start. */
  static List<Row> applied(List<Row> updates) {
    Map<List<Object>, Row> table = new HashMap<>();
    for (Row row : updates) {
      List<Object> name = List.of(row.key(), row.start());
      if (row.ids() == null) {
        assertThat(table.remove(name)).as("the row that %s retracts", row).isNotNull();
      } else {
        table.put(name, row);
      }
    }
    return List.copyOf(table.values());
  }

  /** Rows in a fixed order, since comparing long lists in any order is slow. */
  static List<String> canonical(List<Row> rows) {
    return rows.stream().map(Row::toString).sorted().toList();
  }

  private static Set<List<Long>> bounds(Windows windows, List<Event> events) {
    Set<List<Long>> bounds = new HashSet<>();
    long[] times = events.stream().mapToLong(Event::time).sorted().toArray();
    if (windows instanceof Windows.Session session) {
      for (int i = 0; i < times.length; ) {
        long start = times[i];
        long end;
        do {
          end = Math.min(times[i++] + session.gapMillis(), start + session.maxLengthMillis());
        } while (i < times.length && times[i] < end);
        bounds.add(List.of(start, end));
      }
    }
    for (long time : times) {
      if (windows instanceof Windows.Sliding sliding) {
        bounds.add(List.of(time + 1 - sliding.sizeMillis(), time + 1));
        bounds.add(List.of(time + 1, time + 1 + sliding.sizeMillis()));
      } else if (windows instanceof Windows.Hopping hop) {
        long latest = time - Math.floorMod(time - hop.offsetMillis(), hop.slideMillis());
        for (long start = latest; start + hop.sizeMillis() > time; start -= hop.slideMillis()) {
          bounds.add(List.of(start, start + hop.sizeMillis()));
        }
      } else if (windows instanceof Windows.Calendar calendar) {
        LocalDate day = LocalDate.ofInstant(Instant.ofEpochMilli(time), calendar.zone());
        LocalDate first =
            switch (calendar.unit()) {
              case WEEKS -> day.with(TemporalAdjusters.previousOrSame(calendar.firstDay()));
              case MONTHS -> day.withDayOfMonth(1);
              default -> day;
            };
        bounds.add(
            Stream.of(first, first.plus(1, calendar.unit()))
                .map(date -> date.atStartOfDay(calendar.zone()).toInstant().toEpochMilli())
                .toList());
      }
    }
    return bounds;
  }

  private static List<Row> counted(Windows.Count count, List<Event> own) {
    List<Row> rows = new ArrayList<>();
    for (int from = 0; from + count.size() <= own.size(); from += (int) count.slide()) {
      List<Event> held = own.subList(from, from + (int) count.size());
      var times = held.stream().mapToLong(Event::time).summaryStatistics();
      rows.add(new Row(own.get(0).key(), times.getMin(), times.getMax() + 1, ids(held)));
    }
    return rows;
  }

  private static List<Long> ids(List<Event> events) {
    return events.stream().map(Event::id).toList();
  }
}
