package io.millrace.connectors.format;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.connectors.row.BadRowException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.file.CodecFactory;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.io.BinaryData;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Reads in a process of its own, which ends as soon as its 256 MiB are full. */
class SmallHeapTest {
  record Item(String text) {}

  record Numbers(List<Long> all) {}

  @TempDir Path folder;

  @Test
  void noFileFillsIt() throws Exception {
    String commas = ",".repeat(15_000_000);
    List<Path> files =
        List.of(
            Files.writeString(folder.resolve("header.csv"), commas + "other\n1\n"),
            Files.writeString(folder.resolve("row.csv"), "text\n\"" + commas + "\"\n"),
            Files.writeString(
                folder.resolve("row.jsonl"), "{\"all\":[" + "{},".repeat(5_000_000) + "{}]}"),
            zeros("row.avro", 20_000_000),
            zeros("block.avro", 70_000_000));
    var reading =
        new ProcessBuilder(
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "-Xmx256m",
            "-XX:+ExitOnOutOfMemoryError",
            "-cp",
            System.getProperty("java.class.path"),
            SmallHeapTest.class.getName());
    files.forEach(file -> reading.command().add(file.toString()));
    Path output = folder.resolve("output");

    reading.redirectOutput(output.toFile()).redirectErrorStream(true).start().waitFor();

    assertThat(Files.readString(output))
        .containsSubsequence(
            "header.csv has no header",
            "row.csv is read",
            "has more than 524288 values",
            "row.avro has a row of more than",
            "block.avro has a block that expands");
  }

  private Path zeros(String name, int count) throws IOException {
    Schema schema =
        SchemaBuilder.record("row")
            .fields()
            .name("all")
            .type(Schema.createArray(Schema.create(Schema.Type.LONG)))
            .noDefault()
            .endRecord();
    byte[] row = new byte[count + 10];
    int length = BinaryData.encodeLong(count, row, 0) + count + 1;
    try (var writer = new DataFileWriter<>(new GenericDatumWriter<>())) {
      writer.setCodec(CodecFactory.deflateCodec(1)).create(schema, folder.resolve(name).toFile());
      writer.appendEncoded(ByteBuffer.wrap(row, 0, length));
    }
    return folder.resolve(name);
  }

  public static void main(String[] files) {
    for (String file : files) {
      Format<?> format =
          file.endsWith(".csv")
              ? Format.csv(Item.class)
              : file.endsWith(".avro")
                  ? Format.avro(Numbers.class)
                  : Format.jsonLines(Numbers.class);
      try (RowReader<?> rows = format.open(Path.of(file))) {
        while (rows.next()) {
          rows.value();
        }
        System.out.println(file + " is read");
      } catch (IOException | BadRowException e) {
        System.out.println(e.getMessage());
      }
    }
  }
}
