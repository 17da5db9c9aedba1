package io.millrace.config;

import static java.util.Objects.requireNonNull;
import static org.apache.kafka.common.config.ConfigDef.NO_DEFAULT_VALUE;
import static org.apache.kafka.common.config.ConfigDef.Range.between;
import static org.apache.kafka.common.config.ConfigDef.Type.BOOLEAN;
import static org.apache.kafka.common.config.ConfigDef.Type.INT;
import static org.apache.kafka.common.config.ConfigDef.Type.LIST;
import static org.apache.kafka.common.config.ConfigDef.Type.STRING;

import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.Importance;
import org.apache.kafka.common.config.ConfigDef.Validator;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.utils.Utils;
import org.jspecify.annotations.Nullable;

/** Millrace's own settings: their definition, and their parsed values. */
record Settings(
    String applicationId,
    String bootstrapServers,
    OptionalInt width,
    int workers,
    int standbys,
    String zone,
    String advertisedAddress,
    Path stateDir,
    long memoryBudgetBytes,
    Duration idleTimeout,
    Duration maxCommitInterval,
    Trigger trigger,
    boolean deadLetterFailures,
    boolean deadLetterPointersOnly,
    boolean createTopics,
    Duration startupTimeout,
    Duration stuckTimeout,
    OptionalInt replicationFactor) {

  static final String APPLICATION_ID = "application.id";
  static final String BOOTSTRAP_SERVERS = "bootstrap.servers";
  static final String WIDTH = "width";
  static final String WORKERS = "workers";
  static final String STANDBYS = "standbys";
  static final String ZONE = "zone";
  static final String ADVERTISED_ADDRESS = "advertised.address";
  static final String STUCK_TIMEOUT = "stuck.timeout";
  static final String STATE_DIR = "state.dir";
  static final String MEMORY_BUDGET = "memory.budget";
  static final String IDLE_TIMEOUT = "idle.timeout";
  static final String MAX_COMMIT_INTERVAL = "max.commit.interval";
  static final String DEAD_LETTER_FAILURES = "dead.letter.failures";
  static final String DEAD_LETTER_POINTERS_ONLY = "dead.letter.pointers.only";
  static final String TRIGGER = "trigger";
  static final String CREATE_TOPICS = "create.topics";
  static final String REPLICATION_FACTOR = "topic.replication.factor";
  static final String STARTUP_TIMEOUT = "startup.timeout";

  private static final int MAX_WIDTH = 1024;
  private static final int MAX_STANDBYS = 16;
  // Leaves room for an operator's name and a suffix within a topic name's 249 characters.
  private static final Pattern ID = Pattern.compile("[A-Za-z0-9][A-Za-z0-9._-]{0,119}");

  // Every instance shows it, so it must hold no password.
  private static final Pattern ADDRESS = Pattern.compile("[!-~&&[^@]]{0,512}");

  static final ConfigDef DEFINITION = new ConfigDef();

  static {
    Validator range = between(1, MAX_WIDTH);
    define(APPLICATION_ID, STRING, NO_DEFAULT_VALUE, Settings::checkId);
    define(BOOTSTRAP_SERVERS, LIST, NO_DEFAULT_VALUE, Settings::checkServers);
    define(WIDTH, INT, null, (key, n) -> range.ensureValid(key, n == null ? 1 : n));
    define(WORKERS, INT, "1", range);
    define(STANDBYS, INT, "0", between(0, MAX_STANDBYS));
    define(ZONE, STRING, "", null);
    define(ADVERTISED_ADDRESS, STRING, "", Settings::checkAddress);
    define(STATE_DIR, STRING, "millrace-state", new ConfigDef.NonEmptyString());
    define(MEMORY_BUDGET, STRING, null, null);
    define(IDLE_TIMEOUT, STRING, "30s", null);
    define(MAX_COMMIT_INTERVAL, STRING, "1s", null);
    define(TRIGGER, STRING, "every-commit", null);
    define(DEAD_LETTER_FAILURES, BOOLEAN, "false", null);
    define(DEAD_LETTER_POINTERS_ONLY, BOOLEAN, "false", null);
    define(CREATE_TOPICS, BOOLEAN, "true", null);
    define(REPLICATION_FACTOR, INT, null, (key, n) -> range.ensureValid(key, n == null ? 1 : n));
    define(STARTUP_TIMEOUT, STRING, "10s", null);
    define(STUCK_TIMEOUT, STRING, "10m", null);
  }

  private static void define(
      String key, ConfigDef.Type type, @Nullable Object fallback, @Nullable Validator validator) {
    DEFINITION.define(key, type, fallback, validator, Importance.MEDIUM, "");
  }

  static Settings parse(Map<String, Object> given) {
    Map<String, Object> texts = new HashMap<>(given);
    texts.replaceAll((key, value) -> text(value));
    Map<String, Object> values = DEFINITION.parse(texts);
    Function<String, String> text = key -> text(requireNonNull(values.get(key)));
    return new Settings(
        text.apply(APPLICATION_ID),
        text.apply(BOOTSTRAP_SERVERS),
        optional(values.get(WIDTH)),
        Integer.parseInt(text.apply(WORKERS)),
        Integer.parseInt(text.apply(STANDBYS)),
        text.apply(ZONE),
        text.apply(ADVERTISED_ADDRESS),
        Path.of(text.apply(STATE_DIR)).toAbsolutePath(),
        values.get(MEMORY_BUDGET) instanceof String size
            ? MemoryBudget.checked(Units.bytes(MEMORY_BUDGET, size))
            : MemoryBudget.byDefault(),
        Units.duration(IDLE_TIMEOUT, text.apply(IDLE_TIMEOUT)),
        Units.duration(MAX_COMMIT_INTERVAL, text.apply(MAX_COMMIT_INTERVAL)),
        trigger(text.apply(TRIGGER)),
        Boolean.parseBoolean(text.apply(DEAD_LETTER_FAILURES)),
        Boolean.parseBoolean(text.apply(DEAD_LETTER_POINTERS_ONLY)),
        Boolean.parseBoolean(text.apply(CREATE_TOPICS)),
        Units.duration(STARTUP_TIMEOUT, text.apply(STARTUP_TIMEOUT)),
        Units.duration(STUCK_TIMEOUT, text.apply(STUCK_TIMEOUT)),
        optional(values.get(REPLICATION_FACTOR)));
  }

  private static OptionalInt optional(@Nullable Object value) {
    return value instanceof Integer number ? OptionalInt.of(number) : OptionalInt.empty();
  }

  private static Trigger trigger(String text) {
    String[] words = text.split(" +", 2);
    return switch (words[0] + (words.length == 2 ? " _" : "")) {
      case "every-commit" -> Trigger.everyCommit();
      case "available-now" -> Trigger.availableNow();
      case "processing-time _" -> Trigger.processingTime(Units.duration(TRIGGER, words[1]));
      case "continuous _" -> Trigger.continuous(Units.duration(TRIGGER, words[1]));
      default ->
          throw new ConfigException(
              TRIGGER,
              text,
              "expected every-commit, available-now, or as in 'processing-time 10s' or 'continuous 1s'");
    };
  }

  static String text(Object value) {
    if (value instanceof List<?> list) {
      return list.stream().map(String::valueOf).collect(Collectors.joining(","));
    }
    return value.toString();
  }

  private static void checkId(String key, Object id) {
    if (!ID.matcher(id.toString()).matches()) {
      throw new ConfigException(
          key,
          id,
          "it starts topic names, so use 1 to 120 ASCII letters, digits, '.', '_' and '-',"
              + " beginning with a letter or digit");
    }
  }

  private static void checkAddress(String key, Object address) {
    if (!ADDRESS.matcher(address.toString()).matches()) {
      throw new ConfigException(
          "Setting "
              + key
              + " must be up to 512 ASCII characters with no space or '@', as in http://10.0.0.5:8080");
    }
  }

  private static void checkServers(String key, Object value) {
    List<?> servers = (List<?>) value;
    if (servers.isEmpty() || servers.stream().anyMatch(s -> Utils.getHost(s.toString()) == null)) {
      // Without the value: a pasted URL may hold a password.
      throw new ConfigException(
          "Setting " + key + " must be host:port, or several with commas, as in localhost:9092");
    }
  }
}
