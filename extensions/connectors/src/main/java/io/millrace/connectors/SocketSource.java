package io.millrace.connectors;

import static java.util.Objects.requireNonNull;

import io.millrace.connect.Guarantee;
import io.millrace.connect.SourceConnector;
import io.millrace.connect.Split;
import io.millrace.connect.SplitReader;
import io.millrace.connectors.internal.Values;
import io.millrace.state.Codec;
import io.millrace.state.CodecException;
import java.io.IOException;
import java.time.InstantSource;
import java.util.List;

/**
 * Lines of UTF-8 text from a TCP server, such as {@code nc -lk 9999}. One task connects, and does
 * so again whenever the connection is refused or ends. A socket cannot be read twice, so this is at
 * most once. It has no TLS.
 *
 * <pre>{@code
 * topology.stream(Source.from("lines", SocketSource.lines("localhost", 9999)));
 * }</pre>
 */
public final class SocketSource implements SourceConnector<byte[], String, String> {
  private static final int DEFAULT_MAX_LINE_BYTES = 1 << 20;
  private static final int GREATEST_MAX_LINE_BYTES = 15 << 20;

  private final String host;
  private final int port;
  private final int maxLineBytes;

  private SocketSource(String host, int port, int maxLineBytes) {
    this.host = host;
    this.port = port;
    this.maxLineBytes = maxLineBytes;
  }

  /** Lines that end in LF or CRLF. */
  public static SocketSource lines(String host, int port) {
    if (port < 1 || port > 65_535) {
      throw new IllegalArgumentException("A port is between 1 and 65535, not " + port);
    }
    return new SocketSource(requireNonNull(host, "host"), port, DEFAULT_MAX_LINE_BYTES);
  }

  /** A longer line is a dead letter, which keeps its beginning. The default is 1 MiB. */
  public SocketSource maxLineBytes(int bytes) {
    if (bytes < 1 || bytes > GREATEST_MAX_LINE_BYTES) {
      throw new IllegalArgumentException(
          "The limit must be between 1 byte and 15 MiB, not " + bytes);
    }
    return new SocketSource(host, port, bytes);
  }

  @Override
  public String description() {
    return "lines from " + host + ":" + port;
  }

  @Override
  public Guarantee guarantee() {
    return Guarantee.AT_MOST_ONCE;
  }

  @Override
  public boolean isBounded() {
    return false;
  }

  @Override
  public List<Split> splits() {
    return List.of(new Split("socket"));
  }

  @Override
  public SplitReader<byte[]> open(Split split, Split.Position after, InstantSource clock)
      throws IOException {
    return SocketLines.connect(host, port, maxLineBytes, after.number());
  }

  @Override
  public Codec<String> keyCodec() {
    return Codec.string();
  }

  @Override
  public Codec<String> valueCodec() {
    return Codec.string();
  }

  @Override
  public String value(byte[] line) {
    if (!(Values.textOrBytes(line) instanceof String text)) {
      throw new CodecException("it is not UTF-8 text");
    }
    return text.startsWith("\ufeff") ? text.substring(1) : text;
  }

  @Override
  public byte[] original(byte[] line) {
    return line;
  }
}
