package io.millrace.examples.compatibility.rolling;

import java.util.List;
import org.apache.kafka.clients.producer.ProducerRecord;

/** An application's input, and the check of its output. One thread owns it. */
interface Workload extends AutoCloseable {
  int PARTITIONS = 4;

  /** The service's main class and first arguments. */
  String[] command();

  /** In the order of sending, with the records that close time last. */
  List<ProducerRecord<byte[], byte[]>> input();

  /** Takes in what has been committed, or waits a moment for it. */
  void read();

  void readToEnd();

  /** The number of input records in the committed totals. */
  long counted();

  boolean agrees();

  List<String> verdicts();

  @Override
  void close();
}
