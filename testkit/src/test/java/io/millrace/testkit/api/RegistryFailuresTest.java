package io.millrace.testkit.api;

import static io.millrace.testkit.api.Fixtures.TEXT;
import static io.millrace.testkit.api.Fixtures.copying;
import static io.millrace.testkit.api.Fixtures.reading;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.Topology;
import io.millrace.connect.SerdeCodec;
import io.millrace.connect.Sink;
import io.millrace.connect.Source;
import io.millrace.state.Codec;
import io.millrace.state.CodecUnavailableException;
import io.millrace.status.BadRecord;
import io.millrace.testkit.DeadLetter;
import io.millrace.testkit.TestDriver;
import io.millrace.testkit.TestOptions;
import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.MalformedURLException;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.stream.IntStream;
import javax.net.ssl.SSLHandshakeException;
import org.apache.kafka.common.errors.AuthenticationException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.InvalidConfigurationException;
import org.apache.kafka.common.errors.SerializationException;
import org.apache.kafka.common.serialization.Serdes;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Only a fault in a record's own bytes makes it a bad record. */
class RegistryFailuresTest {
  /** Shaped as Confluent's. */
  @SuppressWarnings("EffectivelyPrivate")
  public static final class RestClientException extends Exception {
    private static final long serialVersionUID = 1;
    private final int status;
    private final int errorCode;

    RestClientException(int status, int errorCode) {
      super("https://user:secret@registry");
      this.status = status;
      this.errorCode = errorCode;
    }

    public int getStatus() {
      return status;
    }

    public int getErrorCode() {
      return errorCode;
    }
  }

  private final AtomicReference<Exception> failure = new AtomicReference<>();
  private final Codec<String> serde =
      SerdeCodec.of(
          "registered",
          Serdes.serdeFrom(
              (topic, text) -> orFail(text.getBytes(UTF_8)),
              (topic, bytes) -> orFail(new String(bytes, UTF_8))));

  private <T> T orFail(T result) {
    return failure.get() == null ? result : Fixtures.undeclared(failure.get());
  }

  private static Exception answer(int status, int errorCode) {
    return new SerializationException(
        "Error retrieving Avro value schema for id 7", new RestClientException(status, errorCode));
  }

  private static <E extends Exception> E thrownIn(String className, E exception) {
    exception.setStackTrace(
        new StackTraceElement[] {new StackTraceElement(className, "call", null, 1)});
    return exception;
  }

  @Test
  void noFailureOfTheRegistryIsTheRecords() {
    for (Exception each :
        List.of(
            new AuthenticationException("401"),
            new AuthorizationException("403"),
            new InvalidConfigurationException("Unauthorized; error code: 401"),
            answer(500, 50001),
            answer(503, 50005),
            answer(404, 50005),
            answer(404, 404),
            new RestClientException(429, 42901),
            new SerializationException("Error", new SSLHandshakeException("PKIX")),
            new SerializationException("Error retrieving Avro value schema for id 7"),
            new SerializationException("Schema registry answered 503"),
            thrownIn("io.apicurio.registry.rest.client.impl.ErrorHandler", new RuntimeException()),
            new RuntimeException(thrownIn("io.kiota.http.vertx.Adapter", new RuntimeException())),
            new UncheckedIOException(
                thrownIn("sun.net.www.protocol.http.HttpURLConnection", new IOException())))) {
      failure.set(each);
      for (Runnable call :
          List.<Runnable>of(() -> serde.decode(new byte[1]), () -> serde.encode("a"))) {
        assertThatThrownBy(call::run, "%s", each)
            .isInstanceOf(CodecUnavailableException.class)
            .hasMessageNotContaining("secret")
            .hasCause(each);
      }
    }
  }

  @Test
  void bytesThatAreWrongOrNameNoSchemaAreABadRecord() {
    List<Exception> faults =
        List.of(
            answer(404, 40403),
            new SerializationException("Unknown magic byte!"),
            new SerializationException("Error deserializing Avro message", new EOFException()),
            new UncheckedIOException(thrownIn("java.net.URL", new MalformedURLException())),
            new NumberFormatException("Schema registry answered 503"));
    try (var driver = TestDriver.of(copying(Source.kafka("in", Codec.string(), serde)))) {
      for (Exception each : faults) {
        failure.set(each);
        driver.input("in", Codec.string(), Codec.string()).send("k", "v");
        driver.run();
      }
      assertThat(driver.deadLetters())
          .extracting(DeadLetter::reason)
          .hasSameSizeAs(faults)
          .containsOnly(BadRecord.UNDECODABLE);
    }
  }

  @SuppressWarnings("ImmutableEnumChecker")
  enum Place {
    SOURCE_KEY(codec -> toText(Source.kafka("in", codec, Codec.string()))),
    SOURCE_VALUE(codec -> toText(Source.kafka("in", Codec.string(), codec))),
    FUNCTIONS(
        codec ->
            toText(
                Source.kafka("in", Codec.string(), Codec.of("own", codec::encode, codec::decode)))),
    SINK_KEY(codec -> reading(TEXT, in -> in.to(Sink.kafka("out", codec, Codec.string())))),
    SINK_VALUE(codec -> reading(TEXT, in -> in.to(Sink.kafka("out", Codec.string(), codec)))),
    STATE_KEY(
        codec ->
            reading(
                TEXT, in -> in.withKeyCodec(codec).reduce("all", String::concat).to(textSink()))),
    STATE_VALUE(
        codec ->
            reading(
                TEXT, in -> in.withValueCodec(codec).reduce("all", String::concat).to(textSink()))),
    GLOBAL_KEY(codec -> lookingUp(Source.kafka("rows", codec, Codec.string()))),
    GLOBAL_VALUE(codec -> lookingUp(Source.kafka("rows", Codec.string(), codec)));

    final Function<Codec<String>, Topology> topology;

    Place(Function<Codec<String>, Topology> topology) {
      this.topology = topology;
    }
  }

  @ParameterizedTest
  @EnumSource
  void itIsTriedAgainAndThenStopsTheApplicationWhichLosesNothing(Place place) {
    var options = TestOptions.defaults().config(config -> config.withDeadLetterFailures(true));
    try (var driver = TestDriver.of(place.topology.apply(serde), options)) {
      failure.set(answer(503, 50005));
      for (int i = 0; i < 50; i++) {
        if (place.name().startsWith("GLOBAL")) {
          driver.input("rows", Codec.string(), Codec.string()).send("k" + i, "v");
        }
        driver.input("in", Codec.string(), Codec.string()).send("k" + i, "v");
      }
      assertThatThrownBy(driver::run)
          .hasMessageContainingAll("'registered'", "status 503", "two minutes")
          .hasRootCauseInstanceOf(RestClientException.class);

      failure.set(null);
      driver.restart();
      assertThat(driver.output("out", Codec.string(), Codec.string()).records())
          .extracting(record -> record.key() + record.value())
          .containsExactlyInAnyOrderElementsOf(
              IntStream.range(0, 50).mapToObj(i -> "k" + i + "v").toList());
      assertThat(driver.deadLetters()).isEmpty();
    }
  }

  private static Sink<String, String> textSink() {
    return Sink.kafka("out", Codec.string(), Codec.string());
  }

  private static Topology toText(Source<String, String> source) {
    return reading(source, in -> in.to(textSink()));
  }

  private static Topology lookingUp(Source<String, String> rows) {
    var topology = Topology.builder();
    topology.stream(TEXT)
        .join(topology.globalTable(rows), (key, event) -> key, (event, row) -> row)
        .to(textSink());
    return topology.build();
  }
}
