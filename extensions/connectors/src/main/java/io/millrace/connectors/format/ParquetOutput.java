package io.millrace.connectors.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.connectors.internal.TimeCounts;
import io.millrace.connectors.internal.Values;
import io.millrace.connectors.row.ColumnSpec;
import io.millrace.connectors.row.ColumnType;
import io.millrace.connectors.row.ColumnType.Kind;
import io.millrace.connectors.row.RowMapping;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.parquet.bytes.BytesUtils;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.ColumnWriteStore;
import org.apache.parquet.column.ColumnWriter;
import org.apache.parquet.column.ParquetProperties;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnOrder;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.TypeDefinedOrder;
import org.apache.parquet.format.Util;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.MessageType;
import org.jspecify.annotations.Nullable;

/** Writes a Parquet file, with dictionaries, Snappy and page checksums. */
final class ParquetOutput<T> implements RowWriter<T> {
  private static final long ROW_GROUP_BYTES = 64 << 20;
  private static final int ROWS_BETWEEN_SIZE_CHECKS = 64;
  private static final ParquetProperties PROPERTIES =
      ParquetProperties.builder().withSizeStatisticsEnabled(false).build();

  private final OutputStream out;
  private final RowMapping<T> mapping;
  private final List<SchemaElement> schema;
  private final MessageType message;
  private final List<RowGroup> groups = new ArrayList<>();
  private final Map<ColumnDescriptor, ParquetChunk> chunks = new LinkedHashMap<>();
  private @Nullable ColumnWriteStore store;
  private ColumnWriter[] leaves = {};
  private long rows;
  private long offset = ParquetSchema.MAGIC.length;

  ParquetOutput(OutputStream out, RowMapping<T> mapping) throws IOException {
    this.out = out;
    this.mapping = mapping;
    ParquetSchema root = ParquetSchema.of(mapping.columns());
    schema = root.flat().toList();
    message = root.message();
    out.write(ParquetSchema.MAGIC);
  }

  @Override
  public void write(T value) throws IOException {
    @Nullable Object[] row = Values.checked(mapping.toRow(value), mapping.columns(), true);
    ColumnWriteStore group = store != null ? store : begin();
    shred(row, mapping.columns(), 0, 0, 0, 0);
    group.endRecord();
    if (++rows % ROWS_BETWEEN_SIZE_CHECKS == 0 && heldBytes() > ROW_GROUP_BYTES) {
      flush();
    }
  }

  private ColumnWriteStore begin() {
    Iterator<SchemaElement> physical = schema.stream().filter(SchemaElement::isSetType).iterator();
    message
        .getColumns()
        .forEach(column -> chunks.put(column, new ParquetChunk(column, physical.next().getType())));
    ColumnWriteStore begun = PROPERTIES.newColumnWriteStore(message, chunks::get);
    leaves = message.getColumns().stream().map(begun::getColumnWriter).toArray(ColumnWriter[]::new);
    store = begun;
    return begun;
  }

  /** Writes fields from this leaf on, and returns the leaf after them. Null stands for all null. */
  private int shred(
      @Nullable Object @Nullable [] fields,
      List<ColumnSpec> columns,
      int first,
      int repetition,
      int definition,
      int lists) {
    int leaf = first;
    for (int i = 0; i < columns.size(); i++) {
      leaf =
          shred(
              fields == null ? null : fields[i],
              columns.get(i),
              leaf,
              repetition,
              definition,
              lists);
    }
    return leaf;
  }

  private int shred(
      @Nullable Object value, ColumnSpec column, int leaf, int repetition, int above, int lists) {
    ColumnType type = column.type();
    int definition = above + (value != null && column.isNullable() ? 1 : 0);
    if (type.kind() == Kind.STRUCT) {
      return shred((Object[]) value, type.children(), leaf, repetition, definition, lists);
    } else if (type.kind() != Kind.LIST) {
      put(leaves[leaf], value, type, repetition, definition);
      return leaf + 1;
    } else if (value == null || ((List<?>) value).isEmpty()) {
      return shred(null, type.element(), leaf, repetition, definition, lists);
    }
    int next = leaf;
    for (Object element : (List<?>) value) {
      next =
          shred(
              element,
              type.element(),
              leaf,
              next == leaf ? repetition : lists + 1,
              definition + 1,
              lists + 1);
    }
    return next;
  }

  private static void put(
      ColumnWriter leaf, @Nullable Object value, ColumnType type, int repetition, int definition) {
    if (value == null) {
      leaf.writeNull(repetition, definition);
      return;
    }
    switch (type.kind()) {
      case STRING ->
          leaf.write(
              Binary.fromConstantByteArray(((String) value).getBytes(UTF_8)),
              repetition,
              definition);
      case BYTES -> leaf.write(Binary.fromReusedByteArray((byte[]) value), repetition, definition);
      case BOOLEAN -> leaf.write((boolean) value, repetition, definition);
      case INT -> leaf.write((int) value, repetition, definition);
      case LONG -> leaf.write((long) value, repetition, definition);
      case FLOAT -> leaf.write((float) value, repetition, definition);
      case DOUBLE -> leaf.write((double) value, repetition, definition);
      case DATE -> leaf.write((int) TimeCounts.of(value), repetition, definition);
      case DECIMAL -> {
        BigInteger digits = ((BigDecimal) value).unscaledValue();
        if (Values.declared(type).precision() <= ParquetSchema.MAX_LONG_DIGITS) {
          leaf.write(digits.longValueExact(), repetition, definition);
        } else {
          ByteBuffer wide = ByteBuffer.allocate(ParquetSchema.WIDE_DECIMAL_BYTES);
          wide.putLong(digits.shiftRight(Long.SIZE).longValue()).putLong(digits.longValue());
          leaf.write(Binary.fromConstantByteArray(wide.array()), repetition, definition);
        }
      }
      default -> leaf.write(TimeCounts.of(value), repetition, definition);
    }
  }

  @Override
  public long heldBytes() {
    return store == null ? 0 : store.getBufferedSize();
  }

  @Override
  public void flush() throws IOException {
    if (store != null) {
      store.flush();
      RowGroup group = new RowGroup(new ArrayList<>(), 0, rows).setFile_offset(offset);
      for (ParquetChunk chunk : chunks.values()) {
        ColumnChunk written = chunk.writeTo(out, offset);
        offset += written.getMeta_data().getTotal_compressed_size();
        group.setTotal_byte_size(
            group.getTotal_byte_size() + written.getMeta_data().getTotal_uncompressed_size());
        group.addToColumns(written);
      }
      groups.add(group.setTotal_compressed_size(offset - group.getFile_offset()));
      store.close();
      store = null;
      leaves = new ColumnWriter[0];
      chunks.clear();
      rows = 0;
    }
    out.flush();
  }

  @Override
  public void close() throws IOException {
    try (out) {
      flush();
      ByteArrayOutputStream footer = new ByteArrayOutputStream();
      Util.writeFileMetaData(
          new FileMetaData(
                  1, schema, groups.stream().mapToLong(RowGroup::getNum_rows).sum(), groups)
              .setCreated_by("millrace version 0.1.0")
              .setColumn_orders(
                  Collections.nCopies(
                      message.getColumns().size(), ColumnOrder.TYPE_ORDER(new TypeDefinedOrder()))),
          footer);
      footer.writeTo(out);
      BytesUtils.writeIntLittleEndian(out, footer.size());
      out.write(ParquetSchema.MAGIC);
    }
  }
}
