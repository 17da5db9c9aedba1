package io.millrace.internal.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class ClientDefaultsTest {
  @Test
  void theManualGivesEachClientsDefaults() throws IOException {
    Map<String, Map<String, Object>> clients =
        Map.of(
            "Consumer of records", ClientDefaults.READER,
            "Consumer in the group", ClientDefaults.MEMBER,
            "Consumer of offsets", ClientDefaults.OFFSET_READER,
            "Producer", ClientDefaults.PRODUCER,
            "Producer for continuous sinks, over those", ClientDefaults.PROMPT_PRODUCER,
            "Admin", ClientDefaults.ADMIN);
    List<String> manual = Files.readAllLines(Path.of("../docs/configuration.md"));

    clients.forEach(
        (client, defaults) ->
            assertThat(manual)
                .contains(
                    new TreeMap<>(defaults)
                        .entrySet().stream()
                            .map(setting -> "`" + setting + "`")
                            .collect(Collectors.joining(", ", "| " + client + " | ", " |"))));
  }
}
