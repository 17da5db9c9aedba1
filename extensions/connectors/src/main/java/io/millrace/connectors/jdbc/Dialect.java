package io.millrace.connectors.jdbc;

import java.sql.Connection;
import java.sql.SQLException;

/** The databases whose ways are known. */
enum Dialect {
  POSTGRESQL,
  /** Also MariaDB. */
  MYSQL,
  OTHER;

  static Dialect of(Connection connection) throws SQLException {
    return switch (connection.getMetaData().getDatabaseProductName()) {
      case "PostgreSQL" -> POSTGRESQL;
      case "MySQL", "MariaDB" -> MYSQL;
      default -> OTHER;
    };
  }
}
