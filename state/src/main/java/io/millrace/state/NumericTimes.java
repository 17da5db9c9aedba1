package io.millrace.state;

import com.fasterxml.jackson.annotation.JsonFormat;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.Date;
import java.util.GregorianCalendar;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.databind.BeanDescription;
import tools.jackson.databind.BeanProperty;
import tools.jackson.databind.DeserializationConfig;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.deser.ValueDeserializerModifier;
import tools.jackson.databind.deser.std.DelegatingDeserializer;
import tools.jackson.databind.module.SimpleModule;

/**
 * Reads a time that is a number, in quotes or not, by {@link EpochTime}. Left alone, Jackson takes
 * every number for seconds, or for a {@code Date} milliseconds, whatever year that gives. A field
 * whose {@code @JsonFormat} declares the unit is left to Jackson.
 */
final class NumericTimes extends SimpleModule {
  /** A reader's attribute: a number whose unit cannot be told is read as Jackson reads it. */
  static final Object LAX = new Object();

  private static final long serialVersionUID = 1;

  private static final Pattern NUMBER = Pattern.compile("[-+]?(\\d{1,40}\\.?|\\.\\d)\\d{0,40}");
  private static final long DAY_OF_YEAR_10000 = 2_932_897;

  @Override
  public void setupModule(SetupContext context) {
    context.addDeserializerModifier(new Modifier());
  }

  // By name, so that java.sql need not be there.
  private static @Nullable Function<Instant, Object> conversionTo(Class<?> type) {
    return switch (type.getName()) {
      case "java.time.Instant" -> time -> time;
      case "java.time.OffsetDateTime" -> time -> time.atOffset(ZoneOffset.UTC);
      case "java.time.ZonedDateTime" -> time -> time.atZone(ZoneOffset.UTC);
      case "java.util.Date" -> Date::from;
      case "java.sql.Timestamp" -> time -> java.sql.Timestamp.from(time);
      case "java.util.Calendar", "java.util.GregorianCalendar" ->
          time -> GregorianCalendar.from(time.atZone(ZoneOffset.UTC));
      default -> null;
    };
  }

  private static final class Modifier extends ValueDeserializerModifier {
    private static final long serialVersionUID = 1;

    @Override
    public ValueDeserializer<?> modifyDeserializer(
        DeserializationConfig config, BeanDescription.Supplier bean, ValueDeserializer<?> found) {
      if (bean.getBeanClass() == LocalDate.class) {
        return new Days(found);
      }
      Function<Instant, Object> conversion = conversionTo(bean.getBeanClass());
      return conversion == null ? found : new Times(found, conversion, JsonFormat.Value.empty());
    }
  }

  private static final class Times extends DelegatingDeserializer {
    private final Function<Instant, Object> conversion;
    private final JsonFormat.Value format;

    Times(ValueDeserializer<?> general, Function<Instant, Object> to, JsonFormat.Value format) {
      super(general);
      this.conversion = to;
      this.format = format;
    }

    @Override
    protected ValueDeserializer<?> newDelegatingInstance(ValueDeserializer<?> changed) {
      return new Times(changed, conversion, format);
    }

    @Override
    public ValueDeserializer<?> createContextual(
        DeserializationContext context, BeanProperty property) {
      ValueDeserializer<?> general = super.createContextual(context, property).getDelegatee();
      JsonFormat.Value own = findFormatOverrides(context, property, handledType());
      // The classes from before java.time are written and read in milliseconds.
      boolean declared =
          own.getFeature(JsonFormat.Feature.READ_DATE_TIMESTAMPS_AS_NANOSECONDS) != null
              || (own.getShape().isNumeric() && !handledType().getName().startsWith("java.time."));
      return declared ? general : new Times(general, conversion, own);
    }

    @Override
    public Object deserialize(JsonParser parser, DeserializationContext context) {
      JsonToken token = parser.currentToken();
      try {
        if (token == JsonToken.VALUE_NUMBER_INT) {
          return conversion.apply(EpochTime.of(parser.getLongValue()));
        }
        if (token == JsonToken.VALUE_NUMBER_FLOAT) {
          return conversion.apply(EpochTime.of(parser.getDecimalValue()));
        }
        if (token == JsonToken.VALUE_STRING && !format.hasPattern() && isNumber(parser)) {
          BigDecimal number = new BigDecimal(parser.getString().trim());
          return conversion.apply(
              number.scale() == 0 && number.precision() < 19
                  ? EpochTime.of(number.longValue())
                  : EpochTime.of(number));
        }
      } catch (CodecException e) {
        boolean asJacksonWrites =
            token == JsonToken.VALUE_NUMBER_FLOAT && format.getShape().isNumeric();
        if (!asJacksonWrites && context.getAttribute(LAX) == null) {
          throw e;
        }
      }
      return super.deserialize(parser, context);
    }

    private static boolean isNumber(JsonParser parser) {
      String text = parser.getString();
      // The dash after the year tells the usual form at once.
      return !(text.length() > 7 && text.charAt(7) == '-') && NUMBER.matcher(text.trim()).matches();
    }
  }

  /** A date as a number counts days, so a count of seconds would be millions of years away. */
  private static final class Days extends DelegatingDeserializer {
    Days(ValueDeserializer<?> general) {
      super(general);
    }

    @Override
    protected ValueDeserializer<?> newDelegatingInstance(ValueDeserializer<?> changed) {
      return new Days(changed);
    }

    @Override
    public ValueDeserializer<?> createContextual(
        DeserializationContext context, BeanProperty property) {
      ValueDeserializer<?> checked = super.createContextual(context, property);
      return findFormatOverrides(context, property, LocalDate.class).getShape().isNumeric()
          ? checked.getDelegatee()
          : checked;
    }

    @Override
    public Object deserialize(JsonParser parser, DeserializationContext context) {
      if (parser.hasToken(JsonToken.VALUE_NUMBER_INT)
          && Math.abs(parser.getLongValue()) >= DAY_OF_YEAR_10000
          && context.getAttribute(LAX) == null) {
        throw new CodecException(
            "the unit of a date that is given as a number is days since 1970, and this one is too large");
      }
      return super.deserialize(parser, context);
    }
  }
}
