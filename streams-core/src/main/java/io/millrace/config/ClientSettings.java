package io.millrace.config;

import java.util.Collections;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BiConsumer;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigException;

/** Checks Kafka client settings, and sorts them by the client that they are for. Immutable. */
final class ClientSettings {
  enum Client {
    CONSUMER,
    PRODUCER,
    ADMIN;

    String prefix() {
      return ALL + name().toLowerCase(Locale.ROOT) + ".";
    }

    Map<String, ConfigDef.ConfigKey> keys() {
      return switch (this) {
        case CONSUMER -> ConsumerConfig.configDef().configKeys();
        case PRODUCER -> ProducerConfig.configDef().configKeys();
        case ADMIN -> AdminClientConfig.configDef().configKeys();
      };
    }
  }

  private static final String ALL = "kafka.";
  private static final String PLUGIN = "kafka.plugin.";
  private static final Pattern PREFIX =
      Pattern.compile("^kafka\\.((consumer|producer|admin|plugin)\\.)?");
  private static final Pattern SECURITY = Pattern.compile("(security|ssl|sasl)\\..*");

  /** What a properties file makes the value of a line of base64, or of a password's last word. */
  private static final Pattern STRAY_LINE = Pattern.compile("=*");

  /** The client settings that Millrace decides, each with the reason. */
  static final Map<String, String> RESERVED = reserved();

  private final Map<Client, Map<String, Object>> byClient = new EnumMap<>(Client.class);

  ClientSettings(Map<String, Object> given) {
    // Of the keys for one setting the longest is the most specific, so it is applied last.
    given.entrySet().stream()
        .sorted(Comparator.comparingInt(entry -> entry.getKey().length()))
        .forEach(entry -> add(entry.getKey(), entry.getValue()));
  }

  Map<String, Object> of(Client client, String bootstrapServers) {
    Map<String, Object> settings = new HashMap<>(byClient.getOrDefault(client, Map.of()));
    settings.put(Settings.BOOTSTRAP_SERVERS, bootstrapServers);
    return Map.copyOf(settings);
  }

  private void add(String key, Object value) {
    String name = PREFIX.matcher(key).replaceFirst("");
    String prefix = key.substring(0, key.length() - name.length());
    if (RESERVED.containsKey(name)) {
      throw new ConfigException("Setting " + key + " is refused: " + RESERVED.get(name));
    }
    boolean forAll =
        prefix.equals(ALL)
            || prefix.equals(PLUGIN)
            || (prefix.isEmpty() && SECURITY.matcher(name).matches());
    boolean taken = false;
    for (Client client : Client.values()) {
      ConfigDef.ConfigKey definition = client.keys().get(name);
      if ((forAll || prefix.equals(client.prefix()))
          && (definition != null || prefix.equals(PLUGIN))) {
        if (definition != null) {
          check(key, definition, value);
        }
        byClient.computeIfAbsent(client, unused -> new HashMap<>()).put(name, value);
        taken = true;
      }
    }
    if (!taken && !key.contains(".") && STRAY_LINE.matcher(value.toString()).matches()) {
      throw new ConfigException(
          "A setting has an unknown name and no value. It is not shown, as it may be the rest of a secret: to go on in the next line, end a line with a backslash");
    }
    if (!taken) {
      throw new ConfigException("Unknown setting " + key + ". " + advice(key, name));
    }
  }

  private static void check(String key, ConfigDef.ConfigKey definition, Object value) {
    if (definition.type == ConfigDef.Type.PASSWORD) {
      return; // Kafka's message would quote the value.
    }
    Object parsed = ConfigDef.parseType(key, value, definition.type);
    if (definition.validator != null) {
      definition.validator.ensureValid(key, parsed);
    }
  }

  private static String advice(String key, String name) {
    // From the name to match to the key to suggest.
    Map<String, String> known = new TreeMap<>();
    for (Client client : Client.values()) {
      client.keys().keySet().forEach(candidate -> known.put(candidate, ALL + candidate));
    }
    known.keySet().removeAll(RESERVED.keySet());
    Settings.DEFINITION.names().forEach(candidate -> known.put(candidate, candidate));
    String nearest =
        Collections.min(known.keySet(), Comparator.comparingInt(c -> distance(name, c)));
    if (distance(name, nearest) <= Math.max(2, name.length() / 3)) {
      return "Did you mean " + known.get(nearest) + "?";
    }
    return PREFIX.matcher(key).find() || SECURITY.matcher(key).matches()
        ? "If a plug-in of the Kafka clients reads it, name it " + PLUGIN + name
        : "Use one of " + new TreeSet<>(Settings.DEFINITION.names()) + ", or start with " + ALL;
  }

  /** The fewest insertions, deletions and replacements that turn one text into the other. */
  private static int distance(String from, String to) {
    int[] row = IntStream.rangeClosed(0, to.length()).toArray();
    for (int i = 0; i < from.length(); i++) {
      int diagonal = row[0]++;
      for (int j = 0; j < to.length(); j++) {
        int replaced = diagonal + (from.charAt(i) == to.charAt(j) ? 0 : 1);
        diagonal = row[j + 1];
        row[j + 1] = Math.min(replaced, 1 + Math.min(row[j], row[j + 1]));
      }
    }
    return row[to.length()];
  }

  private static Map<String, String> reserved() {
    Map<String, String> reasons = new TreeMap<>();
    BiConsumer<String, List<String>> reserve =
        (reason, names) -> names.forEach(name -> reasons.put(name, reason));
    reserve.accept(
        "all clients use one cluster, so set it without a prefix", List.of("bootstrap.servers"));
    reserve.accept("exactly-once processing reads committed data only", List.of("isolation.level"));
    reserve.accept(
        "offsets are committed in the same transaction as the output",
        List.of("enable.auto.commit", "auto.commit.interval.ms"));
    reserve.accept(
        "Millrace names, commits and fences its own transactions",
        List.of("transactional.id", "transaction.two.phase.commit.enable"));
    reserve.accept(
        "exactly-once processing needs every write retried, deduplicated and fully replicated",
        List.of("acks", "enable.idempotence", "retries"));
    reserve.accept(
        "records are never skipped silently; choose where to start on the source",
        List.of("auto.offset.reset"));
    reserve.accept("the group is named by application.id", List.of("group.id"));
    reserve.accept(
        "Millrace names the members of a classic group, and assigns their tasks itself",
        List.of(
            "group.protocol",
            "group.instance.id",
            "group.remote.assignor",
            "partition.assignment.strategy"));
    reserve.accept(
        "give codecs to the sources and sinks",
        List.of("key.serializer", "value.serializer", "key.deserializer", "value.deserializer"));
    reserve.accept(
        "a key's records stay in order only if the key decides their partition",
        List.of("partitioner.class", "partitioner.ignore.keys"));
    reserve.accept(
        "a misspelt topic must be an error, not a new topic", List.of("allow.auto.create.topics"));
    reserve.accept(
        "it is set to fit the largest record, 16 MiB; limit a topic with its max.message.bytes",
        List.of("max.request.size"));
    return Collections.unmodifiableMap(reasons);
  }
}
