package io.millrace.ops;

import com.sun.net.httpserver.HttpServer;
import io.millrace.Millrace;
import io.millrace.status.MillraceException;
import io.millrace.status.SafeLog;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * Serves an application's status page from one of its instances, the same as JSON, health probes
 * and key lookups. Thread-safe.
 *
 * <pre>{@code
 * try (var app = Millrace.start(topology, config);
 *     var server = StatusServer.start(app, ServerOptions.onPort(8080))) {
 *   app.awaitTermination();
 * }
 * }</pre>
 */
public final class StatusServer implements AutoCloseable {
  private static final SafeLog LOG = SafeLog.of(StatusServer.class);
  private static final long WATCH_MILLIS = 50;
  private static final long GROUP_MILLIS = 200;
  private static final int BACKLOG = 256;

  private final ServerOptions options;
  private final Guard guard;
  private final HttpServer http;
  private final URI address;
  private final RequestThreads requests = new RequestThreads(StatusServer::thread);
  // One for each job, so that a slow reading never delays a deadline.
  private final ScheduledExecutorService timers =
      Executors.newScheduledThreadPool(3, StatusServer::thread);
  private final AtomicBoolean closing = new AtomicBoolean();
  private final CountDownLatch closed = new CountDownLatch(1);
  private volatile @Nullable Watched shown;

  private StatusServer(ServerOptions options) throws IOException {
    InetAddress host = InetAddress.getByName(options.host);
    this.options = options;
    this.guard = new Guard(host, options.token);
    this.http = HttpServer.create(new InetSocketAddress(host, options.port), BACKLOG);
    String literal =
        (host.isAnyLocalAddress() ? InetAddress.getLoopbackAddress() : host).getHostAddress();
    this.address =
        URI.create(
            "http://"
                + (literal.contains(":") ? "[" + literal + "]" : literal)
                + ":"
                + http.getAddress().getPort());
  }

  /**
   * Listens, and shows the instance.
   *
   * @throws MillraceException if it cannot, with the cause and the fix
   */
  public static StatusServer start(Millrace app, ServerOptions options) {
    StatusServer server = open(options);
    try {
      server.show(app);
      return server;
    } catch (RuntimeException e) {
      server.close();
      throw e;
    }
  }

  /**
   * Listens before there is an instance to {@link #show}: live, but not ready. That tells the port
   * in time for {@code advertised.address}.
   *
   * @throws MillraceException if it cannot, with the cause and the fix
   */
  public static StatusServer open(ServerOptions options) {
    StatusServer server;
    try {
      server = new StatusServer(options);
    } catch (IOException e) {
      throw new MillraceException(
          "The status server cannot listen on %s:%d: %s. Choose another host or port"
              .formatted(options.host, options.port, e.getMessage()),
          e);
    }
    server.listen();
    return server;
  }

  /** Shows this instance from now on. It stays shown after it has stopped or failed. */
  public synchronized void show(Millrace app) {
    if (shown != null) {
      throw new IllegalStateException(
          "A status server shows one instance. Open another for this one");
    }
    Watched watched = new Watched(app, options, guard, StatusServer::thread);
    shown = watched;
    every(RateHistory.PERIOD.toMillis(), watched::sample);
    every(GROUP_MILLIS, watched::watchGroup);
  }

  /** Where this machine reaches it, such as {@code http://127.0.0.1:8080}. */
  public URI address() {
    return address;
  }

  /**
   * Stops serving. The instance goes on.
   *
   * <p>If the instance has failed, this first waits until the page has given the reason for {@link
   * ServerOptions#stayUpAfterFailure a minute}. An interrupt, a second call or the JVM's shutdown
   * ends that wait.
   */
  @Override
  public void close() {
    Watched watched = shown;
    if (watched != null && closing.compareAndSet(false, true)) {
      watched.failedFor().map(options.afterFailure::minus).ifPresent(this::stayUp);
    }
    closed.countDown();
    timers.shutdownNow();
    requests.close();
    http.stop(0);
    if (watched != null) {
      watched.close();
    }
  }

  private void stayUp(Duration left) {
    if (left.isNegative() || isShuttingDown()) {
      return;
    }
    LOG.warn("The status page at {} shows the failure for {} s more", address, left.toSeconds());
    try {
      var unused = closed.await(TimeUnit.NANOSECONDS.convert(left), TimeUnit.NANOSECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  /** The JVM tells that only by refusing changes to its hooks. */
  private static boolean isShuttingDown() {
    try {
      Runtime.getRuntime().removeShutdownHook(Thread.currentThread());
      return false;
    } catch (IllegalStateException e) {
      return true;
    }
  }

  private void listen() {
    http.setExecutor(requests);
    http.createContext("/", new Routes(guard, requests::requestRead, () -> shown));
    http.start();
    every(WATCH_MILLIS, () -> requests.interruptOverdue(System.nanoTime()));
    LOG.info("The status page is at {}", address);
  }

  private void every(long millis, Runnable job) {
    Runnable guarded =
        () -> {
          try {
            job.run();
          } catch (RuntimeException e) {
            LOG.warn("The status server skipped a reading", e);
          }
        };
    var unused = timers.scheduleWithFixedDelay(guarded, millis, millis, TimeUnit.MILLISECONDS);
  }

  private static Thread thread(Runnable job) {
    return new Thread(job, "millrace-status-server");
  }
}
