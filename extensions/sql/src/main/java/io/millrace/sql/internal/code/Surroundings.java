package io.millrace.sql.internal.code;

import io.millrace.sql.internal.row.Types;
import java.time.ZoneId;
import java.util.Locale;
import java.util.TimeZone;
import org.apache.calcite.DataContext;
import org.apache.calcite.adapter.java.JavaTypeFactory;
import org.apache.calcite.linq4j.Linq4j;
import org.apache.calcite.linq4j.QueryProvider;
import org.apache.calcite.rel.type.TimeFrames;
import org.apache.calcite.schema.SchemaPlus;
import org.jspecify.annotations.Nullable;

/** What expressions may ask of their surroundings: the session's zone, and the clock. */
public record Surroundings(ZoneId zone, TimeZone timeZone) implements DataContext {
  public Surroundings(ZoneId zone) {
    this(zone, TimeZone.getTimeZone(zone));
  }

  @Override
  public @Nullable Object get(String name) {
    return switch (name) {
      case "timeZone" -> timeZone;
      case "locale" -> Locale.ENGLISH;
      case "timeFrameSet" -> TimeFrames.CORE;
      case "utcTimestamp" -> System.currentTimeMillis();
      case "currentTimestamp", "localTimestamp", "sysTimestamp" -> {
        long now = System.currentTimeMillis();
        yield now + timeZone.getOffset(now);
      }
      default -> null;
    };
  }

  @Override
  public @Nullable SchemaPlus getRootSchema() {
    return null;
  }

  @Override
  public JavaTypeFactory getTypeFactory() {
    return Types.FACTORY;
  }

  @Override
  public QueryProvider getQueryProvider() {
    return Linq4j.DEFAULT_PROVIDER;
  }
}
