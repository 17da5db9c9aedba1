package io.millrace.ops;

import static io.millrace.ops.OnBroker.await;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.Headers;
import io.millrace.status.MillraceException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What the server turns away. With no application yet, a request that gets through has 503. */
class ServerGuardsTest {
  private static final String TOKEN = "0123456789abcdef";
  private static final ServerOptions ANY_PORT = ServerOptions.onPort(0);

  @Test
  void anyAddressButLoopbackNeedsAToken() throws IOException {
    // The rule alone, so that nothing is ever bound to these.
    for (String literal : List.of("0.0.0.0", "::", "192.0.2.1", "2001:db8::1")) {
      InetAddress address = InetAddress.getByName(literal);
      assertThatThrownBy(() -> new Guard(address, null))
          .isInstanceOf(MillraceException.class)
          .hasMessageContaining("token");
      assertThat(new Guard(address, TOKEN).objection(new Headers())).isPresent();
    }
    assertThat(new Guard(InetAddress.getLoopbackAddress(), null).authorization()).isEmpty();
    for (String weak : List.of("", "hunter2", TOKEN + "\n")) {
      assertThatThrownBy(() -> ANY_PORT.token(weak))
          .hasMessageContaining("16 to 512")
          .hasMessageNotContaining("hunter2");
    }
  }

  @Test
  void itBindsToLoopbackAndSaysWhenThePortIsTaken() {
    try (var server = StatusServer.open(ANY_PORT)) {
      assertThat(server.address().getHost()).isEqualTo("127.0.0.1");
      assertThatThrownBy(() -> StatusServer.open(ServerOptions.onPort(server.address().getPort())))
          .hasMessageContaining("another host or port");
    }
    await(
        () ->
            Thread.getAllStackTraces().keySet().stream()
                .noneMatch(thread -> thread.getName().equals("millrace-status-server")));
  }

  @Test
  void withoutATokenOnlyLoopbackNamesAreAnswered() {
    try (var server = StatusServer.open(ANY_PORT)) {
      for (String host : List.of("localhost", "LOCALHOST:80", "127.0.0.1:9", "[::1]:8080")) {
        assertThat(Answer.to(server.address(), "GET /api/status", "Host: " + host).code())
            .as(host)
            .isEqualTo(503);
      }
      for (String host :
          List.of("site.example", "localhost.example", "127.0.0.1.example:80", "x@localhost", "")) {
        assertThat(Answer.to(server.address(), "GET /api/status", "Host: " + host).code())
            .as(host)
            .isEqualTo(403);
      }
      // Newer JDKs refuse a second Host themselves.
      assertThat(Answer.get(server, "/api/status", "Host: site.example").code()).isIn(400, 403);
      assertThat(Answer.get(server, "/api/state/n?key=a", "Sec-Fetch-Site: cross-site").code())
          .isEqualTo(403);
    }
  }

  @Test
  void aTokenGuardsDataButNotProbes() {
    try (var server = StatusServer.open(ANY_PORT.token(TOKEN))) {
      for (String path :
          List.of(
              "/api/status",
              "/api/history",
              "/api/dead-letters",
              "/api/instance",
              "/api/state/n?key=a",
              "/health/live/../../api/status",
              "/api/status?token=" + TOKEN)) {
        for (String given :
            List.of(
                "",
                "Bearer",
                "Bearer " + TOKEN + "0",
                "Bearer " + TOKEN.substring(1),
                "Digest " + TOKEN)) {
          assertThat(Answer.get(server, path, "Authorization: " + given).code()).isEqualTo(401);
        }
      }
      assertThat(Answer.get(server, "/api/status", "Authorization: bearer " + TOKEN).code())
          .isEqualTo(503);

      Answer live = Answer.to(server.address(), "GET /health/live", "Host: pod.example:8080");
      assertThat(live.code()).isEqualTo(200);
      assertThat(live.body()).isEqualTo("{\"condition\":\"STARTING\"}");
      assertThat(Answer.get(server, "/health/ready").code()).isEqualTo(503);
      assertThat(Answer.get(server, "/health/ready", "Authorization: Bearer " + TOKEN).body())
          .contains("not started");
    }
  }

  @Test
  void itOnlyReadsAndOnlySmallRequests() {
    try (var server = StatusServer.open(ANY_PORT)) {
      assertThat(Answer.to(server.address(), "POST /", "Host: localhost").code()).isEqualTo(405);
      assertThat(Answer.get(server, "/", "Content-Length: 1000000000").code()).isEqualTo(413);
      assertThat(Answer.get(server, "/?" + "x".repeat(20_000)).code()).isEqualTo(414);
      assertThat(Answer.get(server, "/../StatusServer.class").code()).isNotEqualTo(200);
      assertThat(Answer.to(server.address(), "HEAD /", "Host: localhost").body()).isEmpty();
      assertThat(Answer.get(server, "/").headers())
          .contains("default-src 'none'", "nosniff")
          .doesNotContain("unsafe");
    }
  }

  @Test
  void clientsThatNeverFinishAreDroppedForOthers() throws IOException {
    List<Socket> slow = new ArrayList<>();
    try (var server = StatusServer.open(ANY_PORT)) {
      for (int i = 0; i < 2 * RequestThreads.THREADS + 1; i++) {
        slow.add(new Socket(server.address().getHost(), server.address().getPort()));
        slow.get(i).getOutputStream().write("GET / HTTP/1.1\r\nHo".getBytes(UTF_8));
      }
      assertThat(Answer.get(server, "/health/live").code()).isEqualTo(200);
      slow.get(0).setSoTimeout(60_000);
      assertThat(slow.get(0).getInputStream().read()).isEqualTo(-1);
    } finally {
      for (Socket socket : slow) {
        socket.close();
      }
    }
  }

  @Test
  void requestsAreBoundedInNumberAndInTime() {
    AtomicInteger begun = new AtomicInteger();
    AtomicInteger interrupted = new AtomicInteger();
    try (var threads = new RequestThreads(Thread::new)) {
      Runnable unread =
          () -> {
            threads.requestRead();
            begun.incrementAndGet();
            try {
              new CountDownLatch(1).await();
            } catch (InterruptedException e) {
              interrupted.incrementAndGet();
            }
          };
      assertThatThrownBy(() -> IntStream.range(0, 1000).forEach(i -> threads.execute(unread)))
          .isInstanceOf(RejectedExecutionException.class);
      await(() -> begun.get() == RequestThreads.THREADS);
      threads.interruptOverdue(System.nanoTime() + Duration.ofSeconds(11).toNanos());
      await(() -> begun.get() == 2 * RequestThreads.THREADS);
      assertThat(interrupted).hasValue(RequestThreads.THREADS);
    }
  }
}
