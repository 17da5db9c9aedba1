package io.millrace.sql.internal.function;

import static io.millrace.sql.internal.function.Call.whole;
import static java.util.Objects.requireNonNull;

import io.millrace.sql.internal.row.JavaValues;
import io.millrace.sql.internal.row.Types;
import io.millrace.sql.internal.row.ValueFormat;
import io.millrace.state.CodecException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BiFunction;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.SqlOperatorBinding;
import org.apache.calcite.sql.type.OperandTypes;
import org.apache.calcite.sql.type.SqlOperandCountRanges;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.jspecify.annotations.Nullable;

/**
 * Functions of arrays and maps. Calcite's compare items as Java objects, so that an {@code INT} is
 * never found among {@code BIGINT}s.
 */
final class CollectionFunctions {
  private CollectionFunctions() {}

  static void addTo(Library library) {
    library.replaceWithNulls("ARRAY", CollectionFunctions::array);
    library.replaceWithNulls("MAP", CollectionFunctions::map);
    // Calcite makes null of a row of nulls.
    library.replaceWithNulls("ROW", call -> values -> values);
    library.replace("ITEM", CollectionFunctions::item);
    library.replace(
        "MAP_KEYS", call -> values -> new ArrayList<>(sorted(call, values[0]).keySet()));
    library.replace(
        "MAP_VALUES", call -> values -> new ArrayList<>(sorted(call, values[0]).values()));
    library.replace(
        "MAP_CONTAINS_KEY",
        call -> {
          BiFunction<Object, Object, Map.@Nullable Entry<?, ?>> entries = entries(call);
          return values -> entries.apply(values[0], values[1]) != null;
        });
    library.replace(
        "ARRAY_CONTAINS",
        call -> {
          Comparator<Object> order = itemOrder(call);
          return values -> position(values, order) > 0;
        });
    library.replace(
        "ARRAY_POSITION",
        call -> {
          Comparator<Object> order = itemOrder(call);
          return values -> position(values, order);
        });
    library.replace("ARRAY_MIN", call -> least(format(call)));
    library.replace("ARRAY_MAX", call -> least(format(call).reversed()));
    library.replace(
        "ARRAY_DISTINCT",
        call -> {
          ValueFormat format = format(call);
          return values -> items(values[0]).filter(new TreeSet<>(format)::add).toList();
        });
    library.replace(
        "SORT_ARRAY",
        call -> {
          ValueFormat format = format(call);
          return values ->
              items(values[0])
                  .sorted(values.length == 1 || (Boolean) values[1] ? format : format.reversed())
                  .toList();
        });
    library.replace("ARRAY_CONCAT", CollectionFunctions::concatenation);
    library.replace("ARRAY_JOIN", CollectionFunctions::joining);
    library.replace("ARRAY_TO_STRING", CollectionFunctions::joining);
    library.add(
        "ARRAYS_ZIP",
        CollectionFunctions::zipped,
        OperandTypes.repeat(SqlOperandCountRanges.from(1), OperandTypes.ARRAY),
        call -> CollectionFunctions::zip);
  }

  private static Body array(Call call) {
    List<JavaValues.Conversion> casts = casts(call, i -> Types.element(call.result()));
    return values ->
        IntStream.range(0, values.length).mapToObj(i -> casts.get(i).apply(values[i])).toList();
  }

  private static Body map(Call call) {
    RelDataType type = call.result();
    List<JavaValues.Conversion> casts =
        casts(call, i -> requireNonNull(i % 2 == 0 ? type.getKeyType() : type.getValueType()));
    return values -> {
      Map<Object, @Nullable Object> entries = new LinkedHashMap<>();
      for (int i = 0; i < values.length; i += 2) {
        Object key = casts.get(i).apply(values[i]);
        if (key == null || entries.containsKey(key)) {
          throw new CodecException("a map cannot have a null key, or one key twice");
        }
        entries.put(key, casts.get(i + 1).apply(values[i + 1]));
      }
      return entries;
    };
  }

  private static Body concatenation(Call call) {
    List<JavaValues.Conversion> casts = casts(call, i -> call.result());
    return values ->
        IntStream.range(0, values.length)
            .boxed()
            .flatMap(i -> items(requireNonNull(casts.get(i).apply(values[i]))))
            .toList();
  }

  private static List<JavaValues.Conversion> casts(Call call, IntFunction<RelDataType> wanted) {
    return IntStream.range(0, call.size())
        .mapToObj(i -> Conversions.between(call.type(i), wanted.apply(i), call.zone()))
        .toList();
  }

  private static Body item(Call call) {
    if (SqlTypeUtil.isMap(call.type(0))) {
      BiFunction<Object, Object, Map.@Nullable Entry<?, ?>> entries = entries(call);
      return values -> {
        Map.Entry<?, ?> entry = entries.apply(values[0], values[1]);
        return entry == null ? null : entry.getValue();
      };
    }
    if (call.type(0).isStruct()) {
      int field =
          call.fixed(1, name -> requireNonNull(call.type(0).getField(name, false, false)))
              .getIndex();
      return values -> ((Object[]) values[0])[field];
    }
    call.require(SqlTypeUtil.isArray(call.type(0)));
    return values -> {
      List<?> items = (List<?>) values[0];
      long position = whole(values[1]);
      return position >= 1 && position <= items.size() ? items.get((int) position - 1) : null;
    };
  }

  private static BiFunction<Object, Object, Map.@Nullable Entry<?, ?>> entries(Call call) {
    Comparator<Object> order =
        Orders.of(requireNonNull(call.type(0).getKeyType()), call.type(1), call.zone());
    return (map, key) -> {
      for (Map.Entry<?, ?> entry : ((Map<?, ?>) map).entrySet()) {
        if (key instanceof String
            ? key.equals(entry.getKey())
            : order.compare(entry.getKey(), key) == 0) {
          return entry;
        }
      }
      return null;
    };
  }

  /** A map that has been in state is in the order of its keys, and must give the same result. */
  private static Map<?, ?> sorted(Call call, Object map) {
    Map<Object, Object> sorted =
        new TreeMap<>(ValueFormat.of(requireNonNull(call.type(0).getKeyType())));
    sorted.putAll((Map<?, ?>) map);
    return sorted;
  }

  private static Comparator<Object> itemOrder(Call call) {
    return Orders.of(Types.element(call.type(0)), call.type(1), call.zone());
  }

  private static long position(Object[] values, Comparator<Object> order) {
    List<?> items = (List<?>) values[0];
    return 1L
        + IntStream.range(0, items.size())
            .filter(i -> order.compare(items.get(i), values[1]) == 0)
            .findFirst()
            .orElse(-1);
  }

  private static ValueFormat format(Call call) {
    call.require(SqlTypeUtil.isArray(call.type(0)));
    return ValueFormat.of(Types.element(call.type(0)));
  }

  private static Body least(Comparator<@Nullable Object> order) {
    return values -> items(values[0]).filter(Objects::nonNull).min(order).orElse(null);
  }

  private static Body joining(Call call) {
    call.require(SqlTypeUtil.isCharacter(Types.element(call.type(0))));
    return values -> {
      List<String> texts =
          items(values[0])
              .map(item -> (String) (item == null && values.length > 2 ? values[2] : item))
              .filter(Objects::nonNull)
              .toList();
      String separator = (String) values[1];
      TextFunctions.checkLength(
          texts.stream().mapToLong(String::length).sum()
              + (texts.size() - 1L) * separator.length());
      return String.join(separator, texts);
    };
  }

  /** As in Spark, the fields are named by their numbers. */
  private static RelDataType zipped(SqlOperatorBinding call) {
    RelDataType row =
        Types.row(
            IntStream.range(0, call.getOperandCount()).mapToObj(String::valueOf).toList(),
            call.collectOperandTypes().stream()
                .map(list -> Types.nullable(Types.element(list)))
                .toList());
    return Types.nullable(Types.FACTORY.createArrayType(row, -1));
  }

  private static List<Object[]> zip(Object[] values) {
    List<List<?>> lists = Stream.of(values).<List<?>>map(list -> (List<?>) list).toList();
    return IntStream.range(0, lists.stream().mapToInt(List::size).max().orElse(0))
        .mapToObj(i -> lists.stream().map(list -> i < list.size() ? list.get(i) : null).toArray())
        .toList();
  }

  private static Stream<@Nullable Object> items(Object list) {
    return ((List<?>) list).stream().map(Object.class::cast);
  }
}
