package io.millrace.sql.internal.function;

import org.jspecify.annotations.Nullable;

/** What generated code calls. It gets and gives values as queries hold them. Threads share it. */
@FunctionalInterface
public interface Body {
  @Nullable Object call(Object[] arguments);

  /** The same, but null if an argument is. */
  default Body strict() {
    return arguments -> {
      for (Object argument : arguments) {
        if (argument == null) {
          return null;
        }
      }
      return call(arguments);
    };
  }
}
