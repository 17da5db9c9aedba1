package io.millrace.connectors.format;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.connectors.row.RowMapping;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import org.apache.parquet.bytes.BytesUtils;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.DictionaryPageHeader;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.FieldRepetitionType;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageType;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.Type;
import org.apache.parquet.format.Util;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Parquet that Millrace would not write, laid out by hand. */
class ForeignParquetTest {
  private static final long MICROS_PER_DAY = 86_400_000_000L;
  private static final Format<Instant> TIMES = Format.parquet(RowMapping.of("at", Instant.class));

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(
      strings = {
        "+290000-12-30T23:00:00Z",
        "+294000-01-01T00:00:00.000001Z",
        "+287000-01-01T00:00:00Z",
        "9999-12-31T03:00:00Z",
        "2024-01-01T12:34:56.123456Z",
        "-5000-01-01T01:00:00Z",
        "-290000-01-01T01:00:00Z"
      })
  void anInt96IsTheTimeThatSparkWasGiven(Instant time) throws IOException {
    // Spark lets this sum wrap around.
    long julian =
        time.getEpochSecond() * 1_000_000 + time.getNano() / 1000 + 2_440_588 * MICROS_PER_DAY;
    ByteBuffer value = ByteBuffer.allocate(12).order(ByteOrder.LITTLE_ENDIAN);
    value.putLong(julian % MICROS_PER_DAY * 1000).putInt((int) (julian / MICROS_PER_DAY));
    PageHeader page =
        new PageHeader(PageType.DATA_PAGE, 12, 12)
            .setData_page_header(new DataPageHeader(1, Encoding.PLAIN, Encoding.RLE, Encoding.RLE));
    assertThat(Samples.values(TIMES, fileOf(page, value.array()))).containsExactly(time);
  }

  @Test
  void aDictionaryThatClaimsABillionValuesIsDamage() {
    PageHeader page =
        new PageHeader(PageType.DICTIONARY_PAGE, 12, 12)
            .setDictionary_page_header(new DictionaryPageHeader(1_000_000_000, Encoding.PLAIN));
    assertThatThrownBy(() -> Samples.values(TIMES, fileOf(page, new byte[12])))
        .hasMessageContaining("rows.parquet is cut short, damaged")
        .hasMessageContaining("UncheckedIOException");
  }

  private Path fileOf(PageHeader page, byte[] body) throws IOException {
    var out = new ByteArrayOutputStream();
    out.write(ParquetSchema.MAGIC);
    Util.writePageHeader(page, out);
    out.write(body);
    int end = out.size();
    var column =
        new ColumnMetaData(
            Type.INT96,
            List.of(Encoding.PLAIN),
            List.of("at"),
            CompressionCodec.UNCOMPRESSED,
            1,
            end,
            end,
            ParquetSchema.MAGIC.length);
    List<SchemaElement> schema =
        List.of(
            new SchemaElement("schema").setNum_children(1),
            new SchemaElement("at")
                .setType(Type.INT96)
                .setRepetition_type(FieldRepetitionType.REQUIRED));
    var group = new RowGroup(List.of(new ColumnChunk(0).setMeta_data(column)), end, 1);
    Util.writeFileMetaData(new FileMetaData(1, schema, 1, List.of(group)), out);
    BytesUtils.writeIntLittleEndian(out, out.size() - end);
    out.write(ParquetSchema.MAGIC);
    return Files.write(folder.resolve("rows.parquet"), out.toByteArray());
  }
}
