package io.millrace.connectors.format;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.connectors.format.Samples.Flat;
import java.io.Closeable;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.management.ManagementFactory;
import java.math.BigDecimal;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.channels.Channels;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.apache.avro.io.EncoderFactory;
import org.apache.parquet.format.DictionaryPageHeader;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageType;
import org.apache.parquet.format.Util;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class DamageTest {
  @TempDir Path folder;

  static List<Format<Flat>> framed() {
    return List.of(
        Format.csv(Flat.class).gzip(),
        Format.jsonLines(Flat.class).gzip(),
        Format.avro(Flat.class),
        Format.parquet(Flat.class));
  }

  @ParameterizedTest
  @MethodSource("framed")
  void aFileThatIsCutShortOrAlteredNeverPassesForWhole(Format<Flat> format) throws IOException {
    Path file = Samples.write(format, Samples.many(100, 1, Samples::flat), folder.resolve("rows"));
    byte[] whole = Files.readAllBytes(file);
    for (int length : new int[] {5, whole.length / 2, whole.length - 17, whole.length - 1}) {
      Files.write(file, Arrays.copyOf(whole, length));
      assertThatThrownBy(() -> Samples.read(format, file))
          .isInstanceOf(UnreadableFileException.class)
          .hasMessageContaining("cut short");
    }
    whole[whole.length / 2] ^= 1;
    Files.write(file, whole);
    assertThatThrownBy(() -> Samples.read(format, file))
        .isInstanceOf(UnreadableFileException.class);
  }

  @Test
  void aRowThatDoesNotFitLeavesTheFileWhole() throws IOException {
    record Price(String item, BigDecimal amount) {}
    Price fine = new Price("b", new BigDecimal("0.100000000000000000"));
    for (Format<Price> format : List.of(Format.avro(Price.class), Format.parquet(Price.class))) {
      try (RowWriter<Price> writer = format.writer(Files.newOutputStream(folder.resolve("rows")))) {
        assertThatThrownBy(() -> writer.write(new Price("a", new BigDecimal("1e-19"))))
            .hasMessageContaining("@Decimal");
        writer.write(fine);
      }
      assertThat(Samples.values(format, folder.resolve("rows"))).containsExactly(fine);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "csv, de.siegmar:fastcsv",
    "avro, org.apache.avro:avro",
    "parquet, org.apache.parquet:parquet-column"
  })
  void aMissingLibraryIsNamedAndHarmsNoOtherFormat(String format, String artifact)
      throws Exception {
    List<URL> kept = new ArrayList<>();
    for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
      if (!Path.of(entry).getFileName().toString().matches("(fastcsv|avro|parquet)-.*\\.jar")) {
        kept.add(Path.of(entry).toUri().toURL());
      }
    }
    try (var bare =
        new URLClassLoader(kept.toArray(URL[]::new), ClassLoader.getPlatformClassLoader())) {
      Class<?> formats = bare.loadClass(Format.class.getName());
      Object json = formats.getMethod("jsonLines", Class.class).invoke(null, Samples.Flight.class);
      ((Closeable)
              formats
                  .getMethod("writer", OutputStream.class)
                  .invoke(json, OutputStream.nullOutputStream()))
          .close();
      ((Closeable)
              formats
                  .getMethod("open", Path.class)
                  .invoke(json, Files.createFile(folder.resolve("empty"))))
          .close();
      assertThatThrownBy(
              () -> formats.getMethod(format, Class.class).invoke(null, Samples.Flight.class))
          .cause()
          .hasMessageContaining("Add the dependency " + artifact);
    }
  }

  @Test
  void anAvroBlockThatClaimsAGigabyteIsNotGivenOne() throws IOException {
    Format<Flat> avro = Format.avro(Flat.class);
    Path file = Samples.write(avro, List.of(), folder.resolve("rows"));
    try (OutputStream out = Files.newOutputStream(file, StandardOpenOption.APPEND)) {
      var block = EncoderFactory.get().directBinaryEncoder(out, null);
      block.writeLong(1);
      block.writeLong(1 << 30);
      block.writeFixed(new byte[20]);
    }
    var threads = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
    long before = threads.getCurrentThreadAllocatedBytes();
    assertThatThrownBy(() -> Samples.read(avro, file)).hasMessageContaining("rows is cut short");
    assertThat(threads.getCurrentThreadAllocatedBytes() - before).isLessThan(1 << 27);
  }

  record Numbers(List<Long> all) {}

  static List<Format<Numbers>> typed() {
    return List.of(Format.avro(Numbers.class), Format.parquet(Numbers.class));
  }

  @ParameterizedTest
  @MethodSource("typed")
  void aSmallFileWithAHugeRowIsRefusedUnlessThatIsAllowed(Format<Numbers> format)
      throws IOException {
    Numbers many = new Numbers(Collections.nCopies(600_000, 0L));
    Path file = Samples.write(format, List.of(many), folder.resolve("rows"));

    assertThat(Files.size(file)).isLessThan(100_000);
    assertThatThrownBy(() -> Samples.read(format, file))
        .isInstanceOf(UnreadableFileException.class)
        .hasMessageContainingAll("rows has a row of more than 16777216 bytes", "maxRowBytes");
    assertThat(Samples.values(format.maxRowBytes(32 << 20), file).equals(List.of(many))).isTrue();
  }

  @Test
  void aParquetPageIsNotGivenWhatItClaims() throws IOException {
    Format<Flat> parquet = Format.parquet(Flat.class);
    Path file = Samples.write(parquet, Samples.many(100, 1, Samples::flat), folder.resolve("rows"));
    int most = Integer.MAX_VALUE;
    for (int bytes : new int[] {100, most}) {
      var claim =
          new PageHeader(PageType.DICTIONARY_PAGE, bytes, 10)
              .setDictionary_page_header(new DictionaryPageHeader(1_000_000_000, Encoding.PLAIN));
      try (var channel = Files.newByteChannel(file, StandardOpenOption.WRITE)) {
        Util.writePageHeader(claim, Channels.newOutputStream(channel.position(4)));
      }
      assertThatThrownBy(() -> Samples.read(parquet, file))
          .isInstanceOf(UnreadableFileException.class)
          .hasMessageContaining(bytes == most ? "over half the heap" : "damaged");
    }
  }
}
