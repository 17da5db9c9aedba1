package io.millrace.benchmarks.flink;

import java.util.HashMap;
import java.util.Map;
import java.util.stream.Collectors;

/** The statements that declare a job's topics as tables. */
record Tables(Topics topics) {
  /** A string key {@code k}, a long value {@code v} and the record's time {@code t}. */
  String longs(String topic) {
    return source(
        topic,
        "k STRING, v BIGINT, t TIMESTAMP_LTZ(3) METADATA FROM 'timestamp', WATERMARK FOR t AS t - INTERVAL '0.001' SECOND",
        keyed("k", "raw"));
  }

  String source(String topic, String columns, Map<String, String> format) {
    var options = new HashMap<>(format);
    options.put("connector", "kafka");
    options.put("scan.startup.mode", "earliest-offset");
    options.put("scan.bounded.mode", "latest-offset");
    return table(topic, columns, options, topics.consumerSettings());
  }

  /** The table {@code output}. Its key is no part of a raw value, but is part of a JSON one. */
  String sink(String columns, String key, boolean updating, String format) {
    var options = new HashMap<>(keyed(key, format));
    options.put("connector", updating ? "upsert-kafka" : "kafka");
    options.put("sink.delivery-guarantee", "exactly-once");
    options.put("sink.transactional-id-prefix", topics.job().applicationId());
    if (updating) {
      options.remove("key.fields");
    }
    return table(
        "output",
        columns + (updating ? ", PRIMARY KEY (" + key + ") NOT ENFORCED" : ""),
        options,
        topics.producerSettings());
  }

  private static Map<String, String> keyed(String key, String format) {
    return key.isEmpty()
        ? Map.of("format", format)
        : Map.of(
            "key.format", format,
            "key.fields", key,
            "value.format", format,
            "value.fields-include", format.equals("raw") ? "EXCEPT_KEY" : "ALL");
  }

  private static String table(
      String topic, String columns, Map<String, String> options, Map<String, String> client) {
    options.put("topic", topic);
    client.forEach((key, value) -> options.put("properties." + key, value));
    return options.entrySet().stream()
        .map(option -> "'" + option.getKey() + "' = '" + option.getValue() + "'")
        .collect(
            Collectors.joining(", ", "CREATE TABLE `" + topic + "` (" + columns + ") WITH (", ")"));
  }
}
