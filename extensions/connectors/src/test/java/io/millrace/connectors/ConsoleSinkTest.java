package io.millrace.connectors;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.OutputMode;
import io.millrace.Topology;
import io.millrace.connect.Sink;
import io.millrace.connect.Source;
import io.millrace.state.Codec;
import io.millrace.testkit.TestDriver;
import io.millrace.testkit.TestOptions;
import io.millrace.windowing.Windows;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class ConsoleSinkTest {
  private final List<String> tables = new ArrayList<>();
  private final Topology.Builder topology = Topology.builder();
  private final Source<String, Long> in = Source.kafka("in", Codec.string(), Codec.longs());

  private <V> Sink<String, V> console(int maxRows) {
    return Sink.into("console", ConsoleSink.table(maxRows, tables::add));
  }

  private String lastTable() {
    String text = tables.get(tables.size() - 1);
    return text.substring(text.indexOf('\n') + 1).stripTrailing();
  }

  @Test
  void appendShowsClosedWindowsWithAColumnForEachComponent() {
    topology.stream(in.eventTime(Instant::ofEpochSecond, Duration.ZERO))
        .window(Windows.tumbling(Duration.ofSeconds(10)))
        .count("n")
        .toStream(OutputMode.APPEND)
        .to(console(20));
    try (var driver = TestDriver.of(topology.build())) {
      driver.input("in").send("a", 1L).send("a", 2L);
      driver.closeTime();
      assertThat(tables)
          .containsExactly(
              """
              console at 2100-01-01T00:00:00Z
              +-------+----------------------+----------------------+-------+
              | (key) | start                | end                  | value |
              +-------+----------------------+----------------------+-------+
              | a     | 1970-01-01T00:00:00Z | 1970-01-01T00:00:10Z | 2     |
              +-------+----------------------+----------------------+-------+

              """);
    }
  }

  @Test
  void updateShowsChangesAndDeletesUpToTheLimit() {
    topology.table("table", in).to(console(2));
    try (var driver = TestDriver.of(topology.build())) {
      driver.input("in").send("b", 7L);
      driver.run();
      driver.input("in").send("a", 1L).send("a", null).send("a", 2L);
      driver.run();
      assertThat(lastTable())
          .isEqualTo(
              """
              +-------+-------+----------+
              | (key) | value | (change) |
              +-------+-------+----------+
              | a     | 1     |          |
              | a     |       | deleted  |
              +-------+-------+----------+
              and 1 more""");
    }
  }

  @Test
  void completeShowsTheRowsOfAllTasksOnEveryInstanceAndAfterARestart() {
    topology.stream(in).count("n").toStream(OutputMode.COMPLETE).to(console(20));
    try (var driver = TestDriver.of(topology.build(), TestOptions.defaults().instances(2))) {
      List.of("e", "d", "c", "b", "a").forEach(key -> driver.input("in").send(key, 0L));
      driver.run();
      driver.input("in").send("c", 0L);
      driver.run();
      assertThat(lastTable().lines().skip(3).limit(6).map(line -> line.replaceAll("[ |+-]", "")))
          .containsExactly("a1", "b1", "c2", "d1", "e1", "");
      driver.restart();
      driver.run();
      driver.loseLocalState();
      driver.input("in").send("a", 0L);
      driver.run();
      assertThat(lastTable().lines().skip(3).limit(6).map(line -> line.replaceAll("[ |+-]", "")))
          .containsExactly("a2", "b1", "c2", "d1", "e1", "");
    }
  }

  @Test
  void textCannotControlTheTerminal() {
    topology.stream(in).to(console(20));
    try (var driver = TestDriver.of(topology.build())) {
      driver.input("in").send("\u001b[2J\u009b\r\n\u202eé", 1L).send("x".repeat(300), 2L);
      driver.run();
      assertThat(lastTable())
          .contains("\\u{1b}[2J\\u{9b}\\r\\n\\u{202e}é", " " + "x".repeat(200) + "... |")
          .hasLineCount(6);
    }
  }
}
