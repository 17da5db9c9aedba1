package io.millrace.examples.cli;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;

/** Sends records in bulk, and fails if any is lost. Owned by the thread that sends. */
public final class Feed implements AutoCloseable {
  private final Producer<byte[], byte[]> producer;
  private final AtomicReference<@Nullable Exception> failure = new AtomicReference<>();

  /** Connects to the broker. */
  public Feed(String bootstrap) {
    producer = Clients.producer(bootstrap, Duration.ofMillis(100));
  }

  /** Sends a record in the background. */
  public void send(ProducerRecord<byte[], byte[]> record) {
    throwIfFailed();
    var unused =
        producer.send(
            record,
            (metadata, error) -> {
              if (error != null) {
                failure.compareAndSet(null, error);
              }
            });
  }

  /** Waits until the broker has every record. */
  @Override
  public void close() {
    producer.close();
    throwIfFailed();
  }

  private void throwIfFailed() {
    Exception error = failure.get();
    if (error != null) {
      throw new KafkaException("Could not send the input: " + error.getMessage(), error);
    }
  }
}
