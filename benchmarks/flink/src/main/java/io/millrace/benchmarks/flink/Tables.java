package io.millrace.benchmarks.flink;

import java.util.HashMap;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.flink.table.api.TableResult;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;

/** A job's topics as tables. */
record Tables(Topics topics, StreamTableEnvironment sql) {
  private static final Map<String, String> RAW =
      Map.of("key.format", "raw", "value.format", "raw", "value.fields-include", "EXCEPT_KEY");
  private static final Map<String, String> JSON =
      Map.of("value.format", "json", "value.json.timestamp-format.standard", "ISO-8601");

  /** A string key {@code k}, a long value {@code v} and the record's time {@code t}. */
  void longs(String topic) {
    var options = new HashMap<>(RAW);
    options.put("key.fields", "k");
    source(
        topic,
        "k STRING, v BIGINT, t TIMESTAMP_LTZ(3) METADATA FROM 'timestamp', WATERMARK FOR t AS t - INTERVAL '0.001' SECOND",
        options);
  }

  /** JSON values, whose event time is the column {@code ts}. */
  void json(String topic, String columns, int delaySeconds) {
    source(
        topic,
        columns + ", WATERMARK FOR ts AS ts - INTERVAL '" + delaySeconds + "' SECOND",
        new HashMap<>(JSON));
  }

  /** Writes the column {@code k} as the key, and the other one as the value. */
  TableResult writeRaw(String query, boolean updating) {
    var options = new HashMap<>(RAW);
    if (!updating) {
      options.put("key.fields", "k");
    }
    return write(query, updating ? "k" : "", options);
  }

  /** Writes whole rows, as updates under these columns, or else without a key. */
  TableResult writeJson(String query, String primaryKey) {
    var options = new HashMap<>(JSON);
    if (!primaryKey.isEmpty()) {
      options.put("key.format", "json");
    }
    return write(query, primaryKey, options);
  }

  private TableResult write(String query, String primaryKey, Map<String, String> options) {
    String columns =
        sql.sqlQuery(query).getResolvedSchema().getColumns().stream()
            .map(
                column ->
                    "`"
                        + column.getName()
                        + "` "
                        + column.getDataType().nullable().getLogicalType().asSerializableString())
            .collect(Collectors.joining(", "));
    options.put("connector", primaryKey.isEmpty() ? "kafka" : "upsert-kafka");
    options.put("sink.delivery-guarantee", "exactly-once");
    options.put("sink.transactional-id-prefix", topics.job().applicationId());
    if (!primaryKey.isEmpty()) {
      columns += ", PRIMARY KEY (" + primaryKey + ") NOT ENFORCED";
      // Of a row's updates in the buffer, only the last is written.
      options.put("sink.buffer-flush.max-rows", "100000");
      options.put("sink.buffer-flush.interval", "1s");
    }
    create("output", columns, options, topics.producerSettings());
    return sql.executeSql("INSERT INTO `output` " + query);
  }

  private void source(String topic, String columns, Map<String, String> options) {
    options.put("connector", "kafka");
    options.put("scan.startup.mode", "earliest-offset");
    options.put("scan.bounded.mode", "latest-offset");
    create(topic, columns, options, topics.consumerSettings());
  }

  private void create(
      String topic, String columns, Map<String, String> options, Map<String, String> client) {
    options.put("topic", topic);
    client.forEach((key, value) -> options.put("properties." + key, value));
    sql.executeSql(
        options.entrySet().stream()
            .map(option -> "'" + option.getKey() + "' = '" + option.getValue() + "'")
            .collect(
                Collectors.joining(
                    ", ", "CREATE TABLE `" + topic + "` (" + columns + ") WITH (", ")")));
  }
}
