package io.millrace.benchmarks.workload;

import io.millrace.benchmarks.job.FileJob.Sale;
import io.millrace.examples.cli.Feed;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Iterator;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.json.JsonMapper;

/** Sales on their way from CSV files to a topic of JSON, or from such a topic to Parquet files. */
public record Sales(long seed, long records, boolean fromCsv) implements Backlog, Input {
  private static final int CUSTOMERS = 100_000;
  private static final int REGIONS = 20;
  private static final long START_MILLIS = Instant.parse("2024-01-01T00:00:00Z").toEpochMilli();

  @Override
  public List<Input> inputs() {
    return fromCsv ? List.of() : List.of(this);
  }

  @Override
  public List<String> topics() {
    return List.of("input");
  }

  @Override
  public void send(Feed feed) {
    sales()
        .forEach(
            sale ->
                feed.send(
                    new ProducerRecord<>(
                        "input",
                        Bytes.of(sale.customer()),
                        JsonMapper.shared().writeValueAsBytes(sale))));
  }

  /** As many files as a topic has partitions. */
  public void writeCsv(Path folder) throws IOException {
    Iterator<Sale> sales = sales().iterator();
    for (int file = 0; file < PARTITIONS; file++) {
      try (Writer out = Files.newBufferedWriter(folder.resolve("sales-" + file + ".csv"))) {
        out.write("id,customer,region,cents,time\n");
        for (long row = file; row < records; row += PARTITIONS) {
          out.write(line(sales.next()) + "\n");
        }
      }
    }
  }

  @Override
  public void expect(Rows rows) {
    sales().forEach(sale -> observe(sale, rows));
  }

  @Override
  public void observe(String topic, byte[] key, byte @Nullable [] value, Rows rows) {
    rows.append(
        key,
        value == null ? null : Bytes.of(line(JsonMapper.shared().readValue(value, Sale.class))));
  }

  public static void observe(Sale sale, Rows rows) {
    rows.append(Bytes.of(sale.customer()), Bytes.of(line(sale)));
  }

  /** The target is against Spark, since Kafka Streams has no files. */
  @Override
  public double target() {
    return 0;
  }

  private static String line(Sale sale) {
    return sale.id()
        + ","
        + sale.customer()
        + ","
        + sale.region()
        + ","
        + sale.cents()
        + ","
        + sale.time();
  }

  private Stream<Sale> sales() {
    var random = new SplittableRandom(seed);
    return LongStream.range(0, records)
        .mapToObj(
            id ->
                new Sale(
                    id,
                    "customer-" + random.nextInt(CUSTOMERS),
                    "region-" + random.nextInt(REGIONS),
                    random.nextLong(100, 100_000),
                    Instant.ofEpochMilli(START_MILLIS + id / 10)));
  }
}
