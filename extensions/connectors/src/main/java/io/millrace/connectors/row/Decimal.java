package io.millrace.connectors.row;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Declares the digits of a record's {@code BigDecimal}. A value with more is refused, not rounded.
 *
 * <pre>{@code
 * record Payment(String id, @Decimal(precision = 12, scale = 2) BigDecimal amount) {}
 * }</pre>
 */
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.RECORD_COMPONENT)
public @interface Decimal {
  int precision();

  int scale();
}
