package io.millrace.config;

import io.millrace.status.Application;
import io.millrace.status.SafeLog;
import java.io.IOException;
import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Properties;
import java.util.TreeMap;
import org.apache.kafka.common.config.ConfigException;

/**
 * An application's settings. Immutable, and checked when made: an unknown key, a bad value or a
 * Kafka client setting that would break a guarantee throws {@link ConfigException}.
 *
 * <pre>{@code
 * Config config = Config.of("shop", "localhost:9092")
 *     .withWorkers(2)
 *     .with("memory.budget", "512m")
 *     .with("security.protocol", "SSL");
 * }</pre>
 *
 * <p>Keys that start with {@code kafka.} go to every Kafka client, and those with {@code
 * kafka.consumer.}, {@code kafka.producer.} or {@code kafka.admin.} to one kind. Security settings
 * need no prefix. Keys that start with {@code topic.} go to the internal topics that are created.
 */
public final class Config {
  private static final String ENVIRONMENT_PREFIX = "MILLRACE_";

  private final Map<String, Object> given;
  private final Settings settings;
  private final ClientSettings clients;
  private final TopicSettings topics;

  private Config(Map<String, Object> given) {
    Map<String, Object> own = new TreeMap<>(given);
    Map<String, Object> others = new TreeMap<>(given);
    own.keySet().retainAll(Settings.DEFINITION.names());
    others.keySet().removeAll(own.keySet());
    Map<String, Object> ofTopics = new TreeMap<>(others);
    ofTopics.keySet().removeIf(key -> !key.startsWith(TopicSettings.PREFIX));
    others.keySet().removeAll(ofTopics.keySet());
    this.given = given;
    try {
      // First, so that a misspelt required key is reported as misspelt and not as missing.
      this.clients = new ClientSettings(others);
      this.topics = new TopicSettings(ofTopics);
      this.settings = Settings.parse(own);
    } catch (ConfigException e) {
      // It quotes the value.
      throw new ConfigException(SafeLog.clean(String.valueOf(e.getMessage())));
    }
  }

  /** The two required settings, and defaults for the rest. */
  public static Config of(String applicationId, String bootstrapServers) {
    return from(
        Map.of(
            Settings.APPLICATION_ID, applicationId, Settings.BOOTSTRAP_SERVERS, bootstrapServers));
  }

  /** Settings from a map or from {@link Properties}, defaults included. */
  public static Config from(Map<?, ?> settings) {
    return new Config(merge(Map.of(), settings));
  }

  /** Settings from a properties file in UTF-8. */
  public static Config load(Path file) {
    return from(settingsIn(file));
  }

  /** What {@link #load} reads, unchecked, to be completed from elsewhere. */
  public static Properties settingsIn(Path file) {
    Properties properties = new Properties();
    try (Reader in = Files.newBufferedReader(file)) {
      properties.load(in);
    } catch (IOException | IllegalArgumentException e) {
      throw new ConfigException("Cannot read " + file + " as a UTF-8 properties file: " + e);
    }
    return properties;
  }

  /** Settings from the environment, where {@code MILLRACE_STATE_DIR} sets {@code state.dir}. */
  public static Config fromEnvironment() {
    return fromEnvironment(System.getenv());
  }

  /** What {@link #fromEnvironment} takes from these variables, unchecked. */
  public static Map<String, String> settingsIn(Map<String, String> environment) {
    Map<String, String> settings = new HashMap<>();
    environment.forEach(
        (name, value) -> {
          if (name.startsWith(ENVIRONMENT_PREFIX)) {
            String key = name.substring(ENVIRONMENT_PREFIX.length());
            settings.put(key.toLowerCase(Locale.ROOT).replace('_', '.'), value);
          }
        });
    return settings;
  }

  static Config fromEnvironment(Map<String, String> environment) {
    try {
      return from(settingsIn(environment));
    } catch (ConfigException e) {
      throw new ConfigException(
          "In the " + ENVIRONMENT_PREFIX + "* environment variables: " + e.getMessage());
    }
  }

  private static Map<String, Object> merge(Map<String, Object> base, Map<?, ?> changes) {
    Map<String, Object> merged = new TreeMap<>(base);
    if (changes instanceof Properties properties) {
      properties.stringPropertyNames().forEach(key -> merged.put(key, properties.getProperty(key)));
    }
    changes.forEach(
        (key, value) -> {
          if (value == null) {
            throw new ConfigException("Setting " + key + " is null: give a value or leave it out");
          }
          merged.put(String.valueOf(key), value instanceof List<?> l ? List.copyOf(l) : value);
        });
    return merged;
  }

  /** A copy with one setting changed. The value is text, or of the setting's own type. */
  public Config with(String key, Object value) {
    return with(Collections.singletonMap(key, value));
  }

  /** A copy with the settings of a map or of {@link Properties} changed. */
  public Config with(Map<?, ?> changes) {
    return new Config(merge(given, changes));
  }

  /** Sets {@link #width()}. */
  public Config withWidth(int tasks) {
    return with(Settings.WIDTH, tasks);
  }

  /** Sets {@link #workers()}. */
  public Config withWorkers(int threads) {
    return with(Settings.WORKERS, threads);
  }

  /** Sets {@link #standbys()}. */
  public Config withStandbys(int copies) {
    return with(Settings.STANDBYS, copies);
  }

  /** Sets {@link #zone()}. */
  public Config withZone(String name) {
    return with(Settings.ZONE, name);
  }

  /** Sets {@link #advertisedAddress()}. */
  public Config withAdvertisedAddress(String address) {
    return with(Settings.ADVERTISED_ADDRESS, address);
  }

  /** Sets {@link #stuckTimeout()}. */
  public Config withStuckTimeout(Duration timeout) {
    return with(Settings.STUCK_TIMEOUT, timeout);
  }

  /** Sets {@link #stateDir()}. */
  public Config withStateDir(Path folder) {
    return with(Settings.STATE_DIR, folder);
  }

  /** Sets {@link #memoryBudgetBytes()}. */
  public Config withMemoryBudgetBytes(long bytes) {
    return with(Settings.MEMORY_BUDGET, bytes);
  }

  /** Sets {@link #idleTimeout()}. */
  public Config withIdleTimeout(Duration timeout) {
    return with(Settings.IDLE_TIMEOUT, timeout);
  }

  /** Sets {@link #maxCommitInterval()}. */
  public Config withMaxCommitInterval(Duration interval) {
    return with(Settings.MAX_COMMIT_INTERVAL, interval);
  }

  /** Sets {@link #trigger()}. */
  public Config withTrigger(Trigger trigger) {
    return with(Settings.TRIGGER, trigger);
  }

  /** Sets {@link #deadLetterFailures()}. */
  public Config withDeadLetterFailures(boolean enabled) {
    return with(Settings.DEAD_LETTER_FAILURES, enabled);
  }

  /** Sets {@link #deadLetterPointersOnly()}. */
  public Config withDeadLetterPointersOnly(boolean enabled) {
    return with(Settings.DEAD_LETTER_POINTERS_ONLY, enabled);
  }

  /** Sets {@link #createTopics()}. */
  public Config withCreateTopics(boolean enabled) {
    return with(Settings.CREATE_TOPICS, enabled);
  }

  /** Sets {@link #startupTimeout()}. */
  public Config withStartupTimeout(Duration timeout) {
    return with(Settings.STARTUP_TIMEOUT, timeout);
  }

  /** The name that all instances share. It names their group and starts their topics' names. */
  public String applicationId() {
    return settings.applicationId();
  }

  /** Brokers to connect to first, as {@code host:port} with commas between. */
  public String bootstrapServers() {
    return settings.bootstrapServers();
  }

  /** The number of tasks. If empty, the widest input's partition count at the first start. */
  public OptionalInt width() {
    return settings.width();
  }

  /** The number of processing threads in this instance. */
  public int workers() {
    return settings.workers();
  }

  /** How many other instances keep a copy of each task's state, to take over at once. */
  public int standbys() {
    return settings.standbys();
  }

  /** Where this instance runs, or empty. A task's standbys go to other zones than its own. */
  public String zone() {
    return settings.zone();
  }

  /** Where the other instances can reach this one's own server, or empty. It is only passed on. */
  public String advertisedAddress() {
    return settings.advertisedAddress();
  }

  /** How long one step, commit or write to disk may take before the instance is no longer live. */
  public Duration stuckTimeout() {
    return settings.stuckTimeout();
  }

  /** The folder for local state, which gets a subfolder for each application id. */
  public Path stateDir() {
    return settings.stateDir();
  }

  /** The memory for this instance's caches, buffers and RocksDB together. */
  public long memoryBudgetBytes() {
    return settings.memoryBudgetBytes();
  }

  /** How long a caught-up partition is quiet before it stops holding back event time. */
  public Duration idleTimeout() {
    return settings.idleTimeout();
  }

  /** The longest that a backlog is processed without a commit. */
  public Duration maxCommitInterval() {
    return settings.maxCommitInterval();
  }

  /** When input is read and results are written. */
  public Trigger trigger() {
    return settings.trigger();
  }

  /** Whether a record on which user code throws is dead-lettered. If not, the application stops. */
  public boolean deadLetterFailures() {
    return settings.deadLetterFailures();
  }

  /** Whether dead letters only say where a record is, and leave out its contents. */
  public boolean deadLetterPointersOnly() {
    return settings.deadLetterPointersOnly();
  }

  /** Whether internal topics are created. If not, start-up reports all that is missing. */
  public boolean createTopics() {
    return settings.createTopics();
  }

  /** The replicas of each internal topic that is created. If empty, the brokers' default. */
  public OptionalInt replicationFactor() {
    return settings.replicationFactor();
  }

  /**
   * The given settings for internal topics of one kind, without prefixes. An empty value leaves
   * that setting to the cluster.
   */
  public Map<String, String> topicSettings(Application.Role role) {
    return topics.of(role);
  }

  /** How long an unreachable cluster is tried at start. */
  public Duration startupTimeout() {
    return settings.startupTimeout();
  }

  /** The given settings for Kafka consumers, without prefixes. They may hold secrets. */
  public Map<String, Object> consumerSettings() {
    return clients.of(ClientSettings.Client.CONSUMER, bootstrapServers());
  }

  /** The given settings for Kafka producers, without prefixes. They may hold secrets. */
  public Map<String, Object> producerSettings() {
    return clients.of(ClientSettings.Client.PRODUCER, bootstrapServers());
  }

  /** The given settings for Kafka's admin client, without prefixes. They may hold secrets. */
  public Map<String, Object> adminSettings() {
    return clients.of(ClientSettings.Client.ADMIN, bootstrapServers());
  }

  /** The given settings. The values of Kafka client settings are hidden. */
  @Override
  public String toString() {
    Map<String, Object> shown = new TreeMap<>(given);
    shown.replaceAll(
        (key, value) ->
            Settings.DEFINITION.names().contains(key) || key.startsWith(TopicSettings.PREFIX)
                ? value
                : "[hidden]");
    return SafeLog.clean("Config" + shown);
  }
}
