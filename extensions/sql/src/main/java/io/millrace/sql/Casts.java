package io.millrace.sql;

import java.util.Locale;
import java.util.Map;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.type.SqlTypeUtil;

/** Casts as Spark has them, in terms of SQL's. */
final class Casts {
  private static final Map<String, String> SPARK_TYPES =
      Map.of(
          "string", "VARCHAR",
          "long", "BIGINT",
          "short", "SMALLINT",
          "byte", "TINYINT",
          "float", "REAL",
          "binary", "VARBINARY",
          "timestamp", "TIMESTAMP_LTZ",
          "timestamp_ntz", "TIMESTAMP");

  private Casts() {}

  static Column of(Column value, String typeName) {
    Schema parsed =
        Schema.parse("c " + SPARK_TYPES.getOrDefault(typeName.toLowerCase(Locale.ROOT), typeName));
    if (parsed.columns().size() != 1) {
      throw new SqlException("cast(...) needs one type, not '" + typeName + "'");
    }
    RelDataType to = parsed.rowType().getFieldList().get(0).getType();
    return new Column(
        value.name,
        new Column.Role.Plain(),
        scope ->
            SqlStdOperatorTable.CAST.createCall(
                SqlParserPos.ZERO,
                prepared(value, scope.typeOf(value), to).node.apply(scope),
                SqlTypeUtil.convertTypeToSpec(to).withNullable(null)));
  }

  private static Column prepared(Column value, RelDataType from, RelDataType to) {
    if (SqlTypeUtil.isTimestamp(from) && SqlTypeUtil.isNumeric(to)) {
      return Column.of("", SqlTypeUtil.isIntType(to) ? "FLOOR(EPOCH(?))" : "EPOCH(?)", value);
    }
    if (SqlTypeUtil.isNumeric(from) && SqlTypeUtil.isTimestamp(to)) {
      return Functions.timestamp_seconds(value);
    }
    return SqlTypeUtil.isNumeric(from) && !SqlTypeUtil.isIntType(from) && SqlTypeUtil.isIntType(to)
        ? Column.of("", "TRUNCATE(?)", value)
        : value;
  }
}
