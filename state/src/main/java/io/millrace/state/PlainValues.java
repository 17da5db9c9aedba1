package io.millrace.state;

import com.fasterxml.jackson.annotation.JsonAlias;
import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonPropertyOrder;
import io.millrace.state.internal.Fields;
import io.millrace.state.internal.HalfPairs;
import java.lang.annotation.Annotation;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.UUID;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.ObjectMapper;
import tools.jackson.databind.annotation.JsonNaming;

/**
 * Recognises values that are sure to come back from Millrace's own mapper, so that they need not be
 * decoded to see. It is worked out once for a type, and for a record of numbers, texts and times it
 * looks at nothing. It may always say no.
 */
@SuppressWarnings({"ReferenceEquality", "UnnecessaryLambda"}) // Tests are told apart by identity.
final class PlainValues {
  static final Predicate<@Nullable Object> NONE = value -> false;

  private static final Predicate<@Nullable Object> ALL = value -> true;
  private static final Predicate<@Nullable Object> ONLY_NULL = value -> value == null;

  /** With room for the sign, the point and the exponent. */
  private static final int MAX_DIGITS = StreamReadConstraints.DEFAULT_MAX_NUM_LEN - 50;

  /** In chars, each of which may take three bytes. */
  private static final int MAX_NAME = StreamReadConstraints.DEFAULT_MAX_NAME_LEN / 3;

  private static final int MAX_DEPTH = 16;

  private static final Set<Class<?>> MAP_KEYS =
      Set.of(String.class, Long.class, Integer.class, UUID.class);
  private static final Set<Class<?>> SCALARS =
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
          UUID.class,
          Instant.class,
          Duration.class,
          LocalDate.class,
          LocalTime.class,
          LocalDateTime.class,
          OffsetDateTime.class,
          byte[].class,
          int[].class,
          long[].class,
          double[].class);

  private final ObjectMapper mapper;
  private final Set<Class<?>> enclosing = new HashSet<>();

  private PlainValues(ObjectMapper mapper) {
    this.mapper = mapper;
  }

  static Predicate<@Nullable Object> of(ObjectMapper mapper, JavaType type) {
    return new PlainValues(mapper).test(type);
  }

  private Predicate<@Nullable Object> test(JavaType type) {
    Class<?> raw = type.getRawClass();
    if (raw.isPrimitive() || SCALARS.contains(raw)) {
      return ALL;
    }
    if (raw.isEnum()) {
      return Arrays.stream(raw.getEnumConstants()).allMatch(each -> comesBack(raw, each))
          ? ALL
          : NONE;
    }
    if (raw == BigDecimal.class) {
      return value -> !(value instanceof BigDecimal number) || number.precision() < MAX_DIGITS;
    }
    if (raw == Optional.class && !type.getContentType().isReferenceType()) {
      Predicate<@Nullable Object> held = test(type.getContentType());
      return value -> value instanceof Optional<?> given && held.test(given.orElse(null));
    }
    if (raw == List.class || raw == ArrayList.class || raw == Set.class) {
      Predicate<@Nullable Object> item = test(type.getContentType());
      return value -> value == null || (isUsual(value) && all((Collection<?>) value, item));
    }
    if (raw == Map.class && MAP_KEYS.contains(type.getKeyType().getRawClass())) {
      Predicate<@Nullable Object> item = test(type.getContentType());
      Predicate<@Nullable Object> key =
          each ->
              !(each instanceof String name) || (name.length() < MAX_NAME && !HalfPairs.in(name));
      return value ->
          !(value instanceof Map<?, ?> map)
              || (isUsual(map) && all(map.keySet(), key) && all(map.values(), item));
    }
    if (!isMappedByFields(raw)) {
      return NONE;
    }
    if (enclosing.size() == MAX_DEPTH || !enclosing.add(raw)) {
      return ONLY_NULL;
    }
    Predicate<@Nullable Object> fields = ofFields(type);
    enclosing.remove(raw);
    return fields;
  }

  private Predicate<@Nullable Object> ofFields(JavaType type) {
    Class<?> raw = type.getRawClass();
    Predicate<Object> whole = raw.isRecord() ? ALL : value -> value.getClass() == raw;
    for (Field field : Fields.of(raw)) {
      Predicate<@Nullable Object> part = test(JsonType.typeOf(mapper, type, field));
      if (part != ALL) {
        whole = whole.and(value -> part.test(Fields.read(field, value)));
      }
    }
    return whole == ALL ? ALL : ONLY_NULL.or(whole);
  }

  /** Getters, setters and most annotations may do anything to any one value. */
  private static boolean isMappedByFields(Class<?> type) {
    return (Members.isRecord(type) || Members.isFilledByFields(type))
        && Members.annotations(type).allMatch(PlainValues::onlyNames)
        && Arrays.stream(Fields.of(type))
            .noneMatch(
                field ->
                    Members.hasGetter(type, field)
                        || Members.isLeftOut(type, field)
                        || (Modifier.isPrivate(field.getModifiers())
                            && !type.isRecord()
                            && !Members.isBlank(type)));
  }

  private static boolean onlyNames(Annotation annotation) {
    return (annotation instanceof JsonProperty property
            && property.access() == JsonProperty.Access.AUTO)
        || (annotation instanceof JsonIgnoreProperties ignored && ignored.value().length == 0)
        || annotation instanceof JsonAlias
        || annotation instanceof JsonNaming
        || annotation instanceof JsonPropertyOrder;
  }

  /** A constant is written as its {@code toString}, which two may share. */
  private boolean comesBack(Class<?> type, Object constant) {
    try {
      return mapper.readValue(mapper.writeValueAsBytes(constant), type) == constant;
    } catch (RuntimeException e) {
      return false;
    }
  }

  private static boolean isUsual(Object container) {
    return container.getClass().getClassLoader() == null
        && !(container instanceof SortedSet)
        && !(container instanceof SortedMap);
  }

  private static boolean all(Collection<?> items, Predicate<@Nullable Object> test) {
    if (test != ALL) {
      for (Object item : items) {
        if (!test.test(item)) {
          return false;
        }
      }
    }
    return true;
  }
}
