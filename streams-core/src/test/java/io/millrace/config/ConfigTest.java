package io.millrace.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Stream;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ConfigTest {
  private final Config base = Config.of("shop", "127.0.0.1:9092");

  @Test
  void hasSafeDefaults() {
    assertThat(base.width()).isEmpty();
    assertThat(base.workers()).isEqualTo(1);
    assertThat(base.stateDir()).isEqualTo(Path.of("millrace-state").toAbsolutePath());
    assertThat(base.memoryBudgetBytes()).isBetween(1L << 20, Runtime.getRuntime().maxMemory() / 2);
    assertThat(base.idleTimeout()).hasSeconds(30);
    assertThat(base.maxCommitInterval()).hasSeconds(1);
    assertThat(base.startupTimeout()).hasSeconds(10);
    assertThat(base.deadLetterFailures()).isFalse();
    assertThat(base.deadLetterPointersOnly()).isFalse();
  }

  @Test
  void aChangeMakesACopy(@TempDir Path folder) {
    Config config =
        base.withWidth(8)
            .withWorkers(2)
            .withStateDir(folder)
            .withMemoryBudgetBytes(65_536)
            .withIdleTimeout(Duration.ofMillis(1500))
            .withMaxCommitInterval(Duration.ofMillis(20))
            .withStartupTimeout(Duration.ofMinutes(2))
            .withDeadLetterFailures(true)
            .withDeadLetterPointersOnly(true);

    assertThat(config.width()).hasValue(8);
    assertThat(config.workers()).isEqualTo(2);
    assertThat(config.stateDir()).isEqualTo(folder);
    assertThat(config.memoryBudgetBytes()).isEqualTo(65_536);
    assertThat(config.idleTimeout()).hasMillis(1500);
    assertThat(config.maxCommitInterval()).hasMillis(20);
    assertThat(config.startupTimeout()).hasMinutes(2);
    assertThat(config.deadLetterFailures()).isTrue();
    assertThat(config.deadLetterPointersOnly()).isTrue();
    assertThat(base.workers()).isEqualTo(1);
  }

  @Test
  void loadsAUtf8File(@TempDir Path folder) throws IOException {
    Path file = folder.resolve("shop.properties");
    Files.writeString(
        file,
        """
        application.id=shop
        bootstrap.servers=a:1, [::1]:2
        memory.budget=12MiB
        idle.timeout=5m
        ssl.key.password=größe
        """);

    Config config = Config.load(file);

    assertThat(config.bootstrapServers()).isEqualTo("a:1,[::1]:2");
    assertThat(config.memoryBudgetBytes()).isEqualTo(12 << 20);
    assertThat(config.idleTimeout()).hasMinutes(5);
    assertThat(config.adminSettings()).containsEntry("ssl.key.password", "größe");
    assertThatThrownBy(() -> Config.load(folder.resolve("absent"))).hasMessageContaining("absent");
  }

  @Test
  void readsTheEnvironment() {
    Config config =
        Config.fromEnvironment(
            Map.of(
                "MILLRACE_APPLICATION_ID", "shop",
                "MILLRACE_BOOTSTRAP_SERVERS", "a:1",
                "MILLRACE_KAFKA_PRODUCER_LINGER_MS", "7",
                "HOME", "/home"));

    assertThat(config.applicationId()).isEqualTo("shop");
    assertThat(config.producerSettings()).containsEntry("linger.ms", "7");
    assertThatThrownBy(() -> Config.fromEnvironment(Map.of()))
        .hasMessageContainingAll("MILLRACE_", "application.id");
  }

  @Test
  void readsTheDefaultsOfProperties() {
    Properties defaults = new Properties();
    defaults.setProperty("workers", "3");

    assertThat(base.with(new Properties(defaults)).workers()).isEqualTo(3);
  }

  @Test
  void theMostSpecificClientSettingWins() {
    Config config =
        base.with("kafka.admin.security.protocol", "SASL_SSL")
            .with("security.protocol", "SSL")
            .with("kafka.linger.ms", 3)
            .with("kafka.plugin.vault.path", "x");

    assertThat(config.adminSettings()).containsEntry("security.protocol", "SASL_SSL");
    assertThat(config.producerSettings()).containsEntry("linger.ms", 3);
    assertThat(config.consumerSettings())
        .isEqualTo(
            Map.of(
                "bootstrap.servers", "127.0.0.1:9092",
                "security.protocol", "SSL",
                "vault.path", "x"));
  }

  @ParameterizedTest
  @CsvSource({
    "application.id, my shop, topic names",
    "application.id, .., topic names",
    "bootstrap.servers, localhost, host:port",
    "bootstrap.servers, '', host:port",
    "width, 0, at least 1",
    "width, 1025, no more than 1024",
    "workers, two, Not a number",
    "memory.budget, 63k, at least 64k",
    "memory.budget, 999999999999999999g, -Xmx",
    "memory.budget, lots, 512m",
    "idle.timeout, 30, a unit",
    "idle.timeout, 0s, from 1ms",
    "wrokers, 2, Did you mean workers?",
    "linger.ms, 2, Did you mean kafka.linger.ms?",
    "kafka.consumer.linger.ms, 2, Did you mean kafka.linger.ms?",
    "ssl.truststore.locaton, x, ssl.truststore.location?",
    "kafka.vault.path, x, kafka.plugin.vault.path",
    "zzzzzz, x, Use one of",
    "kafka.producer.linger.ms, soon, Not a number",
    "security.protocol, TLS, SASL_SSL",
  })
  void aMistakeIsRefusedWithItsKeyAndTheFix(String key, String value, String fix) {
    assertThatThrownBy(() -> base.with(key, value))
        .isInstanceOf(ConfigException.class)
        .hasMessageContainingAll(key, fix);
  }

  @Test
  void aSettingThatWouldBreakAGuaranteeIsRefusedUnderEveryPrefix() {
    ClientSettings.RESERVED.forEach(
        (name, reason) -> {
          for (String prefix : List.of("kafka.", "kafka.consumer.", "kafka.plugin.")) {
            assertThatThrownBy(() -> base.with(prefix + name, "x")).hasMessageContaining(reason);
          }
        });
  }

  @Test
  void secretsAreNeverShown() {
    assertThat(base.with("sasl.jaas.config", "hunter2").with("kafka.plugin.token", "hunter2"))
        .asString()
        .contains("shop", "sasl.jaas.config")
        .doesNotContain("hunter2");
    assertThatThrownBy(() -> base.with("ssl.key.pasword", "hunter2"))
        .hasMessageNotContaining("hunter2");
    assertThatThrownBy(() -> Config.of("shop", "kafka://me:hunter2@host"))
        .hasMessageNotContaining("hunter2");
  }

  @Test
  void theDefaultBudgetFitsInTheHeapAndBesideIt() {
    long heap = 1000L << 20;

    assertThat(MemoryBudget.byDefault(heap, 4 * heap)).isEqualTo(400L << 20);
    assertThat(MemoryBudget.byDefault(heap, heap + (100 << 20))).isEqualTo(100L << 20);
    assertThat(MemoryBudget.byDefault(heap, heap)).isEqualTo(16L << 20);
  }

  @Test
  void theManualListsEverySettingWithItsDefaultAndEveryRefusedOne() throws IOException {
    String manual = Files.readString(Path.of("../docs/configuration.md"));
    List<List<String>> expected = new ArrayList<>();
    for (ConfigDef.ConfigKey key : Settings.DEFINITION.configKeys().values()) {
      Object fallback = key.hasDefault() ? key.defaultValue : "required";
      expected.add(List.of(key.name, fallback == null ? "derived" : fallback.toString()));
    }

    assertThat(rows(manual, "## Settings").map(row -> row.subList(0, 2))).isEqualTo(expected);
    assertThat(rows(manual, "# Refused").flatMap(row -> Stream.of(row.get(0).split(", "))))
        .containsExactlyInAnyOrderElementsOf(ClientSettings.RESERVED.keySet());
  }

  private static Stream<List<String>> rows(String manual, String heading) {
    return manual
        .substring(manual.indexOf(heading))
        .lines()
        .dropWhile(line -> !line.startsWith("| `"))
        .takeWhile(line -> line.startsWith("| `"))
        .map(line -> List.of(line.substring(2).replace("`", "").split(" \\| ")));
  }
}
