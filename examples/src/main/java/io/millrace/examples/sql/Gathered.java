package io.millrace.examples.sql;

import io.millrace.connect.Sink;
import io.millrace.sql.DataFrame;
import io.millrace.sql.Row;
import io.millrace.sql.Sorting;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A query's rows as they stand, in memory. The thread that runs the engine owns it. */
final class Gathered {
  private final Optional<Sorting> sorting;
  private final Map<Row, Integer> changing = new LinkedHashMap<>();
  private final List<Row> appended = new ArrayList<>();

  /** Rows that are final and need no sorting are not kept, but passed on as they come. */
  Gathered(DataFrame query, Consumer<Row> passOn) {
    sorting = query.sorting();
    DataFrame rows = sorting.map(Sorting::rows).orElse(query);
    Consumer<Row> append = sorting.isEmpty() ? passOn : appended::add;
    boolean updates = rows.isUpdating();
    rows.toChanges("query")
        .to(
            Sink.foreach(
                (key, change) -> {
                  if (updates) {
                    count(change.before(), -1);
                    count(change.after(), 1);
                  } else {
                    append.accept(change.after());
                  }
                }));
  }

  /** In the query's order. A row may have further columns, by which it was sorted. */
  Stream<Row> rows() {
    Stream<Row> rows =
        Stream.concat(
            appended.stream(),
            changing.entrySet().stream()
                .flatMap(row -> Collections.nCopies(row.getValue(), row.getKey()).stream()));
    return sorting.map(order -> order.apply(rows)).orElse(rows);
  }

  private void count(@Nullable Row row, int copies) {
    if (row != null) {
      changing.merge(row, copies, (before, more) -> before + more == 0 ? null : before + more);
    }
  }
}
