package io.millrace.ops;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Where a {@link StatusServer} listens, and what it serves. Immutable.
 *
 * <pre>{@code
 * ServerOptions.onPort(8080).host("0.0.0.0").token(token).serveState("totals")
 * }</pre>
 */
public final class ServerOptions {
  private static final Pattern TOKEN = Pattern.compile("[!-~]{16,512}");

  final int port;
  final String host;
  final @Nullable String token;

  /** By operator, with the reader of its keys unless that follows from their codec. */
  final Map<String, Optional<Function<String, ?>>> state;

  final boolean contents;
  final Duration afterFailure;

  private ServerOptions(
      int port,
      String host,
      @Nullable String token,
      Map<String, Optional<Function<String, ?>>> state,
      boolean contents,
      Duration afterFailure) {
    this.port = port;
    this.host = host;
    this.token = token;
    this.state = state;
    this.contents = contents;
    this.afterFailure = afterFailure;
  }

  /** On loopback, with no token, no state and no contents. Port 0 is any that is free. */
  public static ServerOptions onPort(int port) {
    if (port < 0 || port > 0xffff) {
      throw new IllegalArgumentException("A port is from 0 to 65535, not " + port);
    }
    return new ServerOptions(port, "127.0.0.1", null, Map.of(), false, Duration.ofMinutes(1));
  }

  /** The name or address to bind to. Any but loopback needs a token. */
  public ServerOptions host(String nameOrAddress) {
    return new ServerOptions(
        port, requireNonNull(nameOrAddress, "host"), token, state, contents, afterFailure);
  }

  /** The secret that requests must bear. Give all instances the same, so that they can forward. */
  public ServerOptions token(String secret) {
    if (!TOKEN.matcher(requireNonNull(secret, "token")).matches()) {
      throw new IllegalArgumentException(
          "A token is 16 to 512 ASCII characters with no space or line break. 'openssl rand -hex 16' makes one");
    }
    return new ServerOptions(port, host, secret, state, contents, afterFailure);
  }

  /**
   * Shows what may quote a record, as text: the keys, values and headers of the latest dead
   * letters, and the messages of the exceptions behind a failure.
   */
  public ServerOptions showContents() {
    return new ServerOptions(port, host, token, state, true, afterFailure);
  }

  /**
   * For how long after the instance has failed {@link StatusServer#close} keeps the page up. It is
   * a minute unless set, and may be zero.
   */
  public ServerOptions stayUpAfterFailure(Duration time) {
    if (time.isNegative()) {
      throw new IllegalArgumentException("The time to stay up is zero or more, not " + time);
    }
    return new ServerOptions(port, host, token, state, contents, time);
  }

  /**
   * Serves the state of an operator that the topology allows queries of. Its keys must have one of
   * the codecs of {@link io.millrace.state.Codec}. For a value state of {@code process}, name it as
   * {@code operator/state}.
   */
  public ServerOptions serveState(String operator) {
    return serveState(operator, Optional.empty());
  }

  /**
   * The same for keys of any codec, which the function makes from a request's text, or else throws.
   */
  public ServerOptions serveState(String operator, Function<String, ?> keyOf) {
    return serveState(operator, Optional.of(keyOf));
  }

  private ServerOptions serveState(String operator, Optional<Function<String, ?>> keyOf) {
    var more = new TreeMap<>(state);
    more.put(operator, keyOf);
    return new ServerOptions(port, host, token, more, contents, afterFailure);
  }
}
