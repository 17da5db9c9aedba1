package io.millrace.state;

import com.fasterxml.jackson.annotation.JacksonAnnotation;
import com.fasterxml.jackson.annotation.JacksonAnnotationsInside;
import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import io.millrace.state.internal.Fields;
import java.lang.annotation.Annotation;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/** What a class's members say of how Jackson maps it. */
final class Members {
  private Members() {}

  /** Whether it is a class whose fields all belong to the application. */
  static boolean isBean(Class<?> type) {
    return !Fields.isTheJdks(type)
        && !type.isArray()
        && Fields.lineage(type).anyMatch(each -> each.getSuperclass() == Object.class)
        && isOpen(type);
  }

  static boolean isRecord(Class<?> type) {
    return type.isRecord() && isOpen(type);
  }

  /** A module may keep its fields to itself. */
  static boolean isOpen(Class<?> type) {
    return type.getModule().isOpen(type.getPackageName(), Members.class.getModule());
  }

  /** Whether Jackson's own rules find nothing in it, so that they would write {@code {}}. */
  static boolean isBlank(Class<?> type) {
    return isBean(type)
        && annotations(type).findAny().isEmpty()
        && !hasSetter(type)
        && Arrays.stream(type.getMethods()).noneMatch(Members::isGetter)
        && Arrays.stream(Fields.of(type)).noneMatch(f -> Modifier.isPublic(f.getModifiers()));
  }

  /** Whether nothing but its fields can fill it: no setter, no creator and no annotation. */
  static boolean isFilledByFields(Class<?> type) {
    return isBean(type)
        && annotations(type).allMatch(JsonIgnoreProperties.class::isInstance)
        && !hasSetter(type)
        && Arrays.stream(type.getDeclaredConstructors()).anyMatch(c -> c.getParameterCount() == 0);
  }

  static boolean hasSetter(Class<?> type) {
    return methods(type).anyMatch(m -> m.getName().startsWith("set") && m.getParameterCount() == 1);
  }

  static boolean hasGetter(Class<?> type, Field field) {
    return getters(type, field).findAny().isPresent();
  }

  /** Whether the class says that the field is not to be kept. */
  static boolean isLeftOut(Class<?> type, Field field) {
    JsonIgnoreProperties ignored = type.getAnnotation(JsonIgnoreProperties.class);
    return Modifier.isTransient(field.getModifiers())
        || (ignored != null && List.of(ignored.value()).contains(field.getName()))
        || Stream.<AnnotatedElement>concat(Stream.of(field), getters(type, field))
            .anyMatch(member -> member.isAnnotationPresent(JsonIgnore.class));
  }

  static boolean hasOwnEquals(Class<?> type) {
    return Arrays.stream(type.getMethods())
        .anyMatch(m -> m.getName().equals("equals") && m.getDeclaringClass() != Object.class);
  }

  /** Jackson's annotations anywhere on the class, its supertypes or their members. */
  static Stream<Annotation> annotations(Class<?> type) {
    Stream<Annotation> own =
        Stream.<AnnotatedElement[]>of(
                new AnnotatedElement[] {type},
                type.getDeclaredFields(),
                type.getDeclaredMethods(),
                type.getDeclaredConstructors())
            .flatMap(Arrays::stream)
            .flatMap(Members::annotationsOn);
    return Stream.concat(
        own,
        Stream.concat(Stream.ofNullable(type.getSuperclass()), Arrays.stream(type.getInterfaces()))
            .filter(parent -> !Fields.isTheJdks(parent))
            .flatMap(Members::annotations));
  }

  static Stream<Annotation> annotationsOn(AnnotatedElement element) {
    return Arrays.stream(element.getDeclaredAnnotations())
        .filter(
            each ->
                each.annotationType().isAnnotationPresent(JacksonAnnotation.class)
                    || each.annotationType().isAnnotationPresent(JacksonAnnotationsInside.class));
  }

  private static Stream<Method> getters(Class<?> type, Field field) {
    return methods(type)
        .filter(Members::isGetter)
        .filter(m -> m.getName().replaceFirst("get|is", "").equalsIgnoreCase(field.getName()));
  }

  private static boolean isGetter(Method method) {
    return method.getDeclaringClass() != Object.class
        && !Modifier.isStatic(method.getModifiers())
        && method.getParameterCount() == 0
        && (method.getName().startsWith("get") || method.getName().startsWith("is"));
  }

  private static Stream<Method> methods(Class<?> type) {
    return Fields.lineage(type).flatMap(each -> Arrays.stream(each.getDeclaredMethods()));
  }
}
