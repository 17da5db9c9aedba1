package io.millrace.examples.docs;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.status.Measure;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class OperationsPageTest {
  @Test
  void everyMetricThatItNamesExists() throws IOException {
    Stream<String> named =
        Pattern.compile("`(millrace\\.[a-z.]+)`")
            .matcher(Files.readString(Path.of("../docs/operations.md")))
            .results()
            .map(match -> match.group(1));

    assertThat(named)
        .isNotEmpty()
        .isSubsetOf(Stream.of(Measure.values()).map(Measure::id).toList());
  }
}
