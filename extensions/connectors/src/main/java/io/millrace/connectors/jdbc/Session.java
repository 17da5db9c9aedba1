package io.millrace.connectors.jdbc;

import static java.util.Objects.requireNonNull;

import io.millrace.connect.ConnectorException;
import io.millrace.connectors.internal.Names;
import io.millrace.connectors.internal.Spelling;
import io.millrace.connectors.internal.Values;
import io.millrace.connectors.row.ColumnSpec;
import io.millrace.connectors.row.ColumnType;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Types;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A connection, and what it has learned of one table. For one thread at a time. */
final class Session implements AutoCloseable {
  final Connection connection;
  final Dialect dialect;

  /** Quoted. */
  final String table;

  /** The table as the user named it. */
  final String given;

  private final String quote;
  private final List<Field> fields = new ArrayList<>();

  /** MySQL's time zone and SQL mode, which a pool's connection gets back. */
  private List<String> settingsAtStart = List.of();

  /** A column of the table, which rounds numbers or seconds to so many decimals. */
  record Field(
      String name, String quoted, int sqlType, String typeName, boolean isNullable, int decimals) {
    /** PostgreSQL's driver reports both kinds of timestamp as one type. */
    boolean hasZone() {
      return sqlType == Types.TIMESTAMP_WITH_TIMEZONE || typeName.equals("timestamptz");
    }

    boolean isBinary() {
      return switch (sqlType) {
        case Types.BINARY, Types.VARBINARY, Types.LONGVARBINARY, Types.BLOB -> true;
        default -> false;
      };
    }

    boolean isText() {
      return switch (sqlType) {
        case Types.VARCHAR, Types.NVARCHAR, Types.LONGVARCHAR, Types.LONGNVARCHAR -> true;
        default -> isPadded();
      };
    }

    boolean isPadded() {
      return sqlType == Types.CHAR || sqlType == Types.NCHAR;
    }

    boolean isNumber() {
      return switch (sqlType) {
        case Types.BIT,
            Types.BOOLEAN,
            Types.TINYINT,
            Types.SMALLINT,
            Types.INTEGER,
            Types.BIGINT,
            Types.REAL,
            Types.FLOAT,
            Types.DOUBLE,
            Types.NUMERIC,
            Types.DECIMAL ->
            true;
        default -> false;
      };
    }

    /** Whether it is read as text or bytes, of any length. */
    boolean isWide() {
      return switch (sqlType) {
        case Types.DATE, Types.TIME, Types.TIMESTAMP -> false;
        default -> !isNumber() && !hasZone();
      };
    }
  }

  private Session(Connection connection, String table) throws SQLException {
    this.connection = connection;
    this.given = table;
    connection.setAutoCommit(true);
    dialect = Dialect.of(connection);
    quote = connection.getMetaData().getIdentifierQuoteString();
    this.table = quotedTable(table);
    try (PreparedStatement query = prepare("SELECT * FROM " + this.table + " WHERE 1 = 0");
        ResultSet none = query.executeQuery()) {
      ResultSetMetaData meta = none.getMetaData();
      for (int i = 1; i <= meta.getColumnCount(); i++) {
        fields.add(
            new Field(
                meta.getColumnName(i),
                quoted(meta.getColumnName(i)),
                meta.getColumnType(i),
                meta.getColumnTypeName(i),
                meta.isNullable(i) != ResultSetMetaData.columnNoNulls,
                decimals(meta, i)));
      }
    }
    if (dialect == Dialect.MYSQL) {
      // A TIMESTAMP is an instant, which is read and written in the session's zone. And outside
      // the strict mode, a value that does not fit is cut to size.
      settingsAtStart = texts("SELECT @@session.time_zone, @@session.sql_mode").get(0);
      String mode = settingsAtStart.get(1);
      set("+00:00", mode + (mode.isEmpty() ? "" : ",") + "STRICT_ALL_TABLES");
    }
  }

  private void set(String zone, String mode) throws SQLException {
    try (PreparedStatement set = prepare("SET time_zone = ?, sql_mode = ?")) {
      set.setString(1, zone);
      set.setString(2, mode);
      set.execute();
    }
  }

  /** In MySQL. */
  String zoneAtStart() {
    return settingsAtStart.get(0);
  }

  private int decimals(ResultSetMetaData meta, int column) throws SQLException {
    return switch (meta.getColumnType(column)) {
      case Types.TINYINT, Types.SMALLINT, Types.INTEGER, Types.BIGINT -> 0;
      case Types.NUMERIC, Types.DECIMAL ->
          meta.getPrecision(column) > 0 && meta.getScale(column) >= 0
              ? meta.getScale(column)
              : Integer.MAX_VALUE;
      // MySQL's own driver tells the digits of a second only by the width.
      case Types.TIME, Types.TIMESTAMP, Types.TIMESTAMP_WITH_TIMEZONE ->
          dialect == Dialect.MYSQL
              ? Math.max(
                  0,
                  meta.getPrecision(column)
                      - (meta.getColumnType(column) == Types.TIME
                              ? "-838:59:59."
                              : "2024-01-31 13:45:00.")
                          .length())
              : meta.getScale(column);
      default -> Integer.MAX_VALUE;
    };
  }

  static Session open(Database database, String table) throws SQLException {
    Connection connection = database.connect();
    try {
      return new Session(connection, table);
    } catch (SQLException e) {
      connection.close();
      throw e;
    }
  }

  static void refuseNested(List<ColumnSpec> columns) {
    for (ColumnSpec column : columns) {
      if (!column.type().children().isEmpty()) {
        throw new IllegalArgumentException(
            "A table cannot hold the %s in column '%s'. Flatten it, or make it text."
                .formatted(column.type().kind(), column.name()));
      }
    }
  }

  /** A dot separates a schema from the table. */
  String quotedTable(String name) {
    return Stream.of(name.split("\\.", -1)).map(this::quoted).collect(Collectors.joining("."));
  }

  private String quoted(String name) {
    return quote + name.replace(quote, quote + quote) + quote;
  }

  /** Each column's field; null for an optional one that the table lacks. */
  List<@Nullable Field> find(List<ColumnSpec> columns) {
    List<String> names = fields.stream().map(Field::name).toList();
    int[] found = Names.match(columns, names);
    String fault = Names.fault(columns, found);
    if (fault != null) {
      throw ConnectorException.fatal(
          "The table " + given + " " + fault + ". It has " + names + ".", null);
    }
    return IntStream.of(found).mapToObj(index -> index < 0 ? null : fields.get(index)).toList();
  }

  Field require(String column) {
    return requireNonNull(find(List.of(ColumnSpec.required(column, ColumnType.STRING))).get(0));
  }

  PreparedStatement prepare(String sql) throws SQLException {
    PreparedStatement statement = connection.prepareStatement(sql);
    statement.setQueryTimeout(Database.STATEMENT_TIMEOUT_SECONDS);
    return statement;
  }

  PreparedStatement prepare(String sql, int maxRows) throws SQLException {
    PreparedStatement statement =
        prepare(dialect == Dialect.OTHER ? sql : sql + " LIMIT " + maxRows);
    statement.setMaxRows(maxRows);
    return statement;
  }

  /** The rows of a small query, with the empty string for null. */
  List<List<String>> texts(String sql, String... parameters) throws SQLException {
    List<List<String>> texts = new ArrayList<>();
    try (PreparedStatement query = prepare(sql)) {
      for (int i = 0; i < parameters.length; i++) {
        query.setString(i + 1, parameters[i]);
      }
      try (ResultSet rows = query.executeQuery()) {
        while (rows.next()) {
          List<String> row = new ArrayList<>();
          for (int i = 1; i <= rows.getMetaData().getColumnCount(); i++) {
            row.add(Objects.requireNonNullElse(rows.getString(i), ""));
          }
          texts.add(row);
        }
      }
    }
    return texts;
  }

  /** Times without a zone are UTC, whatever the zones of the JVM and the server. */
  void bind(PreparedStatement statement, int index, Field field, @Nullable Object value)
      throws SQLException {
    if (losesDigits(field, value)) {
      throw ConnectorException.fatal(
          "The column %s of %s would round a value or cut off its time of day. Widen the column; then round values in the application if that is meant."
              .formatted(field.name(), given),
          null);
    }
    if (value instanceof LocalDate date && field.hasZone()) {
      statement.setObject(index, date.atStartOfDay().atOffset(ZoneOffset.UTC));
    } else if (dialect == Dialect.POSTGRESQL && (value == null || value instanceof String)) {
      // Untyped, so that text also goes into uuid, json and enum columns.
      statement.setObject(index, value, Types.OTHER);
    } else if (value == null) {
      statement.setNull(index, field.sqlType());
    } else if (value instanceof Instant || value instanceof LocalDateTime) {
      OffsetDateTime utc =
          value instanceof Instant instant
              ? instant.atOffset(ZoneOffset.UTC)
              : ((LocalDateTime) value).atOffset(ZoneOffset.UTC);
      statement.setObject(index, field.hasZone() ? utc : local(field, utc.toLocalDateTime()));
    } else if (value instanceof LocalTime) {
      statement.setObject(index, local(field, value));
    } else {
      statement.setObject(index, value);
    }
  }

  /** As text in MySQL, whose own driver drops fractions of a second when it talks to MariaDB. */
  private Object local(Field field, Object time) {
    boolean isTime = field.sqlType() == Types.TIME || field.sqlType() == Types.TIMESTAMP;
    return dialect == Dialect.MYSQL && isTime ? Spelling.print(time) : time;
  }

  /** A double is not exact anyway, so it may be rounded to decimals, but not to a whole number. */
  private static boolean losesDigits(Field field, @Nullable Object value) {
    if (value instanceof BigDecimal number) {
      return number.scale() > field.decimals()
          && number.stripTrailingZeros().scale() > field.decimals();
    } else if (value instanceof Double || value instanceof Float) {
      return field.decimals() == 0 && ((Number) value).doubleValue() % 1 != 0;
    } else if (field.sqlType() != Types.DATE) {
      return false;
    }
    Object local =
        value instanceof Instant instant ? LocalDateTime.ofInstant(instant, ZoneOffset.UTC) : value;
    return local instanceof LocalDateTime time && !time.toLocalTime().equals(LocalTime.MIDNIGHT);
  }

  /** Refuses a key that its column would store as another, whatever a value may lose. */
  void checkKey(Field field, Object key) {
    BigDecimal exact =
        key instanceof TemporalAccessor time && time.isSupported(ChronoField.NANO_OF_SECOND)
            // Other drivers may not tell how many digits a time has.
            ? BigDecimal.valueOf(
                dialect == Dialect.OTHER ? 0 : time.get(ChronoField.NANO_OF_SECOND), 9)
            : key instanceof Double number && Double.isFinite(number)
                ? BigDecimal.valueOf(number)
                : null;
    boolean padded = field.isPadded() && dialect != Dialect.POSTGRESQL;
    if (losesDigits(field, exact) || (padded && key instanceof String text && text.endsWith(" "))) {
      throw ConnectorException.fatal(
          "The column %s of %s would round a key or drop the spaces at its end, so different keys would share a row. Widen the column, or make it VARCHAR."
              .formatted(field.name(), given),
          null);
    }
  }

  /** A value as {@link Values#convert} takes it. */
  @Nullable Object read(ResultSet rows, int index, Field field) throws SQLException {
    if (field.hasZone()) {
      OffsetDateTime time = rows.getObject(index, OffsetDateTime.class);
      return time == null ? null : time.toInstant();
    }
    return switch (field.sqlType()) {
      case Types.DATE -> rows.getObject(index, LocalDate.class);
      // MySQL's is a duration, which its drivers would wrap around at 24 hours.
      case Types.TIME ->
          dialect == Dialect.MYSQL ? rows.getString(index) : rows.getObject(index, LocalTime.class);
      case Types.TIMESTAMP -> rows.getObject(index, LocalDateTime.class);
      default ->
          field.isNumber()
              ? rows.getObject(index)
              : field.isBinary() ? rows.getBytes(index) : rows.getString(index);
    };
  }

  @Override
  public void close() {
    try (connection) {
      // Some drivers commit on close.
      if (!connection.getAutoCommit()) {
        connection.rollback();
      }
      if (!settingsAtStart.isEmpty()) {
        set(settingsAtStart.get(0), settingsAtStart.get(1));
      }
    } catch (SQLException e) {
      // The connection is broken, and the server rolls back.
    }
  }
}
