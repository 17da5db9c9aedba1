package io.millrace.examples.earthquakes;

import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.json.JsonReadFeature;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.MissingNode;

/**
 * Reads the US Geological Survey's GeoJSON: features one after another, in arrays, or in feature
 * collections. The reading thread owns it.
 */
final class QuakeFile {
  /** They are all held in memory. */
  private static final int MAX_QUAKES = 500_000;

  private static final JsonMapper JSON =
      JsonMapper.builder()
          .disable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
          .enable(
              JsonReadFeature.ALLOW_JAVA_COMMENTS,
              JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS,
              JsonReadFeature.ALLOW_TRAILING_COMMA)
          .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
          .build();

  private final Path file;
  private final JsonParser parser;
  private final List<Quake> quakes = new ArrayList<>();

  private QuakeFile(Path file, JsonParser parser) {
    this.file = file;
    this.parser = parser;
  }

  /** The file's earthquakes, in its order. */
  static List<Quake> read(Path file) throws IOException {
    try (JsonParser parser = JSON.createParser(file)) {
      QuakeFile reader = new QuakeFile(file, parser);
      while (parser.nextToken() != null) {
        reader.readValue();
      }
      return reader.quakes;
    } catch (JacksonException e) {
      String line = e.getLocation() == null ? "" : ", line " + e.getLocation().getLineNr();
      throw new IOException(
          "%s%s: not GeoJSON (%s)."
              .formatted(file, line, e.getOriginalMessage().lines().findFirst().orElse("")),
          e);
    }
  }

  private void readValue() throws IOException {
    int line = parser.currentTokenLocation().getLineNr();
    if (parser.isExpectedStartArrayToken()) {
      while (parser.nextToken() != JsonToken.END_ARRAY) {
        readValue();
      }
    } else if (parser.isExpectedStartObjectToken()) {
      readObject(line);
    } else {
      throw mistake(line, "not GeoJSON (a feature starts with '{')");
    }
  }

  private void readObject(int line) throws IOException {
    JsonNode properties = MissingNode.getInstance();
    boolean isCollection = false;
    for (String name = parser.nextName(); name != null; name = parser.nextName()) {
      parser.nextToken();
      if (name.equals("features")) {
        isCollection = true;
        readValue();
      } else if (name.equals("properties")) {
        properties = parser.readValueAsTree();
      } else {
        parser.skipChildren();
      }
    }
    if (!isCollection) {
      if (quakes.size() == MAX_QUAKES) {
        throw mistake(line, "more than 500,000 earthquakes, which is the limit. Split the file");
      }
      quakes.add(
          new Quake(network(properties.path("net"), line), time(properties.path("time"), line)));
    }
  }

  private String network(JsonNode net, int line) throws IOException {
    if (!net.isString() || !net.asString().strip().matches("\\p{Graph}+")) {
      throw wrongField(line, "net", net, "a network's code, such as \"us\"");
    }
    return net.asString().strip().toLowerCase(Locale.ROOT);
  }

  private Instant time(JsonNode time, int line) throws IOException {
    String text = time.isString() ? time.asString().strip() : "";
    try {
      if (time.isNumber() || text.matches("-?\\d+")) {
        BigDecimal millis = time.isNumber() ? time.decimalValue() : new BigDecimal(text);
        return Instant.ofEpochMilli(millis.longValueExact());
      }
      return OffsetDateTime.parse(text.replaceFirst(" ", "T")).toInstant();
    } catch (ArithmeticException | DateTimeException | JacksonException e) {
      throw wrongField(
          line, "time", time, "whole milliseconds since 1970, or like \"2018-01-31T02:18:21Z\"");
    }
  }

  private IOException wrongField(int line, String name, JsonNode value, String expected) {
    return mistake(
        line,
        "properties.%s is %.60s, but must be %s"
            .formatted(name, value.isMissingNode() ? "missing" : value, expected));
  }

  private IOException mistake(int line, String what) {
    return new IOException(file + ", line " + line + ": " + what + ".");
  }
}
