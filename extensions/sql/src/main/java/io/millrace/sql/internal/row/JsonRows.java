package io.millrace.sql.internal.row;

import static java.util.Objects.requireNonNull;

import io.millrace.sql.SqlException;
import io.millrace.state.CodecException;
import java.io.ByteArrayOutputStream;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeField;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.StreamWriteFeature;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.core.util.JsonRecyclerPools;
import tools.jackson.databind.json.JsonMapper;

/**
 * Rows as JSON objects. It reads only the columns that are wanted, and skips the rest unparsed. A
 * field's name may differ from its column's in case, if no other field could be meant.
 */
public final class JsonRows {
  static final JsonMapper MAPPER =
      JsonMapper.builder(
              JsonFactory.builder().recyclerPool(JsonRecyclerPools.threadLocalPool()).build())
          .enable(StreamWriteFeature.WRITE_BIGDECIMAL_AS_PLAIN)
          .build();

  /** A place in the document, with the columns that lie at it and below it. */
  private static final class Place {
    final List<Integer> columns = new ArrayList<>();

    /** By a field's name, or an item's number. */
    final Map<Object, Place> below = new LinkedHashMap<>();

    /** The names that fields are declared by, wanted or not, by their lower case. */
    final Map<String, Set<String>> spellings = new HashMap<>();

    boolean isArray;

    Place at(Object step) {
      isArray |= step instanceof Integer;
      return below.computeIfAbsent(step, unused -> new Place());
    }

    /** Takes the spellings of the place that has all columns, and so on below it. */
    void spellAs(Place all) {
      for (Object step : all.below.keySet()) {
        if (step instanceof String name) {
          spellings.computeIfAbsent(lower(name), unused -> new HashSet<>()).add(name);
        }
      }
      below.forEach((step, place) -> place.spellAs(requireNonNull(all.below.get(step))));
    }

    /** Whether each of its columns has a field of this very object to itself. */
    boolean isFlat() {
      return columns.isEmpty()
          && below.values().stream()
              .allMatch(place -> place.columns.size() == 1 && place.below.isEmpty());
    }

    /** The declared name that a field stands for. Names that differ only in case match exactly. */
    String declared(String field) {
      Set<String> names = below.containsKey(field) ? null : spellings.get(lower(field));
      return names == null || names.size() > 1 ? field : names.iterator().next();
    }

    private static String lower(String name) {
      return name.toLowerCase(Locale.ROOT);
    }
  }

  private final RelDataType rowType;
  private final Place all = new Place();
  private final Place wanted = new Place();
  private final JsonValues.ValueReader[] readers;
  private final JavaValues.Conversion[] toJava;
  private final int[] required;
  private final @Nullable FlatJsonReader flatReader;
  private final @Nullable FlatJsonWriter flatWriter;

  /** A column without a path lies in the field of its name. */
  public JsonRows(
      RelDataType rowType, Map<String, String> paths, ZoneId zone, IntPredicate isWanted) {
    this.rowType = rowType;
    List<RelDataTypeField> fields = rowType.getFieldList();
    readers =
        fields.stream()
            .map(field -> JsonValues.reader(field.getType(), field.getName(), zone))
            .toArray(JsonValues.ValueReader[]::new);
    toJava =
        fields.stream()
            .map(field -> JavaValues.toJava(field.getType()))
            .toArray(JavaValues.Conversion[]::new);
    required =
        IntStream.range(0, fields.size())
            .filter(isWanted)
            .filter(i -> !fields.get(i).getType().isNullable())
            .toArray();
    for (RelDataTypeField field : fields) {
      String path = paths.get(field.getName());
      List<Object> steps = path == null ? List.of(field.getName()) : steps(path);
      for (Place place : isWanted.test(field.getIndex()) ? List.of(all, wanted) : List.of(all)) {
        Place end = place;
        for (Object step : steps) {
          end = end.at(step);
        }
        end.columns.add(field.getIndex());
      }
    }
    wanted.spellAs(all);
    boolean wantsScalars =
        IntStream.range(0, fields.size())
            .filter(isWanted)
            .mapToObj(i -> fields.get(i).getType())
            .noneMatch(Types::isNested);
    flatReader =
        wantsScalars && wanted.isFlat()
            ? new FlatJsonReader(fields.size(), name -> target(name, zone))
            : null;
    flatWriter =
        paths.isEmpty() && all.isFlat() && !fields.isEmpty()
            ? new FlatJsonWriter(rowType, toJava)
            : null;
  }

  private FlatJsonReader.@Nullable Target target(String name, ZoneId zone) {
    Place place = wanted.below.get(wanted.declared(name));
    if (place == null) {
      return null;
    }
    int column = place.columns.get(0);
    return new FlatJsonReader.Target(
        column, new JsonScalars(rowType.getFieldList().get(column).getType(), zone));
  }

  public Object[] decode(byte[] json) {
    Object[] row = flatReader == null ? null : flatReader.read(json);
    return row == null ? parse(json) : complete(row);
  }

  public byte[] encode(Object[] row) {
    return flatWriter == null ? generate(row) : flatWriter.write(row);
  }

  /** Without the shortcut. */
  Object[] parse(byte[] json) {
    try (JsonParser in = MAPPER.createParser(json)) {
      if (in.nextToken() == null) {
        throw new CodecException("it is empty");
      }
      if (!in.currentToken().isStructStart() && wanted.columns.isEmpty() && all.columns.isEmpty()) {
        throw new CodecException("it is not a JSON object");
      }
      Object[] row = read(in);
      if (in.nextToken() != null) {
        throw new CodecException("it has more than one JSON value");
      }
      return row;
    } catch (JacksonException e) {
      throw new CodecException("it is not JSON");
    }
  }

  /** Without the shortcut. */
  byte[] generate(Object[] row) {
    return generated(out -> write(out, all, row));
  }

  static byte[] generateValue(@Nullable Object value) {
    return generated(out -> writeValue(out, value));
  }

  private static byte[] generated(Consumer<JsonGenerator> writer) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream(128);
    try (JsonGenerator out = MAPPER.createGenerator(bytes)) {
      writer.accept(out);
    }
    return bytes.toByteArray();
  }

  Object[] read(JsonParser in) {
    Object[] row = new Object[readers.length];
    visit(in, wanted, row);
    return complete(row);
  }

  private Object[] complete(Object[] row) {
    for (int column : required) {
      if (row[column] == null) {
        throw new CodecException(
            "the column '" + rowType.getFieldNames().get(column) + "' is null or missing");
      }
    }
    return row;
  }

  private void visit(JsonParser in, @Nullable Place place, Object[] row) {
    if (place == null) {
      in.skipChildren();
    } else if (place.columns.isEmpty()) {
      descend(in, place, row);
    } else if (place.columns.size() == 1 && place.below.isEmpty()) {
      int column = place.columns.get(0);
      row[column] = readers[column].read(in);
    } else {
      String shared = jsonOf(in);
      place.columns.forEach(
          column -> replay(shared, again -> row[column] = readers[column].read(again)));
      if (!place.below.isEmpty()) {
        replay(shared, again -> descend(again, place, row));
      }
    }
  }

  private void descend(JsonParser in, Place place, Object[] row) {
    if (in.currentToken() == JsonToken.START_OBJECT) {
      fields(in, place, row);
    } else if (in.currentToken() == JsonToken.START_ARRAY && place.isArray) {
      for (int index = 0; in.nextToken() != JsonToken.END_ARRAY; index++) {
        visit(in, place.below.get(index), row);
      }
    } else if (in.currentToken() != JsonToken.VALUE_NULL) {
      throw new CodecException("it has no JSON object where the columns need one");
    }
  }

  /** A field in another case waits for the object's end, since the exact one may still come. */
  private void fields(JsonParser in, Place place, Object[] row) {
    List<String> exact = new ArrayList<>();
    Map<String, Set<String>> others = new HashMap<>();
    for (String name = in.nextName(); name != null; name = in.nextName()) {
      in.nextToken();
      String declared = place.declared(name);
      Place below = place.below.get(declared);
      if (below == null) {
        in.skipChildren();
      } else if (declared.equals(name)) {
        exact.add(name);
        visit(in, below, row);
      } else {
        others.computeIfAbsent(declared, unused -> new HashSet<>()).add(jsonOf(in));
      }
    }
    exact.forEach(others::remove);
    others.forEach(
        (name, values) -> {
          if (values.size() > 1) {
            throw new CodecException(
                "it has no field '%s', and several that differ from that only in case"
                    .formatted(name));
          }
          replay(values.iterator().next(), again -> visit(again, place.below.get(name), row));
        });
  }

  private static String jsonOf(JsonParser in) {
    return in.currentToken() == JsonToken.VALUE_STRING
        ? MAPPER.writeValueAsString(in.getString())
        : JsonValues.textOf(in);
  }

  private static void replay(String json, Consumer<JsonParser> reader) {
    try (JsonParser again = MAPPER.createParser(json)) {
      again.nextToken();
      reader.accept(again);
    }
  }

  private void write(JsonGenerator out, @Nullable Place place, Object[] row) {
    if (place == null) {
      out.writeNull();
    } else if (!place.columns.isEmpty()) {
      int column = place.columns.get(0);
      writeValue(out, toJava[column].apply(row[column]));
    } else if (place.isArray) {
      out.writeStartArray();
      int last =
          place.below.keySet().stream()
              .mapToInt(step -> step instanceof Integer index ? index : 0)
              .max()
              .orElseThrow();
      IntStream.rangeClosed(0, last).forEach(index -> write(out, place.below.get(index), row));
      out.writeEndArray();
    } else {
      out.writeStartObject();
      place.below.forEach((name, below) -> write(out.writeName((String) name), below, row));
      out.writeEndObject();
    }
  }

  private static void writeValue(JsonGenerator out, @Nullable Object value) {
    if (value == null) {
      out.writeNull();
    } else if (value instanceof String text) {
      out.writeString(text);
    } else if (value instanceof Long number) {
      out.writeNumber(number);
    } else if (value instanceof Integer number) {
      out.writeNumber(number);
    } else if (value instanceof Instant time) {
      out.writeString(time.toString());
    } else {
      out.writePOJO(value);
    }
  }

  private static List<Object> steps(String path) {
    try {
      return JsonPath.parse(path).steps();
    } catch (IllegalArgumentException e) {
      throw new SqlException("The path '" + path + "' " + e.getMessage(), e);
    }
  }
}
