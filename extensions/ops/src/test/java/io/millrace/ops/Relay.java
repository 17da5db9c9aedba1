package io.millrace.ops;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;

/** Stands in front of a server, and can make its lookups slow. */
final class Relay implements AutoCloseable {
  private final HttpServer http;
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final AtomicInteger waiting = new AtomicInteger();
  private volatile CompletableFuture<?> released = CompletableFuture.completedFuture(null);

  Relay(StatusServer server, String... headers) throws IOException {
    http = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    http.setExecutor(threads);
    http.createContext(
        "/",
        exchange -> {
          try (exchange) {
            String path = exchange.getRequestURI().toString();
            if (path.startsWith(KeyLookups.PATH)) {
              waiting.incrementAndGet();
              released.join();
              waiting.decrementAndGet();
            }
            Answer answer = Answer.get(server, path, headers);
            String type = answer.headers().replaceAll("(?is).*\ncontent-type: ([^\r]*).*", "$1");
            new Reply(answer.code(), type, answer.body().getBytes(UTF_8)).send(exchange);
          }
        });
    http.start();
  }

  String address() {
    return "http://127.0.0.1:" + http.getAddress().getPort();
  }

  void holdLookups() {
    released = new CompletableFuture<>();
  }

  int lookupsHeld() {
    return waiting.get();
  }

  void release() {
    released.complete(null);
  }

  @Override
  public void close() {
    release();
    http.stop(0);
    threads.shutdownNow();
  }
}
