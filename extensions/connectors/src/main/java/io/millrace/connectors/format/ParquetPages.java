package io.millrace.connectors.format;

import com.github.luben.zstd.Zstd;
import java.io.BufferedInputStream;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.SeekableByteChannel;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.zip.CRC32;
import java.util.zip.GZIPInputStream;
import net.jpountz.lz4.LZ4Factory;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.page.DataPage;
import org.apache.parquet.column.page.DataPageV1;
import org.apache.parquet.column.page.DataPageV2;
import org.apache.parquet.column.page.DictionaryPage;
import org.apache.parquet.column.page.PageReader;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.DataPageHeaderV2;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.Type;
import org.apache.parquet.format.Util;
import org.jspecify.annotations.Nullable;
import org.xerial.snappy.Snappy;

/** Reads one column of a row group a page at a time, so that a large group takes little memory. */
final class ParquetPages implements PageReader {
  static final Set<CompressionCodec> CODECS =
      EnumSet.of(
          CompressionCodec.UNCOMPRESSED,
          CompressionCodec.SNAPPY,
          CompressionCodec.GZIP,
          CompressionCodec.ZSTD,
          CompressionCodec.LZ4_RAW);

  /** What the library and {@link ParquetLeaf} keep for each text of a dictionary. */
  private static final int BYTES_PER_TEXT = 100;

  private final ColumnMetaData column;
  private final InputStream in;
  private @Nullable PageHeader pending;
  private long valuesRead;

  /** Of all the row group's columns: their dictionaries and their current pages. */
  private final AtomicLong heldBytes;

  private long pageBytes;

  ParquetPages(SeekableByteChannel channel, ColumnMetaData column, AtomicLong heldBytes) {
    this.heldBytes = heldBytes;
    this.column = column;
    long dictionary = column.getDictionary_page_offset();
    long data = column.getData_page_offset();
    in = from(channel, dictionary > 0 && dictionary < data ? dictionary : data);
  }

  /** A stream with a position of its own, since the columns share one channel. */
  static InputStream from(SeekableByteChannel channel, long start) {
    return new BufferedInputStream(
        new BulkInput() {
          private long position = start;

          @Override
          public int read(byte[] target, int offset, int length) throws IOException {
            int count = channel.position(position).read(ByteBuffer.wrap(target, offset, length));
            position += Math.max(count, 0);
            return count;
          }
        });
  }

  @Override
  public long getTotalValueCount() {
    return column.getNum_values();
  }

  @Override
  public @Nullable DictionaryPage readDictionaryPage() {
    try {
      PageHeader header = Util.readPageHeader(in);
      if (!header.isSetDictionary_page_header()) {
        pending = header;
        return null;
      }
      // The library makes room for as many as are claimed.
      if (header.getDictionary_page_header().getNum_values() > header.getUncompressed_page_size()) {
        throw new IOException("A dictionary claims more values than it has bytes");
      }
      long texts =
          column.getType() == Type.BYTE_ARRAY
              ? header.getDictionary_page_header().getNum_values()
              : 0;
      hold(sizeOf(header) + texts * BYTES_PER_TEXT);
      return new DictionaryPage(
          expanded(body(header), header.getUncompressed_page_size()),
          header.getDictionary_page_header().getNum_values(),
          encoding(header.getDictionary_page_header().getEncoding()));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public @Nullable DataPage readPage() {
    try {
      while (valuesRead < column.getNum_values()) {
        PageHeader header = pending != null ? pending : Util.readPageHeader(in);
        pending = null;
        hold(sizeOf(header) - pageBytes);
        pageBytes = sizeOf(header);
        byte[] body = body(header);
        if (header.isSetData_page_header() || header.isSetData_page_header_v2()) {
          DataPage page =
              header.isSetData_page_header() ? first(header, body) : second(header, body);
          valuesRead += page.getValueCount();
          return page;
        }
      }
      return null;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private DataPage first(PageHeader header, byte[] body) throws IOException {
    DataPageHeader data = header.getData_page_header();
    int size = header.getUncompressed_page_size();
    return new DataPageV1(
        expanded(body, size),
        data.getNum_values(),
        size,
        null,
        encoding(data.getRepetition_level_encoding()),
        encoding(data.getDefinition_level_encoding()),
        encoding(data.getEncoding()));
  }

  /** In the second version of a page, the levels are not compressed. */
  private DataPage second(PageHeader header, byte[] body) throws IOException {
    DataPageHeaderV2 data = header.getData_page_header_v2();
    int repetitions = data.getRepetition_levels_byte_length();
    int levels = repetitions + data.getDefinition_levels_byte_length();
    byte[] values = Arrays.copyOfRange(body, levels, body.length);
    return DataPageV2.uncompressed(
        data.getNum_rows(),
        data.getNum_nulls(),
        data.getNum_values(),
        BytesInput.from(body, 0, repetitions),
        BytesInput.from(body, repetitions, levels - repetitions),
        encoding(data.getEncoding()),
        data.isIs_compressed() && values.length > 0
            ? expanded(values, header.getUncompressed_page_size() - levels)
            : BytesInput.from(values),
        null);
  }

  private static long sizeOf(PageHeader header) {
    return Math.max(header.getCompressed_page_size(), header.getUncompressed_page_size());
  }

  /** Before the room is taken, since a full heap would fail other threads too. */
  private void hold(long bytes) {
    if (heldBytes.addAndGet(bytes) > Runtime.getRuntime().maxMemory() / 2) {
      throw new RowBudget.Exceeded(
          "has pages of %d MiB to hold at once, which is over half the heap (write smaller pages, read fewer columns or raise -Xmx)"
              .formatted(heldBytes.get() >> 20));
    }
  }

  private byte[] body(PageHeader header) throws IOException {
    byte[] body = in.readNBytes(header.getCompressed_page_size());
    if (body.length < header.getCompressed_page_size()
        || (header.isSetCrc() && header.getCrc() != checksum(body))) {
      throw new IOException("A page is damaged");
    }
    return body;
  }

  static int checksum(byte[] body) {
    CRC32 crc = new CRC32();
    crc.update(body);
    return (int) crc.getValue();
  }

  private BytesInput expanded(byte[] body, int size) throws IOException {
    byte[] plain =
        switch (column.getCodec()) {
          case SNAPPY ->
              Snappy.uncompressedLength(body) == size ? Snappy.uncompress(body) : new byte[0];
          case ZSTD -> Zstd.decompress(body, size);
          case LZ4_RAW -> LZ4Factory.safeInstance().safeDecompressor().decompress(body, size);
          case GZIP -> {
            try (InputStream gzip = new GZIPInputStream(new ByteArrayInputStream(body))) {
              yield gzip.readNBytes(size + 1);
            }
          }
          default -> body;
        };
    if (plain.length != size) {
      throw new IOException("A page has the wrong size");
    }
    return BytesInput.from(plain);
  }

  private static Encoding encoding(org.apache.parquet.format.Encoding stored) {
    return Encoding.valueOf(stored.name());
  }
}
