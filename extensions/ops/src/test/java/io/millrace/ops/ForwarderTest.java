package io.millrace.ops;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertThrows;

import com.sun.net.httpserver.HttpServer;
import io.millrace.status.Status;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

/** Asking an owner that misbehaves. */
class ForwarderTest {
  private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

  private Duration timeout = Duration.ofMinutes(1);

  @Test
  void anOwnerWithoutAUsableAddressSaysWhatToSet() {
    for (String address :
        Arrays.asList(
            null,
            "localhost:80",
            "file:///tmp",
            "http://",
            "http://local|host",
            "http://localhost/?x")) {
      assertThat(refusal(address).code()).isEqualTo(502);
      assertThat(new String(refusal(address).body(), UTF_8)).contains("Set its advertised.address");
    }
  }

  @Test
  void aSilentOwnerTimesOut() throws IOException {
    timeout = Duration.ofMillis(100);
    try (var silent = new ServerSocket(0, 1, LOOPBACK)) {
      assertThat(refusal("http://127.0.0.1:" + silent.getLocalPort()).code()).isEqualTo(504);
    }
  }

  @Test
  void aRedirectIsNotFollowedAndAPageIsNotPassedOn() throws IOException {
    List<String> asked = new CopyOnWriteArrayList<>();
    HttpServer other = HttpServer.create(new InetSocketAddress(LOOPBACK, 0), 0);
    other.createContext(
        "/",
        exchange -> {
          try (exchange) {
            asked.add(
                exchange.getRequestURI()
                    + " "
                    + exchange.getRequestHeaders().getFirst(Forwarder.HEADER));
            exchange.getResponseHeaders().set("Location", "/elsewhere");
            new Reply(asked.size() == 1 ? 302 : 200, "text/html", "<b>".getBytes(UTF_8))
                .send(exchange);
          }
        });
    other.start();
    try {
      String address = "http://127.0.0.1:" + other.getAddress().getPort() + "/prefix/";
      assertThat(refusal(address).code()).isEqualTo(502);
      assertThat(refusal(address).code()).isEqualTo(502);
      assertThat(asked).hasSize(2).containsOnly("/prefix/api/state/n?key=a shop");
    } finally {
      other.stop(0);
    }
  }

  private Reply refusal(String address) {
    var owner =
        new Status.Instance(
            "b", Optional.ofNullable(address), "", false, Set.of(0), Set.of(), Optional.empty());
    var forwarder = new Forwarder("shop", new Guard(LOOPBACK, "0123456789abcdef"), timeout);
    return assertThrows(Reply.Refusal.class, () -> forwarder.ask(owner, "/api/state/n?key=a"))
        .reply();
  }
}
