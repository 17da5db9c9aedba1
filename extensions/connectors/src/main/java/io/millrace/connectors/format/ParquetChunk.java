package io.millrace.connectors.format;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.page.DictionaryPage;
import org.apache.parquet.column.page.PageWriter;
import org.apache.parquet.column.statistics.SizeStatistics;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.column.statistics.geospatial.GeospatialStatistics;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.DictionaryPageHeader;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageType;
import org.apache.parquet.format.Type;
import org.apache.parquet.format.Util;
import org.xerial.snappy.Snappy;

/** Holds the compressed pages of one column until its row group is written. */
final class ParquetChunk implements PageWriter {
  private static final int MAX_STATISTIC_BYTES = 1024;

  private final ColumnDescriptor column;
  private final Type physical;
  private final ByteArrayOutputStream dictionary = new ByteArrayOutputStream();
  private final ByteArrayOutputStream pages = new ByteArrayOutputStream();
  private final Set<org.apache.parquet.format.Encoding> encodings =
      EnumSet.noneOf(org.apache.parquet.format.Encoding.class);
  private final Statistics<?> statistics;
  private long values;
  private long uncompressedBytes;

  ParquetChunk(ColumnDescriptor column, Type physical) {
    this.column = column;
    this.physical = physical;
    statistics = Statistics.createStats(column.getPrimitiveType());
  }

  /** Writes the pages at this offset of the file, and describes them for the footer. */
  ColumnChunk writeTo(OutputStream out, long offset) throws IOException {
    dictionary.writeTo(out);
    pages.writeTo(out);
    ColumnMetaData meta =
        new ColumnMetaData(
            physical,
            List.copyOf(encodings),
            List.of(column.getPath()),
            CompressionCodec.SNAPPY,
            values,
            uncompressedBytes,
            getMemSize(),
            offset + dictionary.size());
    if (dictionary.size() > 0) {
      meta.setDictionary_page_offset(offset);
    }
    var stored = new org.apache.parquet.format.Statistics().setNull_count(statistics.getNumNulls());
    // No bounds where the library's order is not the readers': wide decimals are signed, and
    // floats have NaN and two zeros.
    boolean ordered =
        physical != Type.FIXED_LEN_BYTE_ARRAY && physical != Type.FLOAT && physical != Type.DOUBLE;
    if (ordered && statistics.hasNonNullValue() && statistics.isSmallerThan(MAX_STATISTIC_BYTES)) {
      stored.setMin_value(statistics.getMinBytes()).setMax_value(statistics.getMaxBytes());
    }
    return new ColumnChunk(0).setMeta_data(meta.setStatistics(stored));
  }

  @Override
  public void writePage(
      BytesInput bytes,
      int count,
      int rows,
      Statistics<?> ofPage,
      Encoding repetitions,
      Encoding definitions,
      Encoding data)
      throws IOException {
    values += count;
    statistics.mergeStatistics(ofPage);
    append(
        new PageHeader()
            .setType(PageType.DATA_PAGE)
            .setData_page_header(
                new DataPageHeader(count, used(data), used(definitions), used(repetitions))),
        bytes,
        pages);
  }

  @Override
  public void writePage(
      BytesInput bytes,
      int count,
      int rows,
      Statistics<?> ofPage,
      SizeStatistics sizes,
      GeospatialStatistics bounds,
      Encoding repetitions,
      Encoding definitions,
      Encoding data)
      throws IOException {
    writePage(bytes, count, rows, ofPage, repetitions, definitions, data);
  }

  @Override
  @Deprecated
  @SuppressWarnings("InlineMeSuggester")
  public void writePage(
      BytesInput bytes,
      int count,
      Statistics<?> ofPage,
      Encoding repetitions,
      Encoding definitions,
      Encoding data)
      throws IOException {
    writePage(bytes, count, 0, ofPage, repetitions, definitions, data);
  }

  @Override
  public void writePageV2(
      int rows,
      int nulls,
      int count,
      BytesInput repetitions,
      BytesInput definitions,
      Encoding encoding,
      BytesInput data,
      Statistics<?> ofPage) {
    throw new UnsupportedOperationException(
        "Only pages of version 1, which every reader takes, are written");
  }

  @Override
  public void writeDictionaryPage(DictionaryPage page) throws IOException {
    append(
        new PageHeader()
            .setType(PageType.DICTIONARY_PAGE)
            .setDictionary_page_header(
                new DictionaryPageHeader(page.getDictionarySize(), used(page.getEncoding()))),
        page.getBytes(),
        dictionary);
  }

  private void append(PageHeader header, BytesInput bytes, ByteArrayOutputStream target)
      throws IOException {
    ByteArrayOutputStream plain = new ByteArrayOutputStream(Math.toIntExact(bytes.size()));
    bytes.writeAllTo(plain);
    byte[] body = Snappy.compress(plain.toByteArray());
    int before = target.size();
    Util.writePageHeader(
        header
            .setUncompressed_page_size(plain.size())
            .setCompressed_page_size(body.length)
            .setCrc(ParquetPages.checksum(body)),
        target);
    uncompressedBytes += target.size() - before + plain.size();
    target.writeBytes(body);
  }

  private org.apache.parquet.format.Encoding used(Encoding encoding) {
    var stored = org.apache.parquet.format.Encoding.valueOf(encoding.name());
    encodings.add(stored);
    return stored;
  }

  @Override
  public long getMemSize() {
    return (long) dictionary.size() + pages.size();
  }

  @Override
  public long allocatedSize() {
    return getMemSize();
  }

  @Override
  public String memUsageString(String prefix) {
    return prefix + getMemSize();
  }
}
