package io.millrace.connectors.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.status.MillraceException;
import io.millrace.status.SafeLog;
import java.net.URLDecoder;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.Properties;
import java.util.StringJoiner;
import java.util.regex.Pattern;

/**
 * Keeps a URL's password out of the drivers' own logs. {@link DriverManager} shows a URL to every
 * driver, and PostgreSQL's logs each that it sees. Immutable.
 */
final class JdbcUrl {
  private static final String POSTGRES = "jdbc:postgresql:";
  private static final String HOST = "(\\[[\\w:.%]*]|[^/:@=,\\[]*)(:\\d*)?";

  /** All before the '?'. A login in the wrong place does not match, wherever it is cut off. */
  private static final Pattern POSTGRES_ADDRESS =
      Pattern.compile(POSTGRES + "(//?|//%s(,%1$s)*/[^/=]*|[^/:=]*)".formatted(HOST));

  private final Driver driver;
  private final String url;
  private final Properties login;

  private JdbcUrl(Driver driver, String url, Properties login) {
    this.driver = driver;
    this.url = url;
    this.login = login;
  }

  static JdbcUrl of(String url, Properties login) {
    if (!url.startsWith(POSTGRES)) {
      return new JdbcUrl(driverOf(SafeLog.clean(url), "for its database"), url, login);
    }
    String[] parts = url.split("\\?", 2);
    if (!POSTGRES_ADDRESS.matcher(parts[0]).matches()) {
      throw new MillraceException(
          "The URL is not of the form jdbc:postgresql://host:port/database. A user and password"
              + " belong after its '?', or in arguments of their own.");
    }
    StringJoiner rest = new StringJoiner("&", parts[0] + "?", "").setEmptyValue(parts[0]);
    for (String parameter : parts.length == 2 ? parts[1].split("&", -1) : new String[0]) {
      String[] pair = parameter.split("=", 2);
      if (pair.length == 2 && pair[0].endsWith("password")) {
        login.setProperty(pair[0], decoded(pair[1]));
      } else {
        rest.add(parameter);
      }
    }
    return new JdbcUrl(driverOf(parts[0], "org.postgresql:postgresql"), rest.toString(), login);
  }

  Connection connect() throws SQLException {
    Connection connection = driver.connect(url, login);
    if (connection == null) {
      throw new SQLException("The driver does not take the URL", "08001");
    }
    return connection;
  }

  private static Driver driverOf(String urlWithoutSecrets, String dependency) {
    try {
      return DriverManager.getDriver(urlWithoutSecrets);
    } catch (SQLException e) {
      throw new MillraceException(
          "No JDBC driver takes the URL. Check it, and add the dependency " + dependency + ".");
    }
  }

  private static String decoded(String password) {
    try {
      return URLDecoder.decode(password, UTF_8);
    } catch (IllegalArgumentException e) {
      throw new MillraceException("The password in the URL has a bare '%'. Write it as %25.");
    }
  }
}
