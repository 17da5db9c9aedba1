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

class GuaranteesPageTest {
  private static final Path ROOT = Path.of("..");
  private static final Pattern CITED = Pattern.compile("`(\\w+(?:Test|Contract))(?:\\.(\\w+))?`");

  @Test
  void everyTestThatThePageNamesExists() throws IOException {
    List<Path> sources;
    try (Stream<Path> files =
        Stream.of("state", "windowing", "joins", "streams-core", "testkit", "examples")
            .flatMap(module -> filesIn(ROOT.resolve(module + "/src/test")))) {
      sources = files.toList();
    }
    List<MatchResult> cited =
        CITED.matcher(Files.readString(ROOT.resolve("docs/guarantees.md"))).results().toList();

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

  @SuppressWarnings("StreamResourceLeak") // flatMap closes it.
  private static Stream<Path> filesIn(Path folder) {
    try {
      return Files.walk(folder);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
