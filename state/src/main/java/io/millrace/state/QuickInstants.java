package io.millrace.state;

import com.fasterxml.jackson.annotation.JsonFormat;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.databind.BeanDescription;
import tools.jackson.databind.BeanProperty;
import tools.jackson.databind.DeserializationConfig;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.SerializationContext;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.ValueSerializer;
import tools.jackson.databind.deser.ValueDeserializerModifier;
import tools.jackson.databind.deser.std.DelegatingDeserializer;
import tools.jackson.databind.ext.javatime.deser.InstantDeserializer;
import tools.jackson.databind.ext.javatime.ser.InstantSerializer;
import tools.jackson.databind.module.SimpleModule;
import tools.jackson.databind.module.SimpleSerializers;
import tools.jackson.databind.ser.std.StdScalarSerializer;

/**
 * Reads and writes the usual form of an instant, {@code 2024-01-01T12:00:00.250Z}, directly. The
 * general parser takes longer over one such field than Jackson does over the rest of a small
 * record. Any other text, and any field with a format of its own, is left to Jackson.
 */
final class QuickInstants extends SimpleModule {
  private static final long serialVersionUID = 1;

  private static final String UP_TO_SECONDS = "0000-00-00T00:00:00";
  private static final int NANO_DIGITS = 9;
  private static final long SECOND_OF_YEAR_10000 = 253_402_300_800L;

  @Override
  public void setupModule(SetupContext context) {
    context.addDeserializerModifier(new Modifier());
    context.addSerializers(new SimpleSerializers().addSerializer(Instant.class, new Printer()));
  }

  /** Null unless the text has the usual form, and is a time that exists. */
  static @Nullable Instant parse(String text) {
    int point = UP_TO_SECONDS.length();
    int fractionDigits = Math.max(0, text.length() - point - 2);
    if (!hasUsualForm(text) || fractionDigits > NANO_DIGITS) {
      return null;
    }
    int nanos = number(text, point + 1, fractionDigits);
    for (int digits = fractionDigits; digits < NANO_DIGITS; digits++) {
      nanos *= 10;
    }
    try {
      return LocalDateTime.of(
              number(text, 0, 4),
              number(text, 5, 2),
              number(text, 8, 2),
              number(text, 11, 2),
              number(text, 14, 2),
              number(text, 17, 2),
              nanos)
          .toInstant(ZoneOffset.UTC);
    } catch (DateTimeException e) {
      return null;
    }
  }

  /** The same text as {@link Instant#toString}. */
  static String print(Instant instant) {
    long second = instant.getEpochSecond();
    if (second < 0 || second >= SECOND_OF_YEAR_10000) {
      return instant.toString();
    }
    LocalDateTime time = LocalDateTime.ofEpochSecond(second, 0, ZoneOffset.UTC);
    char[] text = (UP_TO_SECONDS + ".000000000Z").toCharArray();
    int point = UP_TO_SECONDS.length();
    int nanos = instant.getNano();
    digits(text, 3, time.getYear());
    digits(text, 6, time.getMonthValue());
    digits(text, 9, time.getDayOfMonth());
    digits(text, 12, time.getHour());
    digits(text, 15, time.getMinute());
    digits(text, 18, time.getSecond());
    digits(text, point + NANO_DIGITS, nanos);
    int end = point + (nanos == 0 ? 0 : nanos % 1_000_000 == 0 ? 4 : nanos % 1000 == 0 ? 7 : 10);
    text[end] = 'Z';
    return new String(text, 0, end + 1);
  }

  private static void digits(char[] text, int last, int number) {
    for (int at = last, left = number; left > 0; at--, left /= 10) {
      text[at] = (char) ('0' + left % 10);
    }
  }

  private static boolean hasUsualForm(String text) {
    int point = UP_TO_SECONDS.length();
    int last = text.length() - 1;
    if (last < point || last == point + 1 || text.charAt(last) != 'Z') {
      return false;
    }
    for (int at = 0; at < last; at++) {
      char wanted = at < point ? UP_TO_SECONDS.charAt(at) : at == point ? '.' : '0';
      char found = text.charAt(at);
      if (wanted == '0' ? found < '0' || found > '9' : found != wanted) {
        return false;
      }
    }
    return true;
  }

  private static int number(String text, int from, int digits) {
    int number = 0;
    for (int at = from; at < from + digits; at++) {
      number = 10 * number + text.charAt(at) - '0';
    }
    return number;
  }

  private static final class Modifier extends ValueDeserializerModifier {
    private static final long serialVersionUID = 1;

    @Override
    public ValueDeserializer<?> modifyDeserializer(
        DeserializationConfig config, BeanDescription.Supplier bean, ValueDeserializer<?> found) {
      return InstantDeserializer.INSTANT.equals(found) ? new Shortcut(found) : found;
    }
  }

  private static final class Shortcut extends DelegatingDeserializer {
    Shortcut(ValueDeserializer<?> general) {
      super(general);
    }

    /** Jackson calls this when a field's annotations have changed how it is read. */
    @Override
    protected ValueDeserializer<?> newDelegatingInstance(ValueDeserializer<?> changed) {
      return changed;
    }

    @Override
    public Object deserialize(JsonParser parser, DeserializationContext context) {
      Instant quick = parser.hasToken(JsonToken.VALUE_STRING) ? parse(parser.getString()) : null;
      return quick != null ? quick : super.deserialize(parser, context);
    }
  }

  private static final class Printer extends StdScalarSerializer<Instant> {
    Printer() {
      super(Instant.class);
    }

    @Override
    public ValueSerializer<?> createContextual(
        SerializationContext context, BeanProperty property) {
      return JsonFormat.Value.empty().equals(findFormatOverrides(context, property, Instant.class))
          ? this
          : InstantSerializer.INSTANCE.createContextual(context, property);
    }

    @Override
    public void serialize(Instant instant, JsonGenerator json, SerializationContext context) {
      json.writeString(print(instant));
    }
  }
}
