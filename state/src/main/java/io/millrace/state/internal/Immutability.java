package io.millrace.state.internal;

import java.lang.reflect.RecordComponent;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Set;
import java.util.UUID;

/** Decides from a class alone whether its instances can never change. */
public final class Immutability {
  private static final Set<Class<?>> VALUES =
      Set.of(
          String.class,
          Long.class,
          Integer.class,
          Short.class,
          Byte.class,
          Double.class,
          Float.class,
          Boolean.class,
          Character.class,
          BigDecimal.class,
          BigInteger.class,
          UUID.class);

  private static final ClassValue<Boolean> KNOWN =
      new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
          return check(type, new HashSet<>());
        }
      };

  private Immutability() {}

  public static boolean of(Class<?> type) {
    return KNOWN.get(type);
  }

  private static boolean check(Class<?> type, Set<Class<?>> seen) {
    if (!type.isRecord()) {
      return type.isPrimitive()
          || type.isEnum()
          || VALUES.contains(type)
          || type.getPackageName().equals("java.time");
    }
    return !seen.add(type)
        || Arrays.stream(type.getRecordComponents())
            .map(RecordComponent::getType)
            .allMatch(part -> check(part, seen));
  }
}
