package io.millrace.ops;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import tools.jackson.databind.json.JsonMapper;

/** Headless Chromium, which reaches nothing but loopback. */
final class Browser implements AutoCloseable {
  private final HttpClient client =
      HttpClient.newBuilder()
          .version(HttpClient.Version.HTTP_1_1)
          .proxy(HttpClient.Builder.NO_PROXY)
          .build();
  private final Path profile;
  private final Process process;

  /** Skips the test unless the PATH has Chromium. */
  Browser(Path folder) throws IOException {
    Optional<Path> chromium =
        Stream.of(System.getenv("PATH").split(File.pathSeparator))
            .map(directory -> Path.of(directory, "chromium"))
            .filter(Files::isExecutable)
            .findFirst();
    assumeTrue(chromium.isPresent(), "chromium is not on the PATH");
    profile = Files.createTempDirectory(folder, "profile");
    List<String> command =
        new ArrayList<>(
            List.of(
                chromium.get().toString(),
                "--headless",
                "--disable-gpu",
                "--disable-quic",
                "--no-first-run",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--disable-extensions",
                "--no-proxy-server",
                "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
                "--user-data-dir=" + profile,
                "--remote-debugging-port=0",
                "about:blank"));
    if (System.getProperty("user.name").equals("root")) {
      command.add(1, "--no-sandbox");
    }
    var builder = new ProcessBuilder(command);
    builder.environment().put("TMPDIR", folder.toString());
    process =
        builder.redirectErrorStream(true).redirectOutput(profile.resolve("log").toFile()).start();
  }

  /** Opens the address in a new tab of 1280 by 800 pixels. */
  Tab open(Object address) {
    OnBroker.await(() -> portFile().size() > 1);
    var request =
        HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + portFile().get(0) + "/json/new"))
            .PUT(HttpRequest.BodyPublishers.noBody())
            .build();
    String target = client.sendAsync(request, HttpResponse.BodyHandlers.ofString()).join().body();
    Tab tab =
        new Tab(
            client,
            URI.create(
                JsonMapper.shared().readTree(target).get("webSocketDebuggerUrl").asString()));
    tab.resize(1280, 800);
    tab.goTo(address.toString());
    return tab;
  }

  private List<String> portFile() {
    Path file = profile.resolve("DevToolsActivePort");
    try {
      assertThat(process.isAlive()).as(Files.readString(profile.resolve("log"))).isTrue();
      return Files.exists(file) ? Files.readAllLines(file) : List.of();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() {
    List<ProcessHandle> children = process.descendants().toList();
    // Asked nicely, it stops writing to its profile before it ends.
    process.destroy();
    process.onExit().completeOnTimeout(process, 10, TimeUnit.SECONDS).join().destroyForcibly();
    children.forEach(ProcessHandle::destroyForcibly);
  }
}
