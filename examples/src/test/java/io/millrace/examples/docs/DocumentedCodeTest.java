package io.millrace.examples.docs;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Holds each Java block of the manual to a source in this folder or in the Spring Boot example. */
class DocumentedCodeTest {
  private static final Path PROJECT = Path.of("..");
  private static final Path SAMPLES = Path.of("src/test/java/io/millrace/examples/docs");
  private static final Pattern JAVA_BLOCK =
      Pattern.compile("^ *```java\\R(.*?)^ *```", Pattern.MULTILINE | Pattern.DOTALL);

  @Test
  void everyJavaBlockIsPartOfACompiledSample() throws IOException {
    List<String> samples = new ArrayList<>();
    for (Path sample : files(SAMPLES, ".java")) {
      samples.add(Files.readString(sample));
    }
    for (Path sample : files(Path.of("spring-boot/src"), ".java")) {
      samples.add(Files.readString(sample));
    }
    List<Path> pages = new ArrayList<>(files(PROJECT.resolve("docs"), ".md"));
    pages.add(PROJECT.resolve("README.md"));
    List<String> missing = new ArrayList<>();
    for (Path page : pages) {
      blocksMissingFrom(samples, Files.readString(page))
          .forEach(block -> missing.add(page.getFileName() + ":\n" + block));
    }
    assertThat(missing).as("blocks whose lines are in no class of %s", SAMPLES).isEmpty();
  }

  @Test
  void aBlockMayDifferInIndentationAndBlankLinesOnly() {
    List<String> samples = List.of("class A {\n  int a;\n  int b;\n  int c;\n}");
    String page =
        "```java\nint a;\n\nint b;\n```\n```java\nint a;\nint c;\n```\n```java\nt b;\n```\n```sh\nls\n```";
    assertThat(blocksMissingFrom(samples, page)).containsExactly("int a;\nint c;\n", "t b;\n");
  }

  private static List<String> blocksMissingFrom(List<String> samples, String page) {
    return JAVA_BLOCK
        .matcher(page)
        .results()
        .map(match -> match.group(1))
        .filter(
            block ->
                samples.stream()
                    .allMatch(
                        sample -> Collections.indexOfSubList(lines(sample), lines(block)) < 0))
        .toList();
  }

  private static List<String> lines(String code) {
    return code.lines().map(String::strip).filter(line -> !line.isEmpty()).toList();
  }

  private static List<Path> files(Path folder, String ending) throws IOException {
    try (Stream<Path> all = Files.walk(folder)) {
      return all.filter(path -> path.toString().endsWith(ending)).sorted().toList();
    }
  }
}
