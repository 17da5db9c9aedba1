package io.millrace.testkit.joins;

import static io.millrace.testkit.joins.Texts.sink;
import static io.millrace.testkit.joins.Texts.source;
import static io.millrace.testkit.joins.Texts.timed;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.EventStream;
import io.millrace.Topology;
import io.millrace.connect.StartAt;
import io.millrace.joins.Within;
import io.millrace.state.Codec;
import io.millrace.status.MillraceException;
import io.millrace.windowing.Aggregator;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** Each mistake shows by {@code build()}, with the operator's name and the fix. */
class JoinMistakesTest {
  private static final Within SECOND = Within.of(Duration.ofSeconds(1));

  private final Topology.Builder topology = Topology.builder();
  private final EventStream<String, String> events = topology.stream(timed("events"));

  @Test
  void aJoinWithNoBoundOnItsState() {
    events.join("paid", topology.stream(source("b")), SECOND, Texts::pair).to(sink("out"));

    expect("'paid' would keep its records for ever", "right input", "eventTime(");
  }

  @Test
  void anAsOfJoinWithATableThatHasNoEventTime() {
    events.joinAsOf("rated", topology.table("b", source("b")), Texts::pair).to(sink("out"));

    expect("'rated' needs event time", "table has none");
  }

  @Test
  void anAsOfJoinWithATableThatKeepsNoVersions() {
    var table = topology.table("b", timed("b"));
    var joined = table.join("twice", table, Texts::pair).withValueCodec(Codec.string());
    events.joinAsOf("rated", joined, Texts::pair).to(sink("out"));

    expect("'rated' needs every past version", "joinLatest");
  }

  @Test
  void aSideWithNoCodec() {
    events.leftJoin("paid", events.mapValues(String::length), SECOND, Texts::pair).to(sink("out"));

    expect("'paid', on its right", "withValueCodec");
  }

  @Test
  void regroupingWithAnAggregatorThatCannotRetract() {
    topology
        .table("b", source("b"))
        .groupBy(row -> row, Codec.string())
        .aggregate("joined", Aggregator.reducing(Codec.string(), String::concat))
        .to(sink("out"));

    expect("'joined' cannot take a changed row out", "withRetract");
  }

  @Test
  void aGlobalTableThatWouldSkipRows() {
    var table = topology.globalTable(source("b").startAt(StartAt.latest()));
    events.join(table, (key, event) -> key, Texts::pair).to(sink("out"));

    expect("must hold its topics whole", "startAt");
  }

  @Test
  void aJoinWithTheNameOfItsTable() {
    events.joinLatest("b", topology.table("b", source("b")), Texts::pair).to(sink("out"));

    expect("'b' has the name of another operator");
  }

  @Test
  void inputsOfTwoTopologies() {
    var foreign = Topology.builder().stream(timed("b"));

    assertThatThrownBy(() -> events.join("j", foreign, SECOND, Texts::pair))
        .hasMessageContaining("another topology");
  }

  @Test
  void aBoundThatIsNegativeOrNotWholeMilliseconds() {
    assertThatThrownBy(() -> Within.after(Duration.ofSeconds(-1)))
        .hasMessageContaining("between zero");
    assertThatThrownBy(() -> Within.before(Duration.ofNanos(1)))
        .hasMessageContaining("whole milliseconds");
  }

  private void expect(String... parts) {
    assertThatThrownBy(topology::build)
        .isInstanceOf(MillraceException.class)
        .hasMessageContainingAll(parts);
  }
}
