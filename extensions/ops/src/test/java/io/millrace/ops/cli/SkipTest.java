package io.millrace.ops.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.millrace.Topology;
import io.millrace.connect.Sink;
import io.millrace.connect.Source;
import io.millrace.ops.OnBroker;
import io.millrace.ops.internal.Letter;
import io.millrace.state.Codec;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SkipTest {
  private static final Codec<Long> DIGITS =
      Codec.of(
          "digits",
          n -> n.toString().getBytes(UTF_8),
          text -> Long.valueOf(new String(text, UTF_8)));

  @Test
  void theCommandsThatErrorsNameGetPastAGlobalRowAndARecord(@TempDir Path folder) {
    try (var broker = new OnBroker(folder)) {
      String rates = broker.id + ".rates";
      broker.createTopic(rates);
      var builder = Topology.builder();
      var table = builder.globalTable(Source.kafka(rates, Codec.string(), DIGITS));
      builder.stream(Source.kafka(broker.in, Codec.string(), DIGITS))
          .join(table, (key, n) -> key, (n, rate) -> rate / n)
          .to(Sink.kafka(broker.out, Codec.string(), DIGITS));
      Topology topology = builder.build();
      broker.send(
          List.of(
              row(rates, "k", "replaced"),
              row(rates, "k", "12"),
              row(rates, "other", "bad"),
              broker.record(1, "k", "0"),
              broker.record(1, "k", "4")));

      for (String place :
          List.of("offset 2 of " + rates + "-0", "offset 0 of " + broker.in + "-1")) {
        var app = broker.start(topology, broker.config("a"));
        String error =
            catchThrowable(() -> app.awaitTermination(Duration.ofMinutes(1))).getMessage();
        assertThat(error).contains(place);
        String command = error.substring(error.indexOf("millrace skip") + "millrace ".length());
        assertThat(Run.on(broker, command.split(" ", -1)).succeeded()).contains("will dead-letter");
      }
      broker.start(topology, broker.config("a"));
      OnBroker.await(() -> !broker.read(broker.out).isEmpty());

      assertThat(broker.read(broker.out))
          .extracting(record -> DIGITS.decode(record.value()))
          .containsExactly(3L);
      assertThat(broker.read(broker.id + "-dead-letters"))
          .extracting(
              letter -> Letter.of(letter).reason() + " " + new String(letter.value(), UTF_8))
          .containsExactly("SKIPPED bad", "SKIPPED 0");

      String[] file = {"skip", "--source", "files", "--split", "a%20b+c.csv", "--offset", "3-5"};
      assertThat(Run.on(broker, file).succeeded()).contains("--split a%20b%2Bc.csv --offset 3-5");
      assertThat(Run.on(broker, "skip", "--json").json().get("skips")).hasSize(3);
      String[] typo = {"skip", "--topic", broker.in, "--partition", "1", "--offset", "20"};
      assertThat(Run.on(broker, typo).failed()).contains("has no offset 20 yet");
      assertThat(
              Run.on(
                      broker,
                      "skip",
                      "--undo",
                      "--topic",
                      rates,
                      "--partition",
                      "0",
                      "--offset",
                      "2")
                  .succeeded())
          .contains(broker.in)
          .doesNotContain(rates);
    }
  }

  @Test
  void aPlaceThatIsHalfNamedIsAMistakeInTheArguments() {
    for (String options :
        List.of(
            "--topic t --partition 0",
            "--topic t --partition 0 --offset 5-4",
            "--topic t --partition -1 --offset 5",
            "--source s --offset 1",
            "--source s --split a --offset x",
            "--undo")) {
      assertThat(Run.of(("skip " + options).split(" ", -1)).code()).as(options).isEqualTo(2);
    }
  }

  private static ProducerRecord<byte[], byte[]> row(String topic, String key, String value) {
    return new ProducerRecord<>(topic, 0, key.getBytes(UTF_8), value.getBytes(UTF_8));
  }
}
