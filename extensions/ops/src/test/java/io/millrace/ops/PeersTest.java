package io.millrace.ops;

import static io.millrace.ops.OnBroker.await;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import io.millrace.status.Health;
import io.millrace.status.Status;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** Asking instances whose addresses lead to something else. */
class PeersTest {
  @Test
  void onlyAnInstancesOwnAnswerCountsAndOneThatHasLeftStaysOnlyWhileItAnswers() throws IOException {
    var said =
        new SelfReport(
            "right",
            new Health(Health.Condition.READY, "well"),
            new Diagnosis(Diagnosis.Cause.FLOWING, "", ""),
            new Load(1, 1, List.of()),
            List.of());
    Map<String, Reply> replies =
        Map.of(
            "right", Reply.json(200, said),
            "shared", Reply.json(200, said),
            "older", new Reply.Refusal(404, "There is no such path").reply(),
            "garbled", Reply.ofJson(200, "{\"id\":\"garbled\"}".getBytes(UTF_8)));
    InetAddress loopback = InetAddress.getLoopbackAddress();
    HttpServer server = HttpServer.create(new InetSocketAddress(loopback, 0), 0);
    replies.forEach(
        (id, reply) ->
            server.createContext(
                "/" + id,
                exchange -> {
                  try (exchange) {
                    reply.send(exchange);
                  }
                }));
    server.start();
    try {
      var forwarder = new Forwarder("shop", new Guard(loopback, null), Duration.ofMinutes(1));
      Peers peers = new Peers(forwarder, any -> {});
      String address = "http://127.0.0.1:" + server.getAddress().getPort() + "/";
      peers.see(replies.keySet().stream().map(id -> instance(id, address + id)).toList());
      await(() -> peers.ask().stream().allMatch(it -> it.said() != null || it.silence() != null));
      assertThat(peers.ask())
          .satisfiesExactly(
              garbled -> assertThat(garbled.silence()).contains("cannot be read"),
              older -> assertThat(older.silence()).contains("404"),
              right -> assertThat(right.said()).isEqualTo(said),
              shared -> assertThat(shared.silence()).contains("Another instance answers"));

      peers.see(List.of(instance("older", address + "older")));
      await(() -> peers.ask().size() == 2);
      assertThat(peers.ask().stream().filter(Peers.Known::departed).map(Peers.Known::said))
          .containsExactly(said);
    } finally {
      server.stop(0);
    }
  }

  private static Status.Instance instance(String id, String address) {
    return new Status.Instance(
        id, Optional.of(address), "", false, Set.of(), Set.of(), Optional.empty());
  }
}
