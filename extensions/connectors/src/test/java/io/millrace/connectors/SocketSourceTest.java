package io.millrace.connectors;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import io.millrace.Topology;
import io.millrace.connect.Sink;
import io.millrace.connect.Source;
import io.millrace.status.Status;
import io.millrace.testkit.DeadLetter;
import io.millrace.testkit.TestDriver;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class SocketSourceTest {
  private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

  private final List<String> lines = new ArrayList<>();

  private TestDriver reading(int port) {
    var topology = Topology.builder();
    topology.stream(
            Source.from("in", SocketSource.lines(LOOPBACK.getHostAddress(), port).maxLineBytes(10)))
        .to(Sink.foreach((key, line) -> lines.add(line)));
    Topology built = topology.build();
    assertThat(built.describe().text()).contains("at most once");
    return TestDriver.of(built);
  }

  private void runUntil(TestDriver driver, String last) {
    while (!lines.contains(last)) {
      assertThat(Thread.interrupted()).as("timed out with %s", lines).isFalse();
      driver.advanceClock(Duration.ofSeconds(1));
    }
  }

  @Test
  void linesAreWholeHoweverTheyArriveAndBadOnesAreDeadLetters() throws IOException {
    try (var server = new ServerSocket(0, 1, LOOPBACK);
        var driver = reading(server.getLocalPort())) {
      driver.run();
      try (Socket client = server.accept()) {
        OutputStream out = client.getOutputStream();
        for (byte each : "\ufeffé\r\n".getBytes(UTF_8)) {
          out.write(each);
          driver.run();
        }
        out.write(("\n0123456789\r\n0123456789a\n" + "x".repeat(20_000)).getBytes(UTF_8));
        out.write(new byte[] {'\n', (byte) 0xe9, '\n', 'e', 'n', 'd'});
      }
      runUntil(driver, "end");
      assertThat(lines).containsExactly("é", "", "0123456789", "end");
      assertThat(driver.deadLetters())
          .extracting(DeadLetter::offset, DeadLetter::detail)
          .containsExactly(
              tuple(4L, "it is longer than 10 bytes (maxLineBytes)"),
              tuple(5L, "it is longer than 10 bytes (maxLineBytes)"),
              tuple(6L, "it cannot be decoded: it is not UTF-8 text"));
    }
  }

  @Test
  void itWaitsForTheServerAndConnectsAgain() throws IOException {
    // Bound, so that the port is this test's, but not listening.
    var reserved = new Socket();
    reserved.bind(new InetSocketAddress(LOOPBACK, 0));
    int port = reserved.getLocalPort();
    try (var driver = reading(port)) {
      try (reserved) {
        assertThat(driver.status().tasks())
            .flatMap(Status.Task::failures)
            .singleElement()
            .asString()
            .contains("cannot connect to");
      }
      try (var server = new ServerSocket(port, 1, LOOPBACK)) {
        server.setSoTimeout(1);
        for (String line : List.of("first", "second")) {
          try (Socket client = accept(server, driver)) {
            client.getOutputStream().write((line + "\n").getBytes(UTF_8));
          }
          runUntil(driver, line);
        }
      }
      assertThat(lines).containsExactly("first", "second");
    }
  }

  @Test
  void aHangUpFailsTheFirstReadSoThatThePauseGrows() throws IOException {
    try (var server = new ServerSocket(0, 1, LOOPBACK);
        var reader = SocketLines.connect(LOOPBACK.getHostAddress(), server.getLocalPort(), 10, 0)) {
      server.accept().close();
      assertThatThrownBy(() -> reader.read(null)).hasMessageContaining("has closed the connection");
    }
  }

  private static Socket accept(ServerSocket server, TestDriver driver) throws IOException {
    for (int tries = 0; ; tries++) {
      driver.advanceClock(Duration.ofSeconds(5));
      try {
        return server.accept();
      } catch (java.net.SocketTimeoutException e) {
        assertThat(tries).isLessThan(100);
      }
    }
  }
}
