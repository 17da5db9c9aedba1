package io.millrace.connectors.format;

import io.millrace.connectors.internal.Names;
import io.millrace.connectors.internal.Spelling;
import io.millrace.connectors.internal.Values;
import io.millrace.connectors.row.BadRowException;
import io.millrace.connectors.row.ColumnSpec;
import io.millrace.connectors.row.ColumnType.Kind;
import io.millrace.connectors.row.RowMapping;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.exc.StreamConstraintsException;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.core.json.JsonReadFeature;
import tools.jackson.core.util.JsonRecyclerPools;

/** Reads JSON Lines. A field that no column wants is skipped, not decoded. */
final class JsonInput<T> extends LineInput<T> {
  private static final int MAX_DEPTH = 500;

  /** A value of two bytes in the file takes a hundred on the heap. */
  private static final int MAX_VALUES = 1 << 19;

  private static final Object ABSENT = new Object();

  private static final JsonFactory JSON =
      JsonFactory.builder()
          .recyclerPool(JsonRecyclerPools.threadLocalPool())
          // Python writes NaN.
          .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
          .streamReadConstraints(
              StreamReadConstraints.builder()
                  .maxNestingDepth(MAX_DEPTH)
                  .maxStringLength(Integer.MAX_VALUE)
                  .build())
          .build();

  /** Names that come in files, which are many if they are really data. */
  private static final int MAX_REMEMBERED_NAMES = 10_000;

  private final Spelling spelling;
  private final @Nullable String nullText;
  private final ColumnSpec[] columns;
  private final boolean[] read;
  private final Names names;
  private final Map<String, Integer> columnOf = new HashMap<>();
  private final boolean[] exactlyNamed;
  private final int maxValues;
  private int values;
  private boolean first = true;

  JsonInput(Lines lines, RowMapping<T> mapping, Options options) {
    super(lines, mapping);
    spelling = new Spelling(options.numbers, options.times, true);
    maxValues = Math.max(MAX_VALUES, options.maxRowBytes / RowBudget.BYTES_PER_VALUE);
    nullText = options.nullText;
    columns = mapping.columns().toArray(ColumnSpec[]::new);
    names = new Names(mapping.columns().stream().map(ColumnSpec::name).toList());
    read = new boolean[columns.length];
    exactlyNamed = new boolean[columns.length];
    for (int i = 0; i < read.length; i++) {
      read[i] = mapping.reads(i);
    }
  }

  @Override
  public boolean next() throws IOException {
    while (lines.next()) {
      int at = lines.start;
      while (at < lines.textEnd && (lines.bytes[at] == ' ' || lines.bytes[at] == '\t')) {
        at++;
      }
      if (lines.fault != null || at < lines.textEnd) {
        if (first && lines.line() == 1 && at < lines.textEnd && opensDocument(at)) {
          throw new UnreadableFileException(
              lines.file,
              "is an array or indented JSON, not one object a line. Convert it, as with jq -c.");
        }
        first = false;
        return true;
      }
    }
    return false;
  }

  /** The lines inside such a file could pass for rows. */
  private boolean opensDocument(int at) {
    return lines.fault == null
        && (lines.bytes[at] == '[' || (lines.bytes[at] == '{' && at + 1 == lines.textEnd));
  }

  @Override
  @Nullable Object[] decode() {
    // As a String: from bytes, Jackson guesses the encoding and lets bad UTF-8 through.
    try (JsonParser parser = JSON.createParser(ObjectReadContext.empty(), lines.text())) {
      if (parser.nextToken() != JsonToken.START_OBJECT) {
        throw new BadRowException("is not a JSON object");
      }
      @Nullable Object[] row = fields(parser);
      if (parser.nextToken() != null) {
        throw new BadRowException("has more after its JSON object: write one object a line");
      }
      for (int i = 0; i < row.length; i++) {
        row[i] =
            read[i] ? Values.convert(row[i] == ABSENT ? null : row[i], columns[i], spelling) : null;
      }
      return row;
    } catch (StreamConstraintsException e) {
      throw new BadRowException(
          "nests deeper than " + MAX_DEPTH + " levels, or has a number or name that is too long");
    } catch (JacksonException | NumberFormatException e) {
      // Not its message, which quotes the row.
      throw new BadRowException("is not valid JSON, or is not a whole object on one line");
    }
  }

  private @Nullable Object[] fields(JsonParser parser) {
    @Nullable Object[] row = new Object[columns.length];
    Arrays.fill(row, ABSENT);
    values = 0;
    int known = 0;
    int all = 0;
    for (String name = parser.nextName(); name != null; name = parser.nextName(), all++) {
      parser.nextToken();
      int i = column(name);
      known += i >= 0 ? 1 : 0;
      boolean exact = i >= 0 && name.equals(columns[i].name());
      if (i < 0 || !read[i] || (row[i] != ABSENT && exactlyNamed[i] && !exact)) {
        parser.skipChildren();
      } else if (row[i] != ABSENT && exactlyNamed[i] == exact) {
        throw new BadRowException("is given twice").in(columns[i]);
      } else {
        exactlyNamed[i] = exact;
        Kind kind = columns[i].type().kind();
        Object value = value(parser, kind);
        row[i] = kind != Kind.STRING && Objects.equals(value, nullText) ? null : value;
      }
    }
    if (known == 0 && all > 0) {
      throw new BadRowException(
          "has none of the fields " + Stream.of(columns).map(ColumnSpec::name).toList());
    }
    return row;
  }

  private int column(String name) {
    Integer index = columnOf.get(name);
    if (index == null) {
      if (columnOf.size() == MAX_REMEMBERED_NAMES) {
        columnOf.clear();
      }
      index = names.indexOf(name);
      columnOf.put(name, index);
    }
    return index;
  }

  private @Nullable Object value(JsonParser parser, Kind wanted) {
    if (++values > maxValues) {
      throw new BadRowException("has more than " + maxValues + " values (maxRowBytes raises that)");
    }
    JsonToken token = parser.currentToken();
    if (token == JsonToken.START_ARRAY) {
      List<@Nullable Object> elements = new ArrayList<>();
      while (parser.nextToken() != JsonToken.END_ARRAY) {
        elements.add(value(parser, Kind.LIST));
      }
      return elements;
    } else if (token == JsonToken.START_OBJECT) {
      Map<String, @Nullable Object> fields = new HashMap<>();
      for (String name = parser.nextName(); name != null; name = parser.nextName()) {
        parser.nextToken();
        if (fields.put(name, value(parser, Kind.STRUCT)) != null) {
          throw new BadRowException("has an object with the same field twice");
        }
      }
      return fields;
    } else if (token == JsonToken.VALUE_NULL) {
      return null;
    } else if (token == JsonToken.VALUE_STRING || wanted == Kind.STRING) {
      return Values.encodable(parser.getString());
    } else if (token == JsonToken.VALUE_NUMBER_FLOAT) {
      // A BigDecimal is exact, but has no NaN and no negative zero.
      boolean signedZero = parser.getString().equals("-0.0");
      return parser.isNaN() || signedZero
          ? (Object) parser.getDoubleValue()
          : parser.getDecimalValue();
    }
    return token.isBoolean() ? (Object) parser.getBooleanValue() : parser.getNumberValue();
  }
}
