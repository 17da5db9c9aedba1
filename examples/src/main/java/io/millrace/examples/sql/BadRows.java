package io.millrace.examples.sql;

import io.millrace.status.MillraceException;
import io.millrace.testkit.DeadLetter;
import java.io.PrintWriter;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;

/** Tells the user of the rows that the engine has turned away, and where they are. */
final class BadRows {
  private static final int MAX_LISTED = 100;

  private final PrintWriter err;
  private final Map<String, BiFunction<String, Long, String>> places = new HashMap<>();
  private long count;

  BadRows(PrintWriter err) {
    this.err = err;
  }

  /** Says how to name a row of a source, by its split and its number. */
  void locate(String source, BiFunction<String, Long, String> place) {
    places.put(source, place);
  }

  /** Counts further letters, and lists the first. */
  void report(List<DeadLetter> letters) {
    for (DeadLetter letter : letters) {
      if (++count <= MAX_LISTED) {
        err.println(place(letter) + ": " + FileTable.withFlags(letter.detail()));
      } else if (count == MAX_LISTED + 1) {
        err.println("Further bad rows are only counted.");
      }
    }
  }

  /** Fails if there were any, unless they are allowed. */
  void sumUp(boolean allowed) {
    String summary = count + (count == 1 ? " bad row is" : " bad rows are") + " not in the result.";
    if (count > 0 && !allowed) {
      throw new MillraceException(summary + " To accept that, add --skip-bad-rows.");
    } else if (count > 0) {
      err.println(summary);
    }
  }

  private String place(DeadLetter letter) {
    String[] origin = String.valueOf(letter.topic()).split(":", 2);
    BiFunction<String, Long, String> place = places.get(origin[0]);
    return place == null || origin.length < 2
        ? "a row of a join or group"
        : place.apply(origin[1], letter.offset());
  }
}
