package io.millrace.sql.internal.row;

import io.millrace.sql.SqlException;
import io.millrace.status.BadRecordException;
import java.lang.reflect.Constructor;
import java.lang.reflect.InaccessibleObjectException;
import java.lang.reflect.RecordComponent;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.type.SqlTypeUtil;

/** Makes Java records of rows. */
final class Records {
  private Records() {}

  /** Components take the columns of their names, whatever the case and the underscores. */
  static Function<Object, Object> from(RelDataType rowType, Class<?> record, ZoneId zone) {
    RecordComponent[] parts = record.getRecordComponents();
    int[] columns = new int[parts.length];
    JavaValues.Conversion[] conversions = new JavaValues.Conversion[parts.length];
    for (int i = 0; i < parts.length; i++) {
      String component = record.getSimpleName() + "." + parts[i].getName();
      columns[i] = columnFor(component, parts[i].getName(), rowType.getFieldNames());
      RelDataType type = rowType.getFieldList().get(columns[i]).getType();
      RelDataType wanted = Types.of(parts[i].getGenericType());
      if (!fits(type, wanted)) {
        throw new SqlException(
            "%s cannot take a column of type %s. CAST it to %s"
                .formatted(component, Types.name(type), Types.name(wanted)));
      }
      conversions[i] = JavaValues.toJava(type, parts[i].getGenericType(), zone);
    }
    Constructor<?> constructor = constructor(record);
    return row -> {
      Object[] arguments = new Object[columns.length];
      Arrays.setAll(arguments, i -> conversions[i].apply(((Object[]) row)[columns[i]]));
      try {
        return constructor.newInstance(arguments);
      } catch (ReflectiveOperationException | IllegalArgumentException e) {
        throw new BadRecordException(
            record.getSimpleName()
                + " does not take the row: a primitive is null, or its constructor threw");
      }
    };
  }

  private static int columnFor(String component, String name, List<String> columns) {
    List<String> alike =
        columns.contains(name)
            ? List.of(name)
            : columns.stream().filter(column -> plain(column).equals(plain(name))).toList();
    if (alike.size() != 1) {
      throw new SqlException(
          alike.isEmpty()
              ? "No column is there for %s, only %s. Name one with AS".formatted(component, columns)
              : "%s could take any of the columns %s. Rename them with AS"
                  .formatted(component, alike));
    }
    return columns.indexOf(alike.get(0));
  }

  private static boolean fits(RelDataType type, RelDataType wanted) {
    return switch (wanted.getSqlTypeName()) {
      case INTEGER, BIGINT -> SqlTypeUtil.isIntType(type);
      case DOUBLE, DECIMAL -> SqlTypeUtil.isNumeric(type);
      case VARCHAR -> SqlTypeUtil.isCharacter(type);
      case VARBINARY -> SqlTypeUtil.isBinary(type);
      case TIMESTAMP, TIMESTAMP_WITH_LOCAL_TIME_ZONE -> SqlTypeUtil.isTimestamp(type);
      case ARRAY -> SqlTypeUtil.isArray(type) && fits(Types.element(type), Types.element(wanted));
      default -> type.getSqlTypeName() == wanted.getSqlTypeName();
    };
  }

  private static Constructor<?> constructor(Class<?> record) {
    try {
      Constructor<?> canonical =
          record.getDeclaredConstructor(
              Stream.of(record.getRecordComponents())
                  .map(RecordComponent::getType)
                  .toArray(Class<?>[]::new));
      canonical.setAccessible(true);
      return canonical;
    } catch (NoSuchMethodException | InaccessibleObjectException e) {
      throw new SqlException(record.getName() + " cannot be made. Open its package to Millrace", e);
    }
  }

  private static String plain(String name) {
    return name.replace("_", "").toLowerCase(Locale.ROOT);
  }
}
