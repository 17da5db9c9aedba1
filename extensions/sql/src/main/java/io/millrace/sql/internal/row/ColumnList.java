package io.millrace.sql.internal.row;

import io.millrace.sql.SqlException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.type.SqlTypeName;

/** Parses a list of columns: {@code id BIGINT NOT NULL, city VARCHAR PATH '$.address.city'}. */
public final class ColumnList {
  private static final int MAX_LENGTH = 100_000;
  private static final Pattern TOKEN =
      Pattern.compile("\\s*+(\"[^\"]++\"|`[^`]++`|'[^']*+'|[\\p{L}\\p{N}_$]++|\\S|$)");

  /** The columns, and the JSON paths of those that have one. */
  public record Parsed(RelDataType rowType, Map<String, String> paths) {}

  private final Matcher tokens;
  private final Map<String, String> paths = new HashMap<>();
  private String token = "";

  private ColumnList(String text) {
    tokens = TOKEN.matcher(text);
    take();
  }

  public static Parsed parse(String text) {
    if (text.length() > MAX_LENGTH) {
      throw new SqlException("A column list may have at most 100,000 characters");
    }
    ColumnList list = new ColumnList(text);
    RelDataType rowType = list.columns(0);
    if (!list.token.isEmpty()) {
      throw list.expected("a comma");
    }
    return new Parsed(rowType, Map.copyOf(list.paths));
  }

  private RelDataType columns(int depth) {
    List<String> names = new ArrayList<>();
    List<RelDataType> types = new ArrayList<>();
    do {
      if (!token.matches("(?s)[\"`].+|[\\p{L}\\p{N}_$]+")) {
        throw expected("a column's name");
      }
      String name = token.matches("(?s)[\"`].+") ? unquote(take()) : take();
      RelDataType type = type(depth);
      if (skip("NOT")) {
        require("NULL");
        type = Types.FACTORY.enforceTypeWithNullability(type, false);
      }
      if (depth == 0 && skip("PATH")) {
        if (!token.startsWith("'$")) {
          throw expected("a path such as '$.address.city'");
        }
        paths.put(name, unquote(take()));
      }
      names.add(name);
      types.add(type);
    } while (skip(","));
    return Types.row(names, types);
  }

  private RelDataType type(int depth) {
    RelDataType type = Types.nullable(simpleType(within(depth)));
    for (int nested = depth; token.equals("[") || token.equalsIgnoreCase("ARRAY"); ) {
      within(++nested);
      if (take().equals("[")) {
        require("]");
      }
      type = Types.nullable(Types.FACTORY.createArrayType(type, -1));
    }
    return type;
  }

  private RelDataType simpleType(int depth) {
    if (skip("ARRAY")) {
      return Types.FACTORY.createArrayType(enclosed(() -> type(depth + 1)), -1);
    }
    if (skip("MAP")) {
      return enclosed(
          () -> {
            RelDataType key = type(depth + 1);
            require(",");
            return Types.FACTORY.createMapType(key, type(depth + 1));
          });
    }
    if (skip("ROW") || skip("STRUCT")) {
      return enclosed(() -> columns(depth + 1));
    }
    SqlTypeName name = scalarName();
    take();
    skip("PRECISION");
    int precision = Types.MAX_DIGITS;
    int scale = Types.DEFAULT_SCALE;
    if (skip("(")) {
      precision = number(1, name == SqlTypeName.DECIMAL ? Types.MAX_DIGITS : Integer.MAX_VALUE);
      scale = skip(",") ? number(0, precision) : 0;
      require(")");
    }
    if (name == SqlTypeName.TIMESTAMP && skip("WITH")) {
      skip("LOCAL");
      require("TIME");
      require("ZONE");
      name = SqlTypeName.TIMESTAMP_WITH_LOCAL_TIME_ZONE;
    }
    return name == SqlTypeName.DECIMAL
        ? Types.FACTORY.createSqlType(name, precision, scale)
        : Types.FACTORY.createSqlType(name);
  }

  private SqlTypeName scalarName() {
    return switch (token.toUpperCase(Locale.ROOT)) {
      case "VARCHAR", "STRING", "TEXT", "CHAR" -> SqlTypeName.VARCHAR;
      case "BOOLEAN", "BOOL" -> SqlTypeName.BOOLEAN;
      case "TINYINT" -> SqlTypeName.TINYINT;
      case "SMALLINT" -> SqlTypeName.SMALLINT;
      case "INT", "INTEGER" -> SqlTypeName.INTEGER;
      case "BIGINT", "LONG" -> SqlTypeName.BIGINT;
      case "REAL" -> SqlTypeName.REAL;
      case "DOUBLE", "FLOAT" -> SqlTypeName.DOUBLE;
      case "DECIMAL", "NUMERIC" -> SqlTypeName.DECIMAL;
      case "VARBINARY", "BINARY", "BYTES" -> SqlTypeName.VARBINARY;
      case "DATE" -> SqlTypeName.DATE;
      case "TIME" -> SqlTypeName.TIME;
      case "TIMESTAMP" -> SqlTypeName.TIMESTAMP;
      case "TIMESTAMP_LTZ", "TIMESTAMPTZ" -> SqlTypeName.TIMESTAMP_WITH_LOCAL_TIME_ZONE;
      default ->
          throw expected(
              "a type such as VARCHAR, INT, BIGINT, DOUBLE, DECIMAL(10, 2) or TIMESTAMP");
    };
  }

  private RelDataType enclosed(Supplier<RelDataType> inside) {
    boolean round = skip("(");
    if (!round) {
      require("<");
    }
    RelDataType type = inside.get();
    require(round ? ")" : ">");
    return type;
  }

  private int within(int depth) {
    if (depth > Types.MAX_NESTING) {
      throw expected("a type that is nested at most " + Types.MAX_NESTING + " deep");
    }
    return depth;
  }

  private int number(int least, int most) {
    // A timestamp's precision may be 0; a decimal's may not.
    int lowest = most == Integer.MAX_VALUE ? 0 : least;
    if (!token.matches("[0-9]{1,9}")
        || Integer.parseInt(token) < lowest
        || Integer.parseInt(token) > most) {
      throw expected("a number from " + lowest + " to " + most);
    }
    return Integer.parseInt(take());
  }

  private String take() {
    String taken = token;
    token = tokens.find() ? tokens.group(1) : "";
    return taken;
  }

  private boolean skip(String word) {
    boolean found = token.equalsIgnoreCase(word);
    if (found) {
      take();
    }
    return found;
  }

  private void require(String word) {
    if (!skip(word)) {
      throw expected("'" + word + "'");
    }
  }

  private SqlException expected(String what) {
    return new SqlException(
        token.isEmpty()
            ? "The column list ends where it needs " + what
            : "The column list has '%s' at character %d, where it needs %s"
                .formatted(token, tokens.start(1) + 1, what));
  }

  private static String unquote(String quoted) {
    return quoted.substring(1, quoted.length() - 1);
  }
}
