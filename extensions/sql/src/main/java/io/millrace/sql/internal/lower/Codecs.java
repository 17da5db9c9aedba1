package io.millrace.sql.internal.lower;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.process.Change;
import io.millrace.sql.internal.code.Field;
import io.millrace.sql.internal.row.Packed;
import io.millrace.sql.internal.row.Packer;
import io.millrace.sql.internal.row.Types;
import io.millrace.sql.internal.row.Unpacker;
import io.millrace.sql.internal.row.ValueFormat;
import io.millrace.state.Codec;
import java.util.List;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.apache.calcite.rex.RexNode;

/** Codecs of rows. Their formats say where each column comes from, for the manifest to compare. */
final class Codecs {
  private static final int MAX_MEANING = 300;
  private static final Pattern REF = Pattern.compile("\\$([0-9]{1,6})");

  private Codecs() {}

  static Codec<Object[]> rows(RowFeed feed) {
    ValueFormat format = ValueFormat.ofRow(feed.types());
    return Packed.immutable(
        "SQL rows " + describe(feed), format::writeColumns, format::readColumns);
  }

  /** Leaves out so many first fields, which come back as nulls. */
  static Codec<Object[]> rowsWithout(int skipped, RowFeed feed) {
    ValueFormat[] formats = feed.types().stream().map(ValueFormat::of).toArray(ValueFormat[]::new);
    return Packed.immutable(
        "SQL rows without " + skipped + " of " + describe(feed),
        (out, row) -> {
          for (int i = skipped; i < formats.length; i++) {
            formats[i].write(out, row[i]);
          }
        },
        in -> {
          Object[] row = new Object[formats.length];
          for (int i = skipped; i < row.length; i++) {
            row[i] = formats[i].read(in);
          }
          return row;
        });
  }

  static Codec<Change<Object[]>> changes(RowFeed feed) {
    ValueFormat format = ValueFormat.ofRow(feed.types());
    return Packed.immutable(
        "SQL changes " + describe(feed),
        (out, change) -> write(out, format, change),
        in -> read(in, format));
  }

  static Codec<Long> counts(String meaning) {
    return Packed.immutable("SQL count " + meaning, Packer::putLong, Unpacker::getLong);
  }

  /** For what a processor emits, which is given the right codec where it needs one. */
  static Codec<Change<Object[]>> results(List<Field> fields) {
    ValueFormat format = ValueFormat.ofRow(fields.stream().map(Field::type).toList());
    return Packed.immutable(
        "SQL changes", (out, change) -> write(out, format, change), in -> read(in, format));
  }

  static void write(Packer out, ValueFormat format, Change<Object[]> change) {
    format.write(out, change.before());
    format.write(out, change.after());
  }

  static Change<Object[]> read(Unpacker in, ValueFormat format) {
    return new Change<>((Object[]) format.read(in), (Object[]) format.read(in));
  }

  static String describe(RowFeed feed) {
    return feed.fields().stream()
            .map(field -> field.meaning() + " " + Types.name(field.type()))
            .collect(Collectors.joining(", ", "(", ")"))
        + feed.selection();
  }

  /** An expression in terms of its fields' meanings. */
  static String meaning(RexNode expression, List<Field> fields) {
    return shorten(
        REF.matcher(expression.toString())
            .replaceAll(
                ref -> {
                  int index = Integer.parseInt(ref.group(1));
                  return Matcher.quoteReplacement(
                      index < fields.size() ? fields.get(index).meaning() : ref.group());
                }));
  }

  /** Meanings are built of each other, and would otherwise grow without bound. */
  static String shorten(String meaning) {
    return meaning.length() <= MAX_MEANING
        ? meaning
        : meaning.substring(0, MAX_MEANING / 2)
            + "..."
            + UUID.nameUUIDFromBytes(meaning.getBytes(UTF_8));
  }

  /** Lists of rows, which must not be changed. */
  static Codec<List<Object[]>> lists(RowFeed feed, String meaning) {
    ValueFormat format = ValueFormat.ofRow(feed.types());
    return Packed.immutable(
        "SQL " + meaning + " of " + describe(feed),
        (out, rows) -> {
          out.putLong(rows.size());
          rows.forEach(row -> format.writeColumns(out, row));
        },
        in ->
            LongStream.range(0, in.getLong()).mapToObj(unused -> format.readColumns(in)).toList());
  }
}
