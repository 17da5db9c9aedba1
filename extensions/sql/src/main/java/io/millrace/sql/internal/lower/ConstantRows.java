package io.millrace.sql.internal.lower;

import io.millrace.connect.Guarantee;
import io.millrace.connect.SourceConnector;
import io.millrace.connect.Split;
import io.millrace.connect.SplitReader;
import io.millrace.sql.internal.code.Field;
import io.millrace.sql.internal.row.Format;
import io.millrace.sql.internal.row.Packed;
import io.millrace.state.Codec;
import java.time.InstantSource;
import java.util.List;
import java.util.ListIterator;

/** A bounded source of rows that are in memory. */
public record ConstantRows(List<Object[]> rows, List<Field> fields)
    implements SourceConnector<Object[], String, Object[]> {
  private static final int BYTES_PER_FIELD = 16;

  @Override
  public String description() {
    return rows.size() + " constant rows";
  }

  @Override
  public Guarantee guarantee() {
    return Guarantee.EXACTLY_ONCE;
  }

  @Override
  public boolean isBounded() {
    return true;
  }

  @Override
  public List<Split> splits() {
    return List.of(new Split("rows"));
  }

  @Override
  public SplitReader<Object[]> open(Split split, Split.Position after, InstantSource clock) {
    ListIterator<Object[]> rest = rows.listIterator((int) Math.min(rows.size(), after.number()));
    return batch -> {
      while (rest.hasNext() && !batch.isFull()) {
        batch.add(rest.next(), BYTES_PER_FIELD * fields.size(), rest.nextIndex(), 0);
      }
      return rest.hasNext() ? SplitReader.Next.MORE : SplitReader.Next.END;
    };
  }

  @Override
  public Codec<String> keyCodec() {
    return Codec.string();
  }

  @Override
  public Codec<Object[]> valueCodec() {
    Format format = Format.ofRow(fields.stream().map(Field::type).toList());
    return Packed.immutable("SQL rows", format::writeColumns, format::readColumns);
  }

  @Override
  public Object[] value(Object[] row) {
    return row;
  }
}
