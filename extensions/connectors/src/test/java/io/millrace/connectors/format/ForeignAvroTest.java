package io.millrace.connectors.format;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Optional;
import org.apache.avro.Schema;
import org.apache.avro.file.CodecFactory;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.io.DecoderFactory;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Avro as other programs write it. */
class ForeignAvroTest {
  record Row(
      long flightId, Samples.Cabin cabin, Instant at, BigDecimal price, Optional<String> absent) {}

  @ParameterizedTest
  @ValueSource(strings = {"null", "deflate", "zstandard"})
  void otherNamesTypesAndCodecsAreRead(String codec, @TempDir Path folder) throws IOException {
    Schema schema =
        new Schema.Parser()
            .parse(
                """
                {"type": "record", "name": "r", "fields": [
                  {"name": "unread", "type": {"type": "map", "values": "long"}},
                  {"name": "price", "type": {"type": "fixed", "name": "p", "size": 2, "logicalType": "decimal", "precision": 4, "scale": 2}},
                  {"name": "at", "type": {"type": "long", "logicalType": "timestamp-millis"}},
                  {"name": "cabin", "type": {"type": "enum", "name": "c", "symbols": ["economy"]}},
                  {"name": "flight_id", "type": ["int", "null"]}]}""");
    String json =
        """
        {"unread": {"a": 1}, "price": "\\u0001\\u0000", "at": -1, "cabin": "economy", "flight_id": {"int": 7}}""";
    Path file = folder.resolve("rows.avro");
    try (var writer = new DataFileWriter<>(new GenericDatumWriter<GenericRecord>(schema))) {
      writer.setCodec(CodecFactory.fromString(codec)).create(schema, file.toFile());
      writer.append(
          new GenericDatumReader<GenericRecord>(schema)
              .read(null, DecoderFactory.get().jsonDecoder(schema, json)));
    }
    assertThat(Samples.read(Format.avro(Row.class), file))
        .containsExactly(
            new Row(
                7,
                Samples.Cabin.ECONOMY,
                Instant.ofEpochMilli(-1),
                new BigDecimal("2.56"),
                Optional.empty()));
  }
}
