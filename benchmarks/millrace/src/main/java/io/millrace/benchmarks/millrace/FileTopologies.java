package io.millrace.benchmarks.millrace;

import io.millrace.Topology;
import io.millrace.benchmarks.job.FileJob;
import io.millrace.benchmarks.job.FileJob.Sale;
import io.millrace.benchmarks.job.FirstInput;
import io.millrace.connect.Sink;
import io.millrace.connect.Source;
import io.millrace.connectors.file.FileSink;
import io.millrace.connectors.file.FileSource;
import io.millrace.connectors.format.Format;
import io.millrace.state.Codec;

/** The workloads that read or write files. */
final class FileTopologies {
  private FileTopologies() {}

  static void csvToKafka(Topology.Builder topology) {
    var files = FileSource.of(FileJob.csv(FileJob.folder()), Format.csv(Sale.class));
    topology.stream(Source.from("sales", files, FileTopologies::keyOf, Codec.string()))
        .to(Sink.kafka("output"));
  }

  static void kafkaToParquet(Topology.Builder topology) {
    topology.stream(Source.kafka("input", Codec.bytes(), Codec.json(Sale.class)))
        .to(
            Sink.into(
                "files",
                FileSink.to(FileJob.parquet(FileJob.folder()), Format.parquet(Sale.class))));
  }

  private static String keyOf(Sale sale) {
    FirstInput.mark();
    return sale.customer();
  }
}
