package io.millrace.state;

import com.fasterxml.jackson.annotation.JsonValue;
import io.millrace.state.internal.Fields;
import io.millrace.state.internal.Vetted.Use;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.stream.Stream;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.ObjectMapper;
import tools.jackson.databind.SerializationFeature;
import tools.jackson.databind.annotation.JsonSerialize;
import tools.jackson.databind.exc.InvalidDefinitionException;

/** The types that a declared type is made of, and what they tell before any value is seen. */
final class JsonType {
  /** Expanding generic types, such as {@code Box<T>} with a {@code Box<List<T>>}, never end. */
  private static final int MAX_PARTS = 1000;

  /**
   * A type within the declared one.
   *
   * @param byDefault whether nothing on the way to it has a say in how it is read
   */
  private record Part(String path, JavaType type, boolean byDefault) {
    String name() {
      return (path.isEmpty() ? "" : "its field '" + path + "', a ") + type.getRawClass().getName();
    }
  }

  private final ObjectMapper mapper;
  private final boolean ownMapper;
  private final List<Part> parts = new ArrayList<>();

  JsonType(ObjectMapper mapper, boolean ownMapper, JavaType declared) {
    this.mapper = mapper;
    this.ownMapper = ownMapper;
    add(new Part("", declared, true), new HashSet<>());
  }

  static JavaType typeOf(ObjectMapper mapper, JavaType owner, Field field) {
    return mapper
        .getTypeFactory()
        .resolveMemberType(
            field.getGenericType(), owner.findSuperType(field.getDeclaringClass()).getBindings());
  }

  private void add(Part part, Set<JavaType> seen) {
    JavaType type = part.type();
    Class<?> raw = type.getRawClass();
    if (!seen.add(type) || seen.size() > MAX_PARTS) {
      return;
    }
    parts.add(part);
    if (type.getContentType() != null) {
      add(new Part(part.path(), type.getContentType(), part.byDefault()), seen);
    } else if ((raw.isRecord() || Members.isBean(raw))
        && !JsonNode.class.isAssignableFrom(raw)
        && Members.annotations(raw)
            .noneMatch(each -> each instanceof JsonValue || each instanceof JsonSerialize)) {
      boolean byDefault =
          part.byDefault() && !ownMapper && Members.annotations(raw).findAny().isEmpty();
      for (Field field : Fields.of(raw)) {
        if (!Members.isLeftOut(raw, field)) {
          String path = (part.path().isEmpty() ? "" : part.path() + ".") + field.getName();
          add(new Part(path, typeOf(mapper, type, field), byDefault && isData(raw, field)), seen);
        }
      }
    }
  }

  /** Any other field may be a constant, such as a comparator, that is never read from JSON. */
  private static boolean isData(Class<?> owner, Field field) {
    return owner.isRecord()
        || (!Modifier.isFinal(field.getModifiers()) && Modifier.isPublic(field.getModifiers()));
  }

  /** Whether it declares that the order of a map's entries matters. */
  boolean hasLinkedMap() {
    return parts.stream().anyMatch(part -> part.type().isTypeOrSubTypeOf(LinkedHashMap.class));
  }

  Optional<String> objection(Use use) {
    // A source's records may all leave out the field that cannot be read.
    Stream<String> unreadable =
        parts.stream()
            .filter(part -> part.byDefault() && (use != Use.READ || part.path().isEmpty()))
            .flatMap(part -> whyUnreadable(part).stream());
    Stream<String> unordered =
        parts.stream()
            .filter(part -> use == Use.KEY && isUnordered(part.type()))
            .map(
                part ->
                    "would give equal keys different bytes, by the order within "
                        + part.name()
                        + ". Declare a SortedSet, a SortedMap or a record");
    return Stream.concat(unreadable, unordered).findFirst();
  }

  /** Only Jackson knows whether it can make a type, and says so at the first attempt. */
  private Optional<String> whyUnreadable(Part part) {
    Class<?> raw = part.type().getRawClass();
    if (!part.path().isEmpty() && raw.isMemberClass() && !Modifier.isStatic(raw.getModifiers())) {
      // As a field, it is made with the object that holds it.
      return Optional.empty();
    }
    try {
      mapper.readerFor(part.type()).readValue("{}");
    } catch (InvalidDefinitionException e) {
      return Optional.of(
          "cannot read %s from JSON (%s). Make it a record, give it a constructor without arguments or a @JsonCreator, or name its subtypes with @JsonTypeInfo"
              .formatted(part.name(), e.getOriginalMessage().lines().findFirst().orElse("")));
    } catch (RuntimeException e) {
      // It is the empty object that does not fit.
      return Optional.empty();
    }
    return Optional.empty();
  }

  private boolean isUnordered(JavaType type) {
    if (type.isTypeOrSubTypeOf(JsonNode.class) || type.isTypeOrSubTypeOf(LinkedHashMap.class)) {
      return true;
    }
    if (type.isMapLikeType()) {
      JavaType keys = type.getKeyType();
      return !type.isTypeOrSubTypeOf(SortedMap.class)
          && !(mapper.isEnabled(SerializationFeature.ORDER_MAP_ENTRIES_BY_KEYS)
              && (keys.isTypeOrSubTypeOf(Comparable.class) || keys.isJavaLangObject()));
    }
    return type.isTypeOrSubTypeOf(Set.class)
        && !type.isTypeOrSubTypeOf(SortedSet.class)
        && !type.isTypeOrSubTypeOf(EnumSet.class);
  }
}
