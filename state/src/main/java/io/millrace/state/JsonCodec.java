package io.millrace.state;

import io.millrace.state.internal.Immutability;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.exc.StreamConstraintsException;
import tools.jackson.core.exc.StreamReadException;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.core.util.JsonRecyclerPools;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.MapperFeature;
import tools.jackson.databind.ObjectMapper;
import tools.jackson.databind.ObjectReader;
import tools.jackson.databind.ObjectWriter;
import tools.jackson.databind.SerializationFeature;
import tools.jackson.databind.cfg.CoercionAction;
import tools.jackson.databind.cfg.CoercionInputShape;
import tools.jackson.databind.cfg.DateTimeFeature;
import tools.jackson.databind.exc.InvalidDefinitionException;
import tools.jackson.databind.exc.MismatchedInputException;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.module.SimpleModule;
import tools.jackson.databind.type.LogicalType;

/** JSON by Jackson, with error messages that hold no content. */
final class JsonCodec<T> implements Codec<T> {
  static final ObjectMapper STRICT = mapper(new VisibleFields(false));

  /** Three bytes of JSON can take a hundred as objects, and this many fit a small heap. */
  private static final int MAX_TOKENS = 2_000_000;

  /** Apart, since topics do not need it. */
  static final class AllFields {
    static final ObjectMapper MAPPER = mapper(new VisibleFields(true));

    private AllFields() {}
  }

  private final ObjectReader reader;
  private final ObjectWriter writer;
  private final @Nullable ObjectWriter ofSubtypes;
  private final int maxTokens;
  private final boolean immutable;

  private JsonCodec(
      ObjectReader reader, ObjectWriter writer, @Nullable ObjectWriter ofSubtypes, int maxTokens) {
    this.maxTokens = maxTokens;
    this.reader = reader;
    this.writer = writer;
    this.ofSubtypes = ofSubtypes;
    this.immutable = Immutability.of(reader.getValueType().getRawClass());
  }

  static <T> JsonCodec<T> forTopics(ObjectMapper mapper, JavaType type, boolean ownMapper) {
    return new JsonCodec<>(
        mapper.readerFor(type),
        mapper.writerFor(type),
        mapper.writer(),
        ownMapper ? Integer.MAX_VALUE : MAX_TOKENS);
  }

  static <T> JsonCodec<T> forState(ObjectMapper mapper, JavaType type, boolean keepsMapOrder) {
    ObjectWriter writer = mapper.writerFor(type);
    return new JsonCodec<>(
        mapper.readerFor(type).withAttribute(RequiredPrimitives.IN_STATE, true),
        keepsMapOrder ? writer.without(SerializationFeature.ORDER_MAP_ENTRIES_BY_KEYS) : writer,
        null,
        // State must give back whatever it has taken.
        Integer.MAX_VALUE);
  }

  /** The same, which takes a number for a time even if its unit cannot be told. */
  JsonCodec<T> lax() {
    return new JsonCodec<>(
        reader.withAttribute(NumericTimes.LAX, true), writer, ofSubtypes, maxTokens);
  }

  private static ObjectMapper mapper(VisibleFields fields) {
    // Workers are few and live long, and the default pool's atomics cost a tenth of each call.
    return JsonMapper.builder(
            JsonFactory.builder().recyclerPool(JsonRecyclerPools.threadLocalPool()).build())
        .addModule(fields)
        .addModule(new SortedFields())
        .addModule(new SimpleModule("sets").addAbstractTypeMapping(Set.class, LinkedHashSet.class))
        .addModule(new QuickConstructors())
        .addModule(new RequiredPrimitives())
        // A later module's reader lies inside an earlier one's.
        .addModule(new NumericTimes())
        .addModule(new QuickInstants())
        .enable(MapperFeature.ALLOW_FINAL_FIELDS_AS_MUTATORS)
        .disable(DeserializationFeature.ACCEPT_FLOAT_AS_INT)
        .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
        .enable(DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES)
        .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
        .withCoercionConfig(
            LogicalType.Integer,
            rule -> rule.setCoercion(CoercionInputShape.EmptyString, CoercionAction.Fail))
        // Equal keys need equal bytes, and a stored time must come back with its own offset.
        .enable(SerializationFeature.ORDER_MAP_ENTRIES_BY_KEYS)
        .disable(SerializationFeature.FAIL_ON_ORDER_MAP_BY_INCOMPARABLE_KEY)
        .disable(DateTimeFeature.ADJUST_DATES_TO_CONTEXT_TIME_ZONE)
        .enable(DateTimeFeature.WRITE_DATES_WITH_ZONE_ID)
        .build();
  }

  @Override
  public byte[] encode(T value) {
    byte[] bytes = writer.writeValueAsBytes(value);
    // An interface without getters has no fields of its own to write.
    return ofSubtypes != null && bytes.length == 2 && bytes[0] == '{'
        ? ofSubtypes.writeValueAsBytes(value)
        : bytes;
  }

  @Override
  public T decode(byte[] bytes) {
    return decode(bytes, 0, bytes.length);
  }

  @Override
  public T decode(byte[] bytes, int offset, int length) {
    T value;
    try {
      if (length > maxTokens) {
        requireFewTokens(bytes, offset, length);
      }
      value = reader.readValue(bytes, offset, length);
    } catch (InvalidDefinitionException e) {
      // The class is at fault, and the record is not.
      throw new CodecUnavailableException(
          "Codec.json cannot read a part of %s (%s)"
              .formatted(reader.getValueType().getRawClass().getName(), e.getOriginalMessage()),
          new CodecException(explain(e)));
    } catch (JacksonException e) {
      // No cause: Jackson's message quotes the record.
      throw new CodecException(explain(e));
    }
    if (value == null) {
      throw new CodecException("the JSON is null");
    }
    return value;
  }

  private void requireFewTokens(byte[] bytes, int offset, int length) {
    try (JsonParser parser = reader.createParser(bytes, offset, length)) {
      for (int tokens = 1; parser.nextToken() != null; tokens++) {
        if (tokens > maxTokens) {
          throw new CodecException("the JSON has more than " + maxTokens + " tokens");
        }
      }
    }
  }

  private static String explain(JacksonException e) {
    String path =
        e.getPath().stream()
            .filter(step -> step.getPropertyName() != null && !(step.from() instanceof Map))
            .map(JacksonException.Reference::getPropertyName)
            .collect(Collectors.joining("."));
    String place = path.isEmpty() ? "the JSON" : "JSON field '" + path + "'";
    if (e instanceof InvalidDefinitionException || e instanceof StreamConstraintsException) {
      return e.getOriginalMessage();
    }
    if (e.getCause() instanceof CodecException refusal) {
      return place + " is refused: " + refusal.getMessage();
    }
    if (e instanceof MismatchedInputException mismatch && mismatch.getTargetType() != null) {
      return place + " is missing or is not a valid " + mismatch.getTargetType().getSimpleName();
    }
    return place
        + (e instanceof StreamReadException
            ? " is malformed or out of range"
            : " does not fit the type");
  }

  @Override
  public String format() {
    // Not the class name: renaming a class leaves its stored JSON readable.
    return "json";
  }

  @Override
  public boolean isImmutable() {
    return immutable;
  }
}
