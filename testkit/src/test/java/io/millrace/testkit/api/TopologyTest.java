package io.millrace.testkit.api;

import static io.millrace.testkit.api.Fixtures.TEXT;
import static io.millrace.testkit.api.Fixtures.copying;
import static io.millrace.testkit.api.Fixtures.reading;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.Topology;
import io.millrace.connect.Sink;
import io.millrace.connect.Source;
import io.millrace.process.KeyValue;
import io.millrace.state.Codec;
import io.millrace.status.MillraceException;
import io.millrace.status.Stage;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class TopologyTest {
  private static final Topology TWO_COUNTS =
      reading(
          TEXT,
          in -> {
            var counts = in.filter((key, value) -> true).count("n");
            counts.to(Sink.print());
            counts.toStream().count("updates").to(Sink.kafka("out"));
          });

  @Test
  void describesItsStagesExchangesAndGuaranteesAsText() {
    assertThat(withoutLineNumbers(TWO_COUNTS.describe().text()))
        .isEqualTo(
            """
            1. source in
            2. filter at TopologyTest.java:N <- 1
            3. count 'n' <- 2 by exchange
            4. print (at least once) <- 3
            5. count 'updates' <- 3
            6. sink out (exactly once) <- 5
            """);
  }

  @Test
  void describesItselfAsAGraph() {
    assertThat(TWO_COUNTS.describe().stages())
        .map(stage -> stage.id() + " " + stage.kind() + " " + withoutLineNumbers(stage.name()))
        .containsExactly(
            "1 SOURCE in",
            "2 STEP filter at TopologyTest.java:N",
            "3 OPERATOR n",
            "4 SINK print",
            "5 OPERATOR updates",
            "6 SINK out");
    assertThat(TWO_COUNTS.describe().stages().get(2).inputs())
        .containsExactly(new Stage.Edge(2, true));
    assertThat(TWO_COUNTS.describe().stages().get(4).inputs())
        .containsExactly(new Stage.Edge(3, false));
  }

  @Test
  void describesItselfAsMermaid() {
    assertThat(withoutLineNumbers(TWO_COUNTS.describe().mermaid()))
        .isEqualTo(
            """
            flowchart TD
              n1(["source in"])
              n2["filter at TopologyTest.java:N"]
              n1 --> n2
              n3[("count 'n'")]
              n2 -. exchange .-> n3
              n4(["print (at least once)"])
              n3 --> n4
              n5[("count 'updates'")]
              n3 --> n5
              n6(["sink out (exactly once)"])
              n5 --> n6
            """);
  }

  @Test
  void aPatternCannotBreakOutOfItsMermaidLabel() {
    var source = Source.kafka(Pattern.compile("a[\"<]"), Codec.string(), Codec.string());
    assertThat(copying(source).describe().mermaid()).contains("/a#91;#34;#60;#93;/");
  }

  @Test
  void buildReportsEveryMistakeAtOnceWithItsFix() {
    var topology = Topology.builder();
    var in = topology.stream(TEXT);
    in.mapValues(String::length).to(Sink.kafka("lengths"));
    in.map((key, value) -> KeyValue.of(value, key)).count("swapped");
    in.count("a.b");
    in.count("a_b");
    in.count("no spaces");
    in.to(Sink.kafka("no/slashes"));
    topology.stream(TEXT);
    assertThatThrownBy(topology::build)
        .isInstanceOf(MillraceException.class)
        .hasMessageContainingAll(
            "sink lengths needs a value codec. Call withValueCodec",
            "count 'swapped' needs a key codec. Call withKeyCodec",
            "count 'a_b' has the name of another operator",
            "count 'no spaces' has a name that no topic can have",
            "'no/slashes', which Kafka does not allow",
            "'in' is read by two sources");
  }

  @Test
  void refusesAPatternThatWouldReadTheTopologysOwnOutput() {
    var source = Source.kafka(Pattern.compile("orders.*"), Codec.string(), Codec.string());
    assertThatThrownBy(() -> reading(source, in -> in.to(Sink.kafka("orders-checked"))))
        .hasMessageContainingAll("/orders.*/", "'orders-checked'", "Narrow the pattern");
  }

  @Test
  void refusesATopologyWithNoSource() {
    assertThatThrownBy(Topology.builder()::build).hasMessageContaining("has no source");
  }

  @Test
  void refusesAStreamOfAnotherBuilderAndChangesAfterBuild() {
    var topology = Topology.builder();
    var in = topology.stream(TEXT);
    assertThatThrownBy(() -> in.merge(Topology.builder().stream(TEXT)))
        .hasMessageContaining("another topology");
    topology.build();
    assertThatThrownBy(() -> in.to(Sink.print())).hasMessageContaining("before calling build()");
  }

  private static String withoutLineNumbers(String description) {
    return description.replaceAll("\\.java:\\d+", ".java:N");
  }
}
