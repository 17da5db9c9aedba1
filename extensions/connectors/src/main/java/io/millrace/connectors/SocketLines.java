package io.millrace.connectors;

import io.millrace.connect.ConnectorException;
import io.millrace.connect.SourceBatch;
import io.millrace.connect.SplitReader;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** One connection's lines. */
final class SocketLines implements SplitReader<byte[]> {
  private static final int CONNECT_MILLIS = 3_000;

  /** A socket ignores interrupts, so this is also how long closing may take. */
  private static final int READ_MILLIS = 50;

  private static final int KEPT_OF_A_LONG_LINE = 1024;

  private final Socket socket;
  private final String address;
  private final int maxLineBytes;
  private final byte[] buffer = new byte[1 << 16];
  private final ByteArrayOutputStream line = new ByteArrayOutputStream();
  private long number;

  /** Whether the rest of a line that was too long is being passed over. */
  private boolean skipping;

  /** Thrown only at the next read, because a read that throws loses its lines. */
  private @Nullable ConnectorException ended;

  private SocketLines(Socket socket, String address, int maxLineBytes, long linesBefore) {
    this.socket = socket;
    this.address = address;
    this.maxLineBytes = maxLineBytes;
    this.number = linesBefore;
  }

  static SocketLines connect(String host, int port, int maxLineBytes, long linesBefore)
      throws IOException {
    String address = host + ":" + port;
    Socket socket = new Socket();
    try {
      socket.setSoTimeout(READ_MILLIS);
      socket.setKeepAlive(true);
      socket.connect(new InetSocketAddress(host, port), CONNECT_MILLIS);
      return new SocketLines(socket, address, maxLineBytes, linesBefore);
    } catch (IOException e) {
      socket.close();
      String why = e instanceof UnknownHostException ? "the host is unknown" : e.getMessage();
      throw ConnectorException.retriable("it cannot connect to " + address + " (" + why + ")", e);
    }
  }

  @Override
  public Next read(SourceBatch<byte[]> batch) {
    if (ended != null) {
      throw ended;
    }
    try {
      int count = socket.getInputStream().read(buffer);
      if (count >= 0) {
        split(count, batch);
        return socket.getInputStream().available() > 0 ? Next.MORE : Next.CAUGHT_UP;
      }
      ended = ConnectorException.retriable(address + " has closed the connection", null);
      if (line.size() == 0) {
        // A read that succeeds would end the pause, though the server may hang up at once each
        // time.
        throw ended;
      }
      endLine(batch);
    } catch (SocketTimeoutException quiet) {
      return Next.CAUGHT_UP;
    } catch (IOException e) {
      if (line.size() > 0) {
        batch.addBad("the connection broke in the middle of it", line.toByteArray(), ++number, 0);
      }
      ended =
          ConnectorException.retriable(
              "the connection to " + address + " broke (" + e.getMessage() + ")", e);
    }
    return Next.CAUGHT_UP;
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }

  private void split(int count, SourceBatch<byte[]> batch) {
    int start = 0;
    for (int at = 0; at < count; at++) {
      if (buffer[at] == '\n') {
        gather(start, at, batch);
        if (!skipping) {
          endLine(batch);
        }
        skipping = false;
        start = at + 1;
      }
    }
    gather(start, count, batch);
  }

  private void gather(int from, int to, SourceBatch<byte[]> batch) {
    if (!skipping) {
      line.write(buffer, from, to - from);
      // One more may be the CR of its end.
      if (line.size() > maxLineBytes + 1) {
        endLine(batch);
        skipping = true;
      }
    }
  }

  private void endLine(SourceBatch<byte[]> batch) {
    byte[] bytes = line.toByteArray();
    line.reset();
    int length =
        bytes.length > 0 && bytes[bytes.length - 1] == '\r' ? bytes.length - 1 : bytes.length;
    if (length > maxLineBytes) {
      batch.addBad(
          "it is longer than " + maxLineBytes + " bytes (maxLineBytes)",
          Arrays.copyOf(bytes, Math.min(length, KEPT_OF_A_LONG_LINE)),
          ++number,
          0);
    } else {
      batch.add(length == bytes.length ? bytes : Arrays.copyOf(bytes, length), length, ++number, 0);
    }
  }
}
