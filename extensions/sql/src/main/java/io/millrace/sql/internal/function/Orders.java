package io.millrace.sql.internal.function;

import io.millrace.sql.SqlException;
import io.millrace.sql.internal.row.JavaValues;
import io.millrace.sql.internal.row.Types;
import io.millrace.sql.internal.row.ValueFormat;
import java.time.ZoneId;
import java.util.Comparator;
import java.util.List;
import org.apache.calcite.rel.type.RelDataType;

/** Compares values of two types as sorting, grouping and joining do. */
public final class Orders {
  private Orders() {}

  /** Both values are cast to a type that holds either. */
  public static Comparator<Object> of(RelDataType left, RelDataType right, ZoneId zone) {
    RelDataType common =
        TimeType.isInstant(left) || TimeType.isInstant(right)
            ? Library.INSTANT
            : Types.FACTORY.leastRestrictive(List.of(left, right));
    if (common == null) {
      throw new SqlException(
          "A value of type %s cannot be compared with one of type %s. CAST one of them"
              .formatted(Types.name(left), Types.name(right)));
    }
    JavaValues.Conversion first = Conversions.between(left, common, zone);
    JavaValues.Conversion second = Conversions.between(right, common, zone);
    ValueFormat order = ValueFormat.of(common);
    return (a, b) -> order.compare(first.apply(a), second.apply(b));
  }
}
