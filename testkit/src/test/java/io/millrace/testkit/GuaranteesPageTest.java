package io.millrace.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class GuaranteesPageTest {
  private static final Path ROOT = Path.of("..");
  private static final Pattern CITED = Pattern.compile("`(\\w+(?:Test|Contract))(?:\\.(\\w+))?`");

  @ParameterizedTest
  @ValueSource(strings = {"guarantees.md", "operations.md"})
  void everyTestThatThePageNamesExists(String page) throws IOException {
    List<Path> sources;
    try (Stream<Path> files =
        Stream.of(
                "state",
                "windowing",
                "joins",
                "streams-core",
                "testkit",
                "examples",
                "extensions/connectors",
                "extensions/ops")
            .flatMap(module -> filesIn(ROOT.resolve(module + "/src/test")))) {
      sources = files.toList();
    }
    List<MatchResult> cited =
        CITED.matcher(Files.readString(ROOT.resolve("docs/" + page))).results().toList();

    assertThat(cited).isNotEmpty();
    for (MatchResult test : cited) {
      Optional<Path> source =
          sources.stream().filter(file -> file.endsWith(test.group(1) + ".java")).findAny();
      assertThat(source).as(test.group()).isPresent();
      if (test.group(2) != null) {
        assertThat(Files.readString(source.get()).contains("void " + test.group(2) + "("))
            .as(test.group())
            .isTrue();
      }
    }
  }

  @Test
  void everyWayToStopNamesATest() throws IOException {
    String page = Files.readString(ROOT.resolve("docs/operations.md"));
    String section = page.split("\n## When it stops\n", -1)[1].split("\n## ", -1)[0];

    assertThat(section.lines().filter(line -> line.startsWith("| ")).skip(1))
        .isNotEmpty()
        .allMatch(row -> CITED.matcher(row).find() || row.contains("`.ci/run`"));
  }

  @SuppressWarnings("StreamResourceLeak") // flatMap closes it.
  private static Stream<Path> filesIn(Path folder) {
    try {
      return Files.walk(folder);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
