package io.millrace.connectors.format;

import io.millrace.connectors.internal.TimeCounts;
import io.millrace.connectors.internal.Values;
import io.millrace.connectors.row.ColumnSpec;
import io.millrace.connectors.row.ColumnType;
import io.millrace.connectors.row.RowMapping;
import java.io.IOException;
import java.io.OutputStream;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;
import org.apache.avro.file.CodecFactory;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.io.DatumWriter;
import org.apache.avro.io.Encoder;
import org.jspecify.annotations.Nullable;

/** Writes an Avro container file, compressed with Snappy. */
final class AvroOutput<T> implements RowWriter<T> {
  private static final Pattern NAME = Pattern.compile("[A-Za-z_]\\w*");

  private final RowMapping<T> mapping;
  private final DataFileWriter<Object[]> avro;

  AvroOutput(OutputStream out, RowMapping<T> mapping) throws IOException {
    this.mapping = mapping;
    avro = new DataFileWriter<>(new Rows(mapping.columns())).setCodec(CodecFactory.snappyCodec());
    avro.create(record("Row", mapping.columns()), out);
  }

  private static Schema record(String name, List<ColumnSpec> columns) {
    List<Schema.Field> fields = new ArrayList<>();
    for (ColumnSpec column : columns) {
      if (!NAME.matcher(column.name()).matches()) {
        throw new IllegalArgumentException(
            "Avro names have only ASCII letters, digits and '_'. Rename the column '"
                + column.name()
                + "'.");
      }
      fields.add(
          new Schema.Field(
              column.name(),
              schema(name + "_" + fields.size(), column),
              null,
              column.isNullable() ? Schema.Field.NULL_DEFAULT_VALUE : null));
    }
    return Schema.createRecord(name, null, "io.millrace", false, fields);
  }

  private static Schema schema(String name, ColumnSpec column) {
    ColumnType type = Values.declared(column.type());
    Schema schema =
        switch (type.kind()) {
          case STRING, BOOLEAN, INT, LONG, FLOAT, DOUBLE, BYTES ->
              Schema.create(Schema.Type.valueOf(type.kind().name()));
          case DECIMAL ->
              LogicalTypes.decimal(type.precision(), type.scale())
                  .addToSchema(Schema.create(Schema.Type.BYTES));
          case DATE -> LogicalTypes.date().addToSchema(Schema.create(Schema.Type.INT));
          case TIME -> LogicalTypes.timeMicros().addToSchema(Schema.create(Schema.Type.LONG));
          case DATE_TIME ->
              LogicalTypes.localTimestampMicros().addToSchema(Schema.create(Schema.Type.LONG));
          case INSTANT ->
              LogicalTypes.timestampMicros().addToSchema(Schema.create(Schema.Type.LONG));
          case LIST -> Schema.createArray(schema(name, type.element()));
          case STRUCT -> record(name, type.children());
        };
    return column.isNullable()
        ? Schema.createUnion(Schema.create(Schema.Type.NULL), schema)
        : schema;
  }

  @Override
  public void write(T value) throws IOException {
    avro.append(Values.checked(mapping.toRow(value), mapping.columns(), true));
  }

  @Override
  public void flush() throws IOException {
    avro.flush();
  }

  @Override
  public void close() throws IOException {
    avro.close();
  }

  private record Rows(List<ColumnSpec> columns) implements DatumWriter<Object[]> {
    @Override
    public void setSchema(Schema schema) {}

    @Override
    public void write(Object[] row, Encoder out) throws IOException {
      for (int i = 0; i < row.length; i++) {
        value(row[i], columns.get(i), out);
      }
    }

    private static void value(@Nullable Object value, ColumnSpec column, Encoder out)
        throws IOException {
      if (column.isNullable()) {
        out.writeIndex(value == null ? 0 : 1);
      }
      if (value == null) {
        return;
      }
      switch (column.type().kind()) {
        case STRING -> out.writeString((String) value);
        case BOOLEAN -> out.writeBoolean((Boolean) value);
        case INT, LONG -> out.writeLong(((Number) value).longValue());
        case FLOAT -> out.writeFloat((Float) value);
        case DOUBLE -> out.writeDouble((Double) value);
        case DECIMAL -> out.writeBytes(((BigDecimal) value).unscaledValue().toByteArray());
        case DATE, TIME, DATE_TIME, INSTANT -> out.writeLong(TimeCounts.of(value));
        case BYTES -> out.writeBytes((byte[]) value);
        case STRUCT -> new Rows(column.type().children()).write((Object[]) value, out);
        case LIST -> {
          out.writeArrayStart();
          out.setItemCount(((List<?>) value).size());
          for (Object element : (List<?>) value) {
            out.startItem();
            value(element, column.type().element(), out);
          }
          out.writeArrayEnd();
        }
      }
    }
  }
}
