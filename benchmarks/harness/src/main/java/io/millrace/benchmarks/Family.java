package io.millrace.benchmarks;

/** An engine with its variants, as tables and charts show it. */
enum Family {
  MILLRACE(Result.MILLRACE, "Millrace", "#2f7fe0"),
  KAFKA_STREAMS(Report.BASELINE, "Kafka Streams", "#8b949e"),
  FLINK("flink", "Flink", "#d9822b"),
  SPARK("spark", "Spark", "#3a9d84"),
  LOOP("loop", "Bare loop", "#a371f7");

  final String engine;
  final String title;

  /** Legible on white and on black. */
  final String color;

  Family(String engine, String title, String color) {
    this.engine = engine;
    this.title = title;
    this.color = color;
  }

  /** What follows a figure to tell its variant, if it is one. */
  String variantOf(Result result) {
    return result
        .engine()
        .substring(engine.length())
        .replace('-', ' ')
        .replace("rocksdb", "RocksDB");
  }
}
