package io.millrace.ops.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.Requirements;
import io.millrace.Topology;
import io.millrace.config.Config;
import io.millrace.connect.Sink;
import io.millrace.connect.Source;
import io.millrace.ops.internal.Text;
import io.millrace.state.Codec;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.spi.ToolProvider;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the command line does without a cluster. */
class CommandLineTest {
  private static final String SELF = CommandLineTest.class.getName();

  @TempDir Path folder;

  static Topology topology() {
    var topology = Topology.builder();
    topology.stream(Source.kafka("in", Codec.string(), Codec.string()))
        .count("n")
        .to(Sink.kafka("out"));
    return topology.build();
  }

  static Object builder() {
    return Topology.builder();
  }

  @SuppressWarnings("DoNotCallSuggester")
  static Topology broken() {
    throw new IllegalStateException("two\nlines \u001b[2J");
  }

  static final class Supplied implements Supplier<Topology> {
    @Override
    public Topology get() {
      return topology();
    }
  }

  @Test
  void helpListsEveryCommand() {
    assertThat(Run.of().succeeded())
        .contains(
            "describe",
            "lag",
            "requirements",
            "dead-letters",
            "redrive",
            "drain",
            "clean-up",
            "resize",
            "reset");
    assertThat(Run.of("redrive", "--help").succeeded())
        .contains("--reason", "UNDECODABLE", "--yes", "--config");
  }

  @Test
  void badUsageIsOneLineAndCode2() {
    assertThat(Run.of("resize", "--width", "wide").code()).isEqualTo(2);
    assertThat(Run.of("resize", "--width", "wide").failed())
        .contains("--width", "millrace resize --help");
    assertThat(Run.of("redrive", "--reason", "sad").failed()).contains("UNDECODABLE");
    assertThat(Run.of("destroy").failed()).contains("destroy");
    assertThat(Run.of("lag").failed()).contains("--app-id");
    assertThat(Run.of("lag", "-a", "shop").failed()).contains("--bootstrap");
    assertThat(Run.of("lag", "-c", folder.resolve("none").toString()).failed())
        .contains("Cannot read");
  }

  @Test
  void requirementsNeedNoCluster() {
    String expected =
        Requirements.of(topology(), Config.of("shop", "localhost:1").withWidth(3), 2)
            .commands("User:shop");
    for (String name : List.of(SELF, SELF + "#topology", SELF + "$Supplied")) {
      assertThat(
              Run.of("requirements", "-a", "shop", "--width", "3", "--generation", "2", "-t", name)
                  .out())
          .isEqualTo(expected);
    }
    assertThat(Run.of("requirements", "-a", "shop", "-t", SELF).failed()).contains("--width");
  }

  @Test
  void aTopologyIsLoadedFromTheGivenClasspath() throws IOException {
    Path source =
        Files.writeString(
            folder.resolve("Theirs.java"),
            """
        class Theirs {
          static io.millrace.Topology make() {
            var text = io.millrace.state.Codec.string();
            var topology = io.millrace.Topology.builder();
            topology.stream(io.millrace.connect.Source.kafka("theirs", text, text)).count("n")
                .to(io.millrace.connect.Sink.print());
            return topology.build();
          }
        }""");
    Path jar = Files.createDirectory(folder.resolve("lib")).resolve("theirs.jar");
    tool("javac", "-proc:none", "-cp", System.getProperty("java.class.path"), source.toString());
    tool("jar", "cf", jar.toString(), "-C", folder.toString(), "Theirs.class");

    for (String classpath : List.of(folder.toString(), jar.toString(), jar.getParent() + "/*")) {
      assertThat(requirements("Theirs#make", "--classpath=" + classpath).succeeded())
          .contains("must exist: theirs");
    }
    assertThat(requirements("Theirs#make", "--classpath=").failed())
        .contains("no class Theirs", "--classpath");
    assertThat(requirements("Theirs#make", "--classpath=" + jar + "x").failed())
        .contains("does not exist");
  }

  @Test
  void aTopologyThatCannotBeMadeSaysWhy() {
    assertThat(requirements(SELF + "#missing", "--classpath=").failed())
        .contains("no static method missing()");
    assertThat(requirements(SELF + "#builder", "--classpath=").failed()).contains("call build()");
    assertThat(requirements(SELF + "#broken", "--classpath=").failed())
        .endsWith("Caused by java.lang.IllegalStateException: two\\nlines \\u{1b}[2J");
  }

  @SuppressWarnings("DoNotCallSuggester")
  static Topology leaky() {
    throw new AssertionError(
        "no settings", new IOException("jdbc:x://db?password=hunter2 is down"));
  }

  @Test
  void aFailureGivesItsCausesWithoutSecretsInEveryForm() {
    String[] command = {"requirements", "-a", "shop", "--width", "1", "-t", SELF + "#leaky"};
    String deepest = "java.io.IOException: jdbc:x://db?password=[hidden] is down";
    assertThat(Run.of(command).failed())
        .endsWith("Caused by java.lang.AssertionError: no settings. Caused by " + deepest);

    Run verbose = Run.of(plus(command, "--verbose"));
    assertThat(verbose.err())
        .contains("Caused by: " + deepest, "at " + SELF + ".leaky(")
        .doesNotContain("hunter2");

    Run json = Run.of(plus(command, "--json"));
    assertThat(json.code()).isEqualTo(1);
    assertThat(json.json().at("/error/causes/1").asString()).isEqualTo(deepest);
    assertThat(Run.of("resize", "--width", "wide", "--json").json().at("/error/message").asString())
        .contains("--width");
  }

  @Test
  void everyCommandTakesVerboseAndJson() {
    List<String> commands =
        Run.of()
            .out()
            .lines()
            .dropWhile(line -> !line.equals("Commands:"))
            .filter(line -> line.matches("  \\w.*"))
            .map(line -> line.strip().replaceFirst(" .*", ""))
            .toList();
    assertThat(commands).contains("describe", "reset");
    for (String command : commands) {
      assertThat(Run.of(command, "--help").succeeded()).contains("--verbose", "--json");
      assertThat(Run.of(command, "--json", "--verbose").json().has("error")).isTrue();
      assertThat(Run.of("--json", command).json().has("error")).isTrue();
    }
  }

  @Test
  void requirementsComeAsJson() {
    var json = Run.of("requirements", "-a", "shop", "--width", "3", "-t", SELF, "--json").json();
    assertThat(json.get("userTopics")).hasToString("[\"in\",\"out\"]");
    assertThat(json.at("/internalTopics/1/name").asString()).isEqualTo("shop-progress");
    assertThat(json.at("/internalTopics/1/settings/cleanup.policy").asString())
        .isEqualTo("compact");
    assertThat(json.at("/acls/0"))
        .hasToString(
            "{\"resourceType\":\"GROUP\",\"name\":\"shop\",\"patternType\":\"LITERAL\",\"operation\":\"READ\"}");
  }

  private static String[] plus(String[] arguments, String option) {
    return Stream.concat(Stream.of(arguments), Stream.of(option)).toArray(String[]::new);
  }

  @Test
  void optionsOverrideTheFileWhichOverridesTheEnvironment() throws IOException {
    String file = Files.writeString(folder.resolve("f"), "application.id=filed").toString();
    var environment = Map.of("MILLRACE_APPLICATION_ID", "ambient", "MILLRACE_WIDTH", "7");
    assertThat(Run.of(environment, null, "requirements", "-t", SELF).succeeded())
        .contains("ambient-progress --partitions 7");
    assertThat(Run.of(environment, null, "requirements", "-t", SELF, "-c", file).succeeded())
        .contains("filed-progress --partitions 7");
    assertThat(
            Run.of(environment, null, "requirements", "-t", SELF, "-c", file, "-a", "typed")
                .succeeded())
        .contains("typed-progress");
  }

  @Test
  void aSilentBrokerAndMalformedCredentialsAreOneLineWithoutSecrets() throws IOException {
    try (var silent = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      String settings =
          "application.id=shop\nstartup.timeout=200ms\nbootstrap.servers=127.0.0.1:"
              + silent.getLocalPort()
              + "\n";
      Path file = Files.writeString(folder.resolve("f"), settings);
      assertThat(Run.of("describe", "-c", file.toString()).failed()).contains("no broker answered");

      Files.writeString(
          file,
          settings
              + "security.protocol=SASL_PLAINTEXT\nsasl.mechanism=PLAIN\nsasl.jaas.config=Module required password=a hunter2;");
      assertThat(Run.of("describe", "-c", file.toString()).failed())
          .contains("sasl.jaas.config")
          .doesNotContain("hunter2");
      assertThat(Run.of("describe", "@" + file).failed()).doesNotContain("hunter2");
    }
  }

  @Test
  void anyBytesArePrintableAndCanBeReadBack() {
    Random random = new Random(1);
    List<String> pieces =
        List.of(
            "\u001b]0;",
            "\u009b",
            "\u202e",
            "\r",
            "\n",
            "\\",
            "\\x41",
            "é",
            "😀",
            "\u2028",
            "a",
            "\u007f");
    for (int round = 0; round < 2000; round++) {
      var bytes = new ByteArrayOutputStream();
      for (int i = random.nextInt(8); i > 0; i--) {
        bytes.writeBytes(
            random.nextBoolean()
                ? new byte[] {(byte) random.nextInt()}
                : pieces.get(random.nextInt(pieces.size())).getBytes(UTF_8));
      }
      String shown = Text.of(bytes.toByteArray(), 100);
      assertThat(shown).doesNotContainPattern("[\\p{Cc}\\p{Cf}\\p{Zl}\\p{Zp}]");
      assertThat(readBack(shown)).isEqualTo(bytes.toByteArray());
    }
    assertThat(Text.of("aéé".getBytes(UTF_8), 4)).isEqualTo("aé... (5 bytes)");
  }

  private static byte[] readBack(String shown) {
    var bytes = new ByteArrayOutputStream();
    Pattern.compile("\\\\x(..)|\\\\u\\{(\\w+)}|\\\\([nrt])|\\\\?(.)")
        .matcher(shown)
        .results()
        .forEach(
            token -> {
              if (token.group(1) != null) {
                bytes.write(Integer.parseInt(token.group(1), 16));
              } else if (token.group(3) != null) {
                bytes.write("\n\r\t".charAt("nrt".indexOf(token.group(3))));
              } else {
                bytes.writeBytes(
                    (token.group(2) == null
                            ? token.group(4)
                            : Character.toString(Integer.parseInt(token.group(2), 16)))
                        .getBytes(UTF_8));
              }
            });
    return bytes.toByteArray();
  }

  private static Run requirements(String topology, String classpath) {
    return Run.of("requirements", "-a", "shop", "--width", "1", "-t", topology, classpath);
  }

  private static void tool(String name, String... arguments) {
    assertThat(ToolProvider.findFirst(name).orElseThrow().run(System.out, System.err, arguments))
        .isZero();
  }
}
