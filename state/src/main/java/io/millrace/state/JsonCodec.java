package io.millrace.state;

import io.millrace.state.internal.Immutability;
import java.lang.reflect.Type;
import java.util.Map;
import java.util.stream.Collectors;
import tools.jackson.core.JacksonException;
import tools.jackson.core.exc.StreamConstraintsException;
import tools.jackson.core.exc.StreamReadException;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.core.util.JsonRecyclerPools;
import tools.jackson.databind.DeserializationFeature;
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
import tools.jackson.databind.type.LogicalType;

/** JSON by Jackson, with error messages that hold no content. */
final class JsonCodec<T> implements Codec<T> {
  static final ObjectMapper STRICT =
      // Workers are few and live long, and the default pool's atomics cost a tenth of each call.
      JsonMapper.builder(
              JsonFactory.builder().recyclerPool(JsonRecyclerPools.threadLocalPool()).build())
          .addModule(new QuickConstructors())
          .addModule(new RequiredPrimitives())
          .addModule(new QuickInstants())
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

  private final ObjectReader reader;
  private final ObjectWriter writer;
  private final boolean immutable;

  JsonCodec(ObjectMapper mapper, Type type) {
    reader = mapper.readerFor(mapper.constructType(type));
    writer = mapper.writerFor(mapper.constructType(type));
    immutable = type instanceof Class<?> plain && Immutability.of(plain);
  }

  @Override
  public byte[] encode(T value) {
    return writer.writeValueAsBytes(value);
  }

  @Override
  public T decode(byte[] bytes) {
    T value;
    try {
      value = reader.readValue(bytes);
    } catch (JacksonException e) {
      // No cause: Jackson's message quotes the record.
      throw new CodecException(explain(e));
    }
    if (value == null) {
      throw new CodecException("the JSON is null");
    }
    return value;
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
