package io.millrace.connectors.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.connectors.internal.Values;
import io.millrace.connectors.row.ColumnSpec;
import io.millrace.connectors.row.ColumnType;
import io.millrace.connectors.row.ColumnType.Kind;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;
import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.format.DateType;
import org.apache.parquet.format.DecimalType;
import org.apache.parquet.format.FieldRepetitionType;
import org.apache.parquet.format.ListType;
import org.apache.parquet.format.LogicalType;
import org.apache.parquet.format.MicroSeconds;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.StringType;
import org.apache.parquet.format.TimeType;
import org.apache.parquet.format.TimeUnit;
import org.apache.parquet.format.TimestampType;
import org.apache.parquet.format.Type;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.parquet.schema.Type.Repetition;

/** A node of a Parquet schema, which a footer holds as a flat list. */
record ParquetSchema(SchemaElement element, List<ParquetSchema> children) {
  static final byte[] MAGIC = "PAR1".getBytes(UTF_8);
  static final int WIDE_DECIMAL_BYTES = 16;
  static final int MAX_LONG_DIGITS = 18;
  private static final int MAX_DEPTH = 100;

  static ParquetSchema read(Path file, Iterator<SchemaElement> flat, int depth) throws IOException {
    if (depth > MAX_DEPTH) {
      throw new UnreadableFileException(file, "nests deeper than " + MAX_DEPTH + " levels.");
    }
    SchemaElement element = flat.next();
    List<ParquetSchema> children = new ArrayList<>();
    for (int i = 0; i < element.getNum_children(); i++) {
      children.add(read(file, flat, depth + 1));
    }
    return new ParquetSchema(element, children);
  }

  static ParquetSchema of(List<ColumnSpec> columns) {
    return group(new SchemaElement("schema"), columns.stream().map(ParquetSchema::of).toList());
  }

  private static ParquetSchema of(ColumnSpec column) {
    ColumnType type = Values.declared(column.type());
    TimeUnit micros = TimeUnit.MICROS(new MicroSeconds());
    SchemaElement element =
        new SchemaElement(column.name())
            .setRepetition_type(
                column.isNullable() ? FieldRepetitionType.OPTIONAL : FieldRepetitionType.REQUIRED);
    switch (type.kind()) {
      case BOOLEAN -> element.setType(Type.BOOLEAN);
      case INT -> element.setType(Type.INT32);
      case LONG -> element.setType(Type.INT64);
      case FLOAT -> element.setType(Type.FLOAT);
      case DOUBLE -> element.setType(Type.DOUBLE);
      case BYTES -> element.setType(Type.BYTE_ARRAY);
      case STRING ->
          element
              .setType(Type.BYTE_ARRAY)
              .setConverted_type(ConvertedType.UTF8)
              .setLogicalType(LogicalType.STRING(new StringType()));
      case DATE ->
          element
              .setType(Type.INT32)
              .setConverted_type(ConvertedType.DATE)
              .setLogicalType(LogicalType.DATE(new DateType()));
      case TIME ->
          element.setType(Type.INT64).setLogicalType(LogicalType.TIME(new TimeType(false, micros)));
      case DATE_TIME, INSTANT ->
          element
              .setType(Type.INT64)
              .setConverted_type(ConvertedType.TIMESTAMP_MICROS)
              .setLogicalType(
                  LogicalType.TIMESTAMP(new TimestampType(type.kind() == Kind.INSTANT, micros)));
      case DECIMAL -> {
        element
            .setType(Type.INT64)
            .setConverted_type(ConvertedType.DECIMAL)
            .setPrecision(type.precision())
            .setScale(type.scale())
            .setLogicalType(LogicalType.DECIMAL(new DecimalType(type.scale(), type.precision())));
        if (type.precision() > MAX_LONG_DIGITS) {
          element.setType(Type.FIXED_LEN_BYTE_ARRAY).setType_length(WIDE_DECIMAL_BYTES);
        }
      }
      case STRUCT -> {
        return group(element, type.children().stream().map(ParquetSchema::of).toList());
      }
      case LIST -> {
        SchemaElement repeated =
            new SchemaElement("list").setRepetition_type(FieldRepetitionType.REPEATED);
        element
            .setConverted_type(ConvertedType.LIST)
            .setLogicalType(LogicalType.LIST(new ListType()));
        return group(element, List.of(group(repeated, List.of(of(type.element())))));
      }
    }
    return new ParquetSchema(element, List.of());
  }

  private static ParquetSchema group(SchemaElement element, List<ParquetSchema> children) {
    return new ParquetSchema(element.setNum_children(children.size()), children);
  }

  String name() {
    return element.getName();
  }

  boolean isRepeated() {
    return element.getRepetition_type() == FieldRepetitionType.REPEATED;
  }

  Stream<SchemaElement> flat() {
    return Stream.concat(Stream.of(element), children.stream().flatMap(ParquetSchema::flat));
  }

  /** The physical shape, which is all that the column library needs. */
  MessageType message() {
    return new MessageType(name(), children.stream().map(ParquetSchema::physical).toList());
  }

  private org.apache.parquet.schema.Type physical() {
    Repetition repetition = Repetition.valueOf(element.getRepetition_type().name());
    if (!children.isEmpty()) {
      return new GroupType(repetition, name(), message().getFields());
    }
    PrimitiveTypeName type =
        element.getType() == Type.BYTE_ARRAY
            ? PrimitiveTypeName.BINARY
            : PrimitiveTypeName.valueOf(element.getType().name());
    return new PrimitiveType(repetition, type, element.getType_length(), name());
  }
}
