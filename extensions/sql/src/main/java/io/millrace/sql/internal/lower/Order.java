package io.millrace.sql.internal.lower;

import io.millrace.sql.internal.row.Packer;
import io.millrace.sql.internal.row.ValueFormat;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.calcite.rel.RelFieldCollation;
import org.apache.calcite.rel.type.RelDataType;

/**
 * An order of rows: by some fields, and then by the whole row, so that no tie is left to chance.
 */
public final class Order implements Comparator<Object[]> {
  private final RelFieldCollation[] parts;
  private final ValueFormat[] formats;
  private final ValueFormat whole;

  public Order(List<RelFieldCollation> parts, List<RelDataType> types) {
    this.parts = parts.toArray(RelFieldCollation[]::new);
    this.formats =
        parts.stream()
            .map(part -> ValueFormat.of(types.get(part.getFieldIndex())))
            .toArray(ValueFormat[]::new);
    this.whole = ValueFormat.ofRow(types);
  }

  @Override
  public int compare(Object[] a, Object[] b) {
    int order = compareFields(a, b);
    return order != 0 ? order : whole.compare(a, b);
  }

  /** Zero for rows that share a rank. */
  int compareFields(Object[] a, Object[] b) {
    for (int i = 0; i < parts.length; i++) {
      Object x = a[parts[i].getFieldIndex()];
      Object y = b[parts[i].getFieldIndex()];
      int order = formats[i].compare(x, y);
      if (order != 0) {
        return ((x == null || y == null) ? nullsLast(parts[i]) : parts[i].direction.isDescending())
            ? -order
            : order;
      }
    }
    return 0;
  }

  /** Bytes that sort in this order. */
  byte[] bytesOf(Object[] row) {
    Packer out = new Packer();
    for (int i = 0; i < parts.length; i++) {
      Object value = row[parts[i].getFieldIndex()];
      int start = out.put((value == null) == nullsLast(parts[i]) ? 1 : 0).size();
      formats[i].write(out, value);
      if (parts[i].direction.isDescending()) {
        out.invertFrom(start);
      }
    }
    whole.writeColumns(out, row);
    return out.toArray();
  }

  @Override
  public String toString() {
    return Stream.of(parts)
        .map(
            part ->
                part.getFieldIndex()
                    + " "
                    + part.direction.shortString
                    + (nullsLast(part) ? "" : " NULLS FIRST"))
        .collect(Collectors.joining(", "));
  }

  private static boolean nullsLast(RelFieldCollation part) {
    return part.nullDirection != RelFieldCollation.NullDirection.FIRST;
  }
}
