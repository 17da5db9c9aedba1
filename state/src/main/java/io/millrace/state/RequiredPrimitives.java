package io.millrace.state;

import com.fasterxml.jackson.annotation.JsonAutoDetect;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.databind.BeanDescription;
import tools.jackson.databind.DeserializationConfig;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.cfg.MapperConfig;
import tools.jackson.databind.deser.ValueDeserializerModifier;
import tools.jackson.databind.deser.bean.BeanDeserializerBase;
import tools.jackson.databind.deser.std.DelegatingDeserializer;
import tools.jackson.databind.exc.MismatchedInputException;
import tools.jackson.databind.introspect.AnnotatedField;
import tools.jackson.databind.introspect.AnnotatedMember;
import tools.jackson.databind.introspect.BeanPropertyDefinition;
import tools.jackson.databind.introspect.NopAnnotationIntrospector;
import tools.jackson.databind.module.SimpleModule;
import tools.jackson.databind.util.TokenBuffer;

/** Makes JSON that leaves out a primitive field bad. Left alone, Jackson would read it as zero. */
final class RequiredPrimitives extends SimpleModule {
  /** A reader's attribute. An earlier release stored {@code {}} for a class that it found blank. */
  static final Object IN_STATE = new Object();

  private static final long serialVersionUID = 1;

  @Override
  public void setupModule(SetupContext context) {
    context.insertAnnotationIntrospector(new InConstructors());
    context.addDeserializerModifier(new InFields());
  }

  /** For records and creators, Jackson does the check itself if told to. */
  private static final class InConstructors extends NopAnnotationIntrospector {
    private static final long serialVersionUID = 1;

    @Override
    public @Nullable Boolean hasRequiredMarker(MapperConfig<?> config, AnnotatedMember member) {
      boolean ignored = member.hasAnnotation(com.fasterxml.jackson.annotation.JsonIgnore.class);
      return (member.getRawType().isPrimitive() && !ignored) ? Boolean.TRUE : null;
    }
  }

  private static final class InFields extends ValueDeserializerModifier {
    private static final long serialVersionUID = 1;

    /** A primitive that is set after construction, and the names that it goes by. */
    private record Field(String name, Class<?> type, List<String> spellings) {}

    @Override
    public ValueDeserializer<?> modifyDeserializer(
        DeserializationConfig config,
        BeanDescription.Supplier bean,
        ValueDeserializer<?> deserializer) {
      if (!(deserializer instanceof BeanDeserializerBase standard)) {
        return deserializer;
      }
      boolean blank = Members.isBlank(bean.getBeanClass());
      List<Field> fields =
          bean.get().findProperties().stream()
              .filter(
                  property ->
                      !property.hasConstructorParameter()
                          && property.couldSerialize()
                          && (blank || isPartOfTheJson(bean, property))
                          && standard.hasProperty(property.getName())
                          && property.getRawPrimaryType().isPrimitive())
              .map(
                  property ->
                      new Field(
                          property.getName(),
                          property.getRawPrimaryType(),
                          spellings(config, property)))
              .toList();
      return fields.isEmpty() ? deserializer : new Checking(deserializer, fields, blank);
    }

    /** A final field may be a constant, and a hidden one the class's own business. */
    private static boolean isPartOfTheJson(
        BeanDescription.Supplier bean, BeanPropertyDefinition property) {
      AnnotatedField field = property.getField();
      return field == null
          || property.hasSetter()
          || property.isExplicitlyIncluded()
          || (!Modifier.isFinal(field.getModifiers())
              && (field.isPublic()
                  || property.hasGetter()
                  || bean.getClassInfo().hasAnnotation(JsonAutoDetect.class)));
    }

    private static List<String> spellings(
        DeserializationConfig config, BeanPropertyDefinition property) {
      List<String> names = new ArrayList<>(List.of(property.getName()));
      var aliases =
          config
              .getAnnotationIntrospector()
              .findPropertyAliases(config, property.getPrimaryMember());
      if (aliases != null) {
        aliases.forEach(alias -> names.add(alias.getSimpleName()));
      }
      return names;
    }

    /** Reads the object twice: once for its names, and once for real. */
    private static final class Checking extends DelegatingDeserializer {
      private final List<Field> fields;
      private final boolean blank;

      Checking(ValueDeserializer<?> delegate, List<Field> fields, boolean blank) {
        super(delegate);
        this.fields = fields;
        this.blank = blank;
      }

      @Override
      protected ValueDeserializer<?> newDelegatingInstance(ValueDeserializer<?> delegate) {
        return new Checking(delegate, fields, blank);
      }

      @Override
      public Object deserialize(JsonParser parser, DeserializationContext context) {
        if (!parser.isExpectedStartObjectToken()) {
          return super.deserialize(parser, context);
        }
        TokenBuffer object = context.bufferAsCopyOfValue(parser);
        Set<String> names = new HashSet<>();
        for (JsonParser scan = object.asParserOnFirstToken(context);
            scan.nextToken() == JsonToken.PROPERTY_NAME;
            scan.skipChildren()) {
          names.add(scan.currentName());
          scan.nextToken();
        }
        boolean excused = blank && names.isEmpty() && context.getAttribute(IN_STATE) != null;
        for (Field field : fields) {
          if (!excused && Collections.disjoint(names, field.spellings())) {
            throw MismatchedInputException.from(parser, field.type(), "missing")
                .prependPath(handledType(), field.name());
          }
        }
        return super.deserialize(object.asParserOnFirstToken(context), context);
      }
    }
  }
}
