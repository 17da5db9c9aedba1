package io.millrace.connectors.format;

import static java.util.Objects.requireNonNull;

import io.millrace.connectors.row.RowMapping;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.column.page.PageReader;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.Util;
import org.apache.parquet.io.ColumnIOFactory;
import org.apache.parquet.io.RecordReader;
import org.apache.parquet.io.api.GroupConverter;
import org.apache.parquet.io.api.RecordMaterializer;
import org.jspecify.annotations.Nullable;

/**
 * Reads the wanted columns of a Parquet file. Apache Parquet decodes the footer, the pages and the
 * records; only finding them in the file is done here, since its own file reader needs Hadoop.
 */
final class ParquetInput<T> extends TypedInput<T> {
  private static final int TRAILER_BYTES = 8;
  private static final Object[] NO_FIELDS = {};

  private final SeekableByteChannel channel;
  private final Deque<RowGroup> groups = new ArrayDeque<>();
  private @Nullable ParquetSchema wanted;
  private @Nullable String createdBy;
  private @Nullable RecordReader<@Nullable Object[]> records;
  private long leftInGroup;

  ParquetInput(Path file, RowMapping<T> mapping, Options options) throws IOException {
    super(file, mapping, options);
    channel = Files.newByteChannel(file);
  }

  @Override
  void start(long rows) throws IOException {
    FileMetaData footer = footer();
    ParquetSchema root = ParquetSchema.read(file, footer.getSchema().iterator(), 0);
    match(root.children().stream().map(ParquetSchema::name).toList());
    List<ParquetSchema> fields = new ArrayList<>();
    for (int i = 0; i < fieldOf.length; i++) {
      if (fieldOf[i] >= 0) {
        fields.add(root.children().get(fieldOf[i]));
        fieldOf[i] = fields.size() - 1;
      }
    }
    wanted = new ParquetSchema(root.element(), fields);
    createdBy = footer.getCreated_by();
    groups.addAll(footer.getRow_groups());
    long left = rows;
    while (!groups.isEmpty() && groups.getFirst().getNum_rows() <= left) {
      left -= groups.removeFirst().getNum_rows();
    }
    for (; left > 0; left--) {
      if (read() == null) {
        throw new EOFException();
      }
    }
  }

  private FileMetaData footer() throws IOException {
    long end = channel.size() - TRAILER_BYTES;
    byte[] trailer =
        end < 0
            ? new byte[TRAILER_BYTES]
            : ParquetPages.from(channel, end).readNBytes(TRAILER_BYTES);
    if (!Arrays.equals(trailer, 4, TRAILER_BYTES, ParquetSchema.MAGIC, 0, 4)) {
      throw new UnreadableFileException(
          file, "has no Parquet footer: it is cut short, encrypted or in another format.");
    }
    int length = ByteBuffer.wrap(trailer).order(ByteOrder.LITTLE_ENDIAN).getInt();
    return Util.readFileMetaData(ParquetPages.from(channel, end - length));
  }

  @Override
  @Nullable Object @Nullable [] read() throws IOException {
    while (leftInGroup == 0) {
      if (groups.isEmpty()) {
        return null;
      }
      open(groups.removeFirst());
    }
    leftInGroup--;
    budget.startRow();
    return records == null ? NO_FIELDS : records.read();
  }

  private void open(RowGroup group) throws IOException {
    leftInGroup = group.getNum_rows();
    ParquetSchema schema = requireNonNull(wanted);
    if (leftInGroup == 0 || schema.children().isEmpty()) {
      return;
    }
    Map<List<String>, ColumnMetaData> chunks = new HashMap<>();
    for (ColumnChunk chunk : group.getColumns()) {
      ColumnMetaData column = chunk.getMeta_data();
      if (!ParquetPages.CODECS.contains(column.getCodec())) {
        throw new UnreadableFileException(
            file,
            "is compressed with "
                + column.getCodec()
                + ". Write it with one of "
                + ParquetPages.CODECS
                + ".");
      }
      chunks.put(column.getPath_in_schema(), column);
    }
    AtomicLong heldBytes = new AtomicLong();
    PageReadStore pages =
        new PageReadStore() {
          @Override
          public PageReader getPageReader(ColumnDescriptor column) {
            return new ParquetPages(
                channel, requireNonNull(chunks.get(List.of(column.getPath()))), heldBytes);
          }

          @Override
          public long getRowCount() {
            return group.getNum_rows();
          }
        };
    records =
        new ColumnIOFactory(createdBy)
            .getColumnIO(schema.message())
            .getRecordReader(pages, new Rows(schema, budget));
  }

  @Override
  public void close() throws IOException {
    channel.close();
  }

  private static final class Rows extends RecordMaterializer<@Nullable Object[]> {
    private final GroupConverter root;
    private @Nullable Object[] current = NO_FIELDS;

    Rows(ParquetSchema schema, RowBudget budget) {
      root = new ParquetGroup(schema, budget, fields -> current = fields);
    }

    @Override
    public @Nullable Object[] getCurrentRecord() {
      return current;
    }

    @Override
    public GroupConverter getRootConverter() {
      return root;
    }
  }
}
