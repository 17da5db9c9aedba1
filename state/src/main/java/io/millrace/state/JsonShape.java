package io.millrace.state;

import com.fasterxml.jackson.annotation.JsonAlias;
import com.fasterxml.jackson.annotation.JsonSubTypes;
import io.millrace.state.internal.CodecShape;
import io.millrace.state.internal.CodecShape.Part;
import io.millrace.state.internal.CodecShape.Reading;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.BeanDescription;
import tools.jackson.databind.BeanProperty;
import tools.jackson.databind.DeserializationConfig;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.ObjectMapper;
import tools.jackson.databind.introspect.AnnotatedClass;
import tools.jackson.databind.introspect.BeanPropertyDefinition;
import tools.jackson.databind.introspect.ClassIntrospector;
import tools.jackson.databind.jsonFormatVisitors.JsonFormatVisitorWrapper;
import tools.jackson.databind.jsonFormatVisitors.JsonObjectFormatVisitor;
import tools.jackson.databind.jsonFormatVisitors.JsonStringFormatVisitor;
import tools.jackson.databind.util.ClassUtil;

/** Asks Jackson which fields it writes for a type. One thread owns it. */
final class JsonShape {
  /** A manifest is one record, and types that refer to each other have very many paths. */
  private static final int MAX_OBJECTS = 100;

  private static final int MAX_DEPTH = 16;

  private static final Set<Class<?>> WHOLE_NUMBERS =
      Set.of(Byte.class, Short.class, Integer.class, Long.class, BigInteger.class);

  private final ObjectMapper mapper;
  private final List<JavaType> enclosing = new ArrayList<>();
  private int objects;

  private JsonShape(ObjectMapper mapper) {
    this.mapper = mapper;
  }

  static CodecShape of(ObjectMapper mapper, JavaType type) {
    return new JsonShape(mapper).shapeOf(type);
  }

  private CodecShape shapeOf(JavaType type) {
    if (enclosing.size() == MAX_DEPTH || enclosing.contains(type)) {
      return CodecShape.UNKNOWN;
    }
    enclosing.add(type);
    try {
      return describe(type);
    } catch (JacksonException e) {
      // A type that Jackson cannot write is refused elsewhere, with its cause.
      return CodecShape.UNKNOWN;
    } finally {
      enclosing.remove(enclosing.size() - 1);
    }
  }

  private CodecShape describe(JavaType type) {
    Class<?> raw =
        type.isPrimitive() ? ClassUtil.wrapperType(type.getRawClass()) : type.getRawClass();
    if (type.isReferenceType()) {
      return shapeOf(type.getContentType());
    }
    if (type.isContainerType() && raw != byte[].class && raw != char[].class) {
      return new CodecShape(
          type.isMapLikeType() ? "map" : "list",
          List.of(Part.of("#0", shapeOf(type.getContentType()))));
    }
    if (raw == Object.class || objects == MAX_OBJECTS) {
      return CodecShape.UNKNOWN;
    }
    if (!raw.isEnum() && (raw.isArray() || ClassUtil.isJDKClass(raw))) {
      return new CodecShape(nameOf(raw), List.of());
    }
    objects++;
    return ofOwnClass(type);
  }

  private static String nameOf(Class<?> simple) {
    if (WHOLE_NUMBERS.contains(simple)) {
      return CodecShape.WHOLE_NUMBER;
    }
    if (simple == Float.class || simple == Double.class) {
      return CodecShape.FRACTION;
    }
    return simple == BigDecimal.class ? CodecShape.DECIMAL : simple.getSimpleName();
  }

  private CodecShape ofOwnClass(JavaType type) {
    DeserializationConfig config = mapper.deserializationConfig();
    ClassIntrospector classes = config.classIntrospectorInstance();
    AnnotatedClass annotated = classes.introspectClassAnnotations(type);
    JsonSubTypes named = annotated.getAnnotation(JsonSubTypes.class);
    List<Class<?>> subtypes =
        (named != null
                ? Stream.of(named.value()).<Class<?>>map(JsonSubTypes.Type::value)
                : Stream.ofNullable(type.getRawClass().getPermittedSubclasses())
                    .flatMap(Stream::of))
            .filter(subtype -> !type.isEnumType() && type.isTypeOrSuperTypeOf(subtype))
            .toList();
    if (type.isAbstract() && !subtypes.isEmpty()) {
      return new CodecShape(
          "one of",
          subtypes.stream()
              .map(each -> Part.of(each.getSimpleName(), shapeOf(mapper.constructType(each))))
              .toList());
    }

    Written written = new Written();
    mapper.acceptJsonFormatVisitor(type, written);
    if (type.isEnumType()) {
      return new CodecShape(
          CodecShape.ENUM,
          written.constants.stream()
              .sorted()
              .map(name -> Part.of(name, CodecShape.UNKNOWN))
              .toList());
    }
    if (written.fields.isEmpty()) {
      // It has a serializer of its own, or the value's class decides.
      return CodecShape.UNKNOWN;
    }
    Set<String> read = namesRead(classes.introspectForDeserialization(type, annotated));
    return new CodecShape(
        CodecShape.OBJECT, written.fields.stream().map(it -> partOf(it, read)).toList());
  }

  private static Set<String> namesRead(BeanDescription bean) {
    return bean.findProperties().stream()
        .filter(BeanPropertyDefinition::couldDeserialize)
        .map(BeanPropertyDefinition::getName)
        .collect(Collectors.toSet());
  }

  private Part partOf(BeanProperty field, Set<String> read) {
    JsonAlias aliases = field.getAnnotation(JsonAlias.class);
    boolean required =
        field.getType().isPrimitive()
            && mapper.isEnabled(DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES);
    return new Part(
        field.getName(),
        aliases == null ? List.of() : List.of(aliases.value()),
        // With a builder, none is read by the class itself.
        !read.isEmpty() && !read.contains(field.getName())
            ? Reading.IGNORED
            : required ? Reading.REQUIRED : Reading.OPTIONAL,
        shapeOf(field.getType()));
  }

  /** What one class's serializer says of itself. */
  private static final class Written extends JsonFormatVisitorWrapper.Base {
    final List<BeanProperty> fields = new ArrayList<>();
    final Set<String> constants = new HashSet<>();

    @Override
    public JsonObjectFormatVisitor expectObjectFormat(JavaType type) {
      return new JsonObjectFormatVisitor.Base(getContext()) {
        @Override
        public void property(BeanProperty field) {
          fields.add(field);
        }

        @Override
        public void optionalProperty(BeanProperty field) {
          fields.add(field);
        }
      };
    }

    @Override
    public @Nullable JsonStringFormatVisitor expectStringFormat(JavaType type) {
      return new JsonStringFormatVisitor.Base() {
        @Override
        public void enumTypes(Set<String> names) {
          constants.addAll(names);
        }
      };
    }
  }
}
