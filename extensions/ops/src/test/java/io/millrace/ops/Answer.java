package io.millrace.ops;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.Socket;
import java.net.URI;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** A server's answer to a request that is written byte for byte. */
record Answer(int code, String headers, String body) {
  static Answer get(StatusServer server, String path, String... headers) {
    return to(
        server.address(),
        "GET " + path,
        Stream.concat(Stream.of("Host: localhost"), Stream.of(headers)).toArray(String[]::new));
  }

  static Answer to(URI server, String request, String... headers) {
    try (Socket socket = new Socket(server.getHost(), server.getPort())) {
      socket.setSoTimeout(60_000);
      socket
          .getOutputStream()
          .write(
              (request + " HTTP/1.1\r\n" + String.join("\r\n", headers) + "\r\n\r\n")
                  .getBytes(UTF_8));
      socket.shutdownOutput();
      String[] parts =
          new String(socket.getInputStream().readAllBytes(), UTF_8).split("\r\n\r\n", 2);
      return new Answer(Integer.parseInt(parts[0].substring(9, 12)), parts[0], parts[1]);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  JsonNode json() {
    return JsonMapper.shared().readTree(body);
  }
}
