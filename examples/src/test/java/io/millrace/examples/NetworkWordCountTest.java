package io.millrace.examples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class NetworkWordCountTest {
  @Test
  @Timeout(120)
  void countsTheWordsFromASocket() throws Exception {
    var out = new StringWriter();
    ExecutorService thread = Executors.newSingleThreadExecutor();
    try (var server = new ServerSocket(0, 1, InetAddress.getByName("localhost"))) {
      server.setSoTimeout(100_000);
      List<String> words = List.of("network-wordcount", "--port", "" + server.getLocalPort());
      Future<Integer> exit =
          thread.submit(() -> Main.run(words, new PrintWriter(out), new PrintWriter(out)));
      try (Socket client = server.accept()) {
        client.getOutputStream().write("to be or not to be\n".getBytes(UTF_8));
        while (out.toString().lines().filter(line -> line.matches("\\| \\w+ .*")).count() < 4) {
          assertThat(exit).as(out.toString()).isNotDone();
          TimeUnit.MILLISECONDS.sleep(20);
        }
      }
    } finally {
      thread.shutdownNow();
      assertThat(thread.awaitTermination(60, TimeUnit.SECONDS)).isTrue();
    }
    assertThat(out.toString().replace(" ", "")).contains("|to|2|", "|be|2|", "|or|1|", "|not|1|");
  }

  @Test
  void aBadPortIsAMistakeInUse() throws InterruptedException {
    Command command = Command.run("network-wordcount", "--port", "70000");
    assertThat(command.exitCode()).isEqualTo(2);
    assertThat(command.err()).startsWith("--port needs a number from 1 to 65535, not 70000.");
  }
}
