package io.millrace.sql.internal.function;

import static io.millrace.sql.internal.function.Call.count;
import static io.millrace.sql.internal.function.Library.TEXT;
import static io.millrace.sql.internal.function.Library.TRUTH;
import static io.millrace.sql.internal.function.Library.WHOLE;

import com.google.common.collect.Lists;
import io.millrace.sql.internal.row.Types;
import io.millrace.state.CodecException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.fun.SqlTrimFunction;
import org.apache.calcite.sql.type.SqlTypeUtil;

/** Functions of text. They count code points, where Calcite's would cut an emoji in two. */
final class TextFunctions {
  /** A length may come from a record, which must not be able to fill the heap. */
  private static final int MAX_LENGTH = 1 << 24;

  /** Each takes some fifty bytes on the heap, however short it is. */
  private static final int MAX_PARTS = 1 << 20;

  private TextFunctions() {}

  static void addTo(Library library) {
    Map<String, Body> ofText =
        Map.ofEntries(
            Map.entry("CHAR_LENGTH", values -> length((String) values[0])),
            Map.entry("SUBSTRING", TextFunctions::substring),
            Map.entry("OVERLAY", TextFunctions::overlay),
            Map.entry("LEFT", values -> left((String) values[0], count(values[1]))),
            Map.entry("RIGHT", values -> right((String) values[0], count(values[1]))),
            Map.entry("REPEAT", values -> repeat((String) values[0], count(values[1]))),
            Map.entry("REPLACE", TextFunctions::replace),
            Map.entry("TRANSLATE3", TextFunctions::translate),
            Map.entry(
                "SPLIT",
                values -> split((String) values[0], values.length > 1 ? (String) values[1] : ",")),
            Map.entry("SPLIT_PART", TextFunctions::splitPart),
            Map.entry("INITCAP", values -> capitalized((String) values[0])),
            Map.entry("ASCII", values -> ((String) values[0]).codePoints().findFirst().orElse(0)));
    ofText.forEach(
        (name, body) ->
            library.replace(
                name,
                call -> {
                  call.require(
                      SqlTypeUtil.isCharacter(call.type(0)) || SqlTypeUtil.isNull(call.type(0)));
                  // Calcite casts bytes to text, whose length is not theirs.
                  call.require(
                      !(name.equals("CHAR_LENGTH")
                          && SqlTypeUtil.isBinary(
                              RexUtil.removeCast(call.node().getOperands().get(0)).getType())));
                  return body;
                }));
    library.replace(
        "POSITION",
        call -> {
          call.require(call.size() == 2 && !SqlTypeUtil.isBinary(call.type(1)));
          return values -> position((String) values[0], (String) values[1]);
        });
    library.replace(
        "CONCAT_WS",
        call -> {
          call.require(
              RexUtil.types(call.node().getOperands()).stream().noneMatch(Types::isNested));
          return null;
        });
    library.replace("TRIM", TextFunctions::trimming);
    library.replace("CHR", call -> values -> character(count(values[0])));
    library.replace(
        "REVERSE",
        call ->
            values ->
                values[0] instanceof List<?> items
                    ? Lists.reverse(items)
                    : new StringBuilder((String) values[0]).reverse().toString());
    library.add(
        "CONTAINS",
        TRUTH,
        List.of(TEXT, TEXT),
        call -> values -> TextSearch.indexOf((String) values[0], (String) values[1], 0) >= 0);
    // Calcite's own are declared never to be null.
    library.add("LPAD", TEXT, List.of(TEXT, WHOLE, TEXT), call -> values -> pad(values, true));
    library.add("RPAD", TEXT, List.of(TEXT, WHOLE, TEXT), call -> values -> pad(values, false));
  }

  /** A negative count says how many to leave out. */
  static String left(String text, long count) {
    return between(text, 0, count < 0 ? length(text) + count : count);
  }

  static void checkLength(long length) {
    if (length > MAX_LENGTH) {
      throw new CodecException("a function would make a text of more than 16,777,216 characters");
    }
  }

  static void checkParts(int count) {
    if (count > MAX_PARTS) {
      throw new CodecException("a function would make an array of more than 1,048,576 parts");
    }
  }

  /** The parts as a list, if they are within the limits. The stream must be lazy. */
  static List<String> listOf(Stream<String> parts) {
    List<String> all = new ArrayList<>();
    long[] length = {0};
    parts.forEach(
        part -> {
          checkLength(length[0] += part.length());
          checkParts(all.size() + 1);
          all.add(part);
        });
    return all;
  }

  private static String right(String text, long count) {
    return between(text, count < 0 ? -count : length(text) - count, Long.MAX_VALUE);
  }

  private static String pad(Object[] values, boolean atStart) {
    String text = (String) values[0];
    String filler = (String) values[2];
    long missing = count(values[1]) - length(text);
    if (missing <= 0) {
      return between(text, 0, count(values[1]));
    }
    if (filler.isEmpty()) {
      throw new CodecException("a text cannot be padded with an empty one");
    }
    String filling = between(repeat(filler, (missing - 1) / length(filler) + 1), 0, missing);
    return atStart ? filling + text : text + filling;
  }

  private static String repeat(String text, long times) {
    int bounded = (int) Math.max(0, Math.min(times, Integer.MAX_VALUE));
    checkLength((long) bounded * length(text));
    return text.repeat(bounded);
  }

  /** A negative start counts from the end. */
  private static String substring(Object[] values) {
    String text = (String) values[0];
    long start = count(values[1]);
    long from = start < 0 ? length(text) + start : start - 1;
    if (values.length > 2 && count(values[2]) < 0) {
      throw new CodecException("a part of a text cannot have a negative length");
    }
    return between(text, from, values.length > 2 ? from + count(values[2]) : Long.MAX_VALUE);
  }

  private static String overlay(Object[] values) {
    String text = (String) values[0];
    String part = (String) values[1];
    long from = count(values[2]) - 1;
    long replaced = values.length > 3 ? count(values[3]) : length(part);
    if (from < 0 || replaced < 0) {
      throw new CodecException("OVERLAY needs a start from 1 and a length from 0");
    }
    return between(text, 0, from) + part + between(text, from + replaced, Long.MAX_VALUE);
  }

  private static String replace(Object[] values) {
    String text = (String) values[0];
    String old = (String) values[1];
    if (old.isEmpty()) {
      return text;
    }
    StringBuilder result = new StringBuilder();
    int start = 0;
    for (int end; (end = TextSearch.indexOf(text, old, start)) >= 0; start = end + old.length()) {
      checkLength(result.append(text, start, end).append((String) values[2]).length());
    }
    return result.append(text, start, text.length()).toString();
  }

  private static String translate(Object[] values) {
    int[] from = ((String) values[1]).codePoints().toArray();
    int[] to = ((String) values[2]).codePoints().toArray();
    Map<Integer, String> changes = new HashMap<>();
    for (int i = 0; i < from.length; i++) {
      changes.putIfAbsent(from[i], i < to.length ? Character.toString(to[i]) : "");
    }
    StringBuilder result = new StringBuilder();
    ((String) values[0])
        .codePoints()
        .forEach(
            point -> {
              String changed = changes.get(point);
              if (changed == null) {
                result.appendCodePoint(point);
              } else {
                result.append(changed);
              }
            });
    return result.toString();
  }

  private static List<String> split(String text, String separator) {
    return listOf(starts(text, separator).mapToObj(start -> partAt(text, separator, start)));
  }

  private static String splitPart(Object[] values) {
    String text = (String) values[0];
    String separator = (String) values[1];
    long number = count(values[2]);
    long index = number < 0 ? starts(text, separator).count() + number : number - 1;
    OptionalInt start =
        index < 0 ? OptionalInt.empty() : starts(text, separator).skip(index).findFirst();
    return start.isEmpty() ? "" : partAt(text, separator, start.getAsInt());
  }

  /** Where each part begins. There is always one. */
  private static IntStream starts(String text, String separator) {
    return IntStream.iterate(
        0,
        start -> start >= 0,
        start -> {
          int end = endOfPart(text, separator, start);
          return end == text.length() ? -1 : end + separator.length();
        });
  }

  private static String partAt(String text, String separator, int start) {
    return text.substring(start, endOfPart(text, separator, start));
  }

  /** An empty separator gives the characters. */
  private static int endOfPart(String text, String separator, int start) {
    int end =
        separator.isEmpty() && start < text.length()
            ? text.offsetByCodePoints(start, 1)
            : TextSearch.indexOf(text, separator, start);
    return end < 0 ? text.length() : end;
  }

  private static Body trimming(Call call) {
    call.require(!SqlTypeUtil.isBinary(call.type(2)));
    boolean leading = call.keyword(0) != SqlTrimFunction.Flag.TRAILING;
    boolean trailing = call.keyword(0) != SqlTrimFunction.Flag.LEADING;
    return values -> {
      IntPredicate unwanted = TextSearch.among((String) values[1]);
      String text = (String) values[2];
      int start = 0;
      int end = text.length();
      while (leading && start < end && unwanted.test(text.codePointAt(start))) {
        start = text.offsetByCodePoints(start, 1);
      }
      while (trailing && start < end && unwanted.test(text.codePointBefore(end))) {
        end = text.offsetByCodePoints(end, -1);
      }
      return text.substring(start, end);
    };
  }

  private static String capitalized(String text) {
    StringBuilder result = new StringBuilder();
    boolean inWord = false;
    for (var points = text.codePoints().iterator(); points.hasNext(); ) {
      int point = points.nextInt();
      result.appendCodePoint(inWord ? Character.toLowerCase(point) : Character.toTitleCase(point));
      inWord = Character.isLetterOrDigit(point);
    }
    return result.toString();
  }

  private static String character(long point) {
    if (point >= Character.MIN_SURROGATE && point <= Character.MAX_SURROGATE) {
      throw new CodecException("CHR cannot make half a surrogate pair");
    }
    return Character.toString(Math.toIntExact(point));
  }

  private static int position(String part, String text) {
    int index = TextSearch.indexOf(text, part, 0);
    return index < 0 ? 0 : text.codePointCount(0, index) + 1;
  }

  private static String between(String text, long from, long to) {
    int length = length(text);
    int first = (int) Math.max(0, Math.min(from, length));
    int end = (int) Math.max(first, Math.min(to, length));
    return length == text.length()
        ? text.substring(first, end)
        : text.substring(text.offsetByCodePoints(0, first), text.offsetByCodePoints(0, end));
  }

  private static int length(String text) {
    return text.codePointCount(0, text.length());
  }
}
