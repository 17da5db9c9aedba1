package io.millrace.internal.kafka;

import io.millrace.internal.log.LogAppender;
import io.millrace.internal.log.LogException;
import io.millrace.internal.log.RecordBuffer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.jspecify.annotations.Nullable;

/** Writes through a plain idempotent producer. Thread-safe. */
final class KafkaAppender implements LogAppender {
  private final KafkaProducer<byte[], byte[]> producer;
  private volatile @Nullable LogException failure;

  KafkaAppender(KafkaProducer<byte[], byte[]> producer) {
    this.producer = producer;
  }

  @Override
  public void send(RecordBuffer records) {
    String topic = records.topic();
    Integer partition = records.partition() == RecordBuffer.BY_KEY ? null : records.partition();
    org.apache.kafka.clients.producer.Callback noteFailure =
        (stored, error) -> {
          if (error != null && failure == null) {
            failure =
                error instanceof RecordTooLargeException
                    ? LogException.fatal(
                        "A record is too large for topic "
                            + topic
                            + ". Raise the topic's max.message.bytes, or write smaller records.",
                        error)
                    : Failures.of("write to " + topic, new KafkaException(error));
          }
        };
    try {
      records.forEach(
          (timestamp, key, value, headers) -> {
            check();
            var unused =
                producer.send(
                    KafkaWriter.recordOf(topic, partition, timestamp, key, value, headers),
                    noteFailure);
          });
    } catch (KafkaException e) {
      throw Failures.of("write to " + topic, e);
    }
  }

  @Override
  public void flush() {
    try {
      producer.flush();
    } catch (KafkaException e) {
      throw Failures.of("write to the sinks", e);
    }
    check();
  }

  @Override
  public void close() {
    Clients.closeQuietly(() -> producer.close(Clients.CLOSE_TIMEOUT));
  }

  private void check() {
    LogException first = failure;
    if (first != null) {
      throw first;
    }
  }
}
