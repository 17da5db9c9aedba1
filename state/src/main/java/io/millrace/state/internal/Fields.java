package io.millrace.state.internal;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The fields that hold an object's contents, apart from those that the JDK's classes declare. */
public final class Fields {
  private static final ClassValue<Field[]> KNOWN =
      new ClassValue<>() {
        @Override
        protected Field[] computeValue(Class<?> type) {
          return lineage(type)
              .flatMap(each -> Arrays.stream(each.getDeclaredFields()))
              .filter(field -> !Modifier.isStatic(field.getModifiers()) && !field.isSynthetic())
              .filter(Field::trySetAccessible)
              .toArray(Field[]::new);
        }
      };

  private Fields() {}

  /** The array is shared, and must not be changed. */
  public static Field[] of(Class<?> type) {
    return KNOWN.get(type);
  }

  public static @Nullable Object read(Field field, Object owner) {
    try {
      return field.get(owner);
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(e);
    }
  }

  /** The class and its superclasses, up to the first that is the JDK's. */
  public static Stream<Class<?>> lineage(Class<?> type) {
    return Stream.iterate(type, each -> each != null && !isTheJdks(each), Class::getSuperclass);
  }

  public static boolean isTheJdks(Class<?> type) {
    ClassLoader loader = type.getClassLoader();
    return loader == null || loader.equals(ClassLoader.getPlatformClassLoader());
  }
}
