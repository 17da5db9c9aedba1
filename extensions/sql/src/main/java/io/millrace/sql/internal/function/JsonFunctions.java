package io.millrace.sql.internal.function;

import io.millrace.sql.internal.row.JavaValues;
import io.millrace.sql.internal.row.JsonPath;
import io.millrace.state.CodecException;
import java.time.DateTimeException;
import java.util.Locale;
import java.util.Objects;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.calcite.sql.SqlJsonEmptyOrError;
import org.apache.calcite.sql.SqlJsonValueEmptyOrErrorBehavior;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonToken;

/** Functions of JSON text. Calcite's read every fraction as a double, and so lose its digits. */
final class JsonFunctions {
  private static final Pattern MODE = Pattern.compile("(?i)^\\s*(lax|strict)?\\s*");

  /** In a strict path, a place that is missing counts as an error. */
  private record Path(JsonPath place, boolean isStrict) {}

  private JsonFunctions() {}

  static void addTo(Library library) {
    library.replaceWithNulls("JSON_VALUE", JsonFunctions::value);
    library.replace(
        "JSON_QUERY",
        call -> {
          call.require(
              SqlTypeUtil.isCharacter(call.result())
                  && IntStream.range(2, call.size())
                      .allMatch(i -> call.fixed(i, name -> name.matches("WITHOUT_ARRAY|NULL"))));
          return finding(
              call, found -> found != null && found.kind().isStructStart() ? found.text() : null);
        });
    library.replace(
        "JSON_EXISTS",
        call -> {
          call.require(call.size() == 2);
          return finding(call, Objects::nonNull);
        });
  }

  /** A text that is not JSON has nothing at any place. */
  private static Body finding(
      Call call, Function<JsonPath.@Nullable Found, @Nullable Object> result) {
    Function<Object, Path> paths = paths(call);
    return values -> {
      JsonPath place = paths.apply(values[1]).place();
      try {
        return result.apply(place.find((String) values[0]));
      } catch (CodecException e) {
        return result.apply(null);
      }
    };
  }

  private static Body value(Call call) {
    Function<Object, Path> paths = paths(call);
    JavaValues.Conversion cast =
        SqlTypeUtil.isCharacter(call.result())
            ? text -> text
            : Conversions.between(Library.TEXT, call.result(), call.zone());
    Body onEmpty = clause(call, SqlJsonEmptyOrError.EMPTY);
    Body onError = clause(call, SqlJsonEmptyOrError.ERROR);
    return values -> {
      if (values[0] == null || values[1] == null) {
        return null;
      }
      Path path = paths.apply(values[1]);
      JsonPath.Found found;
      try {
        found = path.place().find((String) values[0]);
      } catch (CodecException e) {
        return onError.call(values);
      }
      if (found == null) {
        return (path.isStrict() ? onError : onEmpty).call(values);
      }
      if (found.kind().isStructStart()) {
        return onError.call(values);
      }
      try {
        return found.kind() == JsonToken.VALUE_NULL ? null : cast.apply(found.text());
      } catch (IllegalArgumentException | ArithmeticException | DateTimeException e) {
        // Unless a clause says what to do, a value that its type cannot hold is not lost unseen.
        if (endOfClause(call, SqlJsonEmptyOrError.ERROR) == 0) {
          throw e;
        }
        return onError.call(values);
      }
    };
  }

  /** A clause's arguments are {@code NULL}, {@code ERROR} or a default, and then its occasion. */
  private static Body clause(Call call, SqlJsonEmptyOrError occasion) {
    int end = endOfClause(call, occasion);
    if (end == 0 || call.keyword(end - 1) == SqlJsonValueEmptyOrErrorBehavior.NULL) {
      return values -> null;
    }
    if (call.keyword(end - 1) == SqlJsonValueEmptyOrErrorBehavior.ERROR) {
      return values -> {
        throw new CodecException("JSON_VALUE finds no scalar at its path");
      };
    }
    JavaValues.Conversion cast =
        Conversions.between(call.type(end - 1), call.result(), call.zone());
    return values -> cast.apply(values[end - 1]);
  }

  /** Zero if there is none. */
  private static int endOfClause(Call call, SqlJsonEmptyOrError occasion) {
    return IntStream.range(2, call.size())
        .filter(i -> call.keyword(i) == occasion)
        .findFirst()
        .orElse(0);
  }

  private static Function<Object, Path> paths(Call call) {
    call.require(SqlTypeUtil.isCharacter(call.type(0)) || SqlTypeUtil.isNull(call.type(0)));
    return call.compiled(
        1,
        text ->
            new Path(
                JsonPath.parse(MODE.matcher(text).replaceFirst("")),
                text.strip().toLowerCase(Locale.ROOT).startsWith("strict")));
  }
}
