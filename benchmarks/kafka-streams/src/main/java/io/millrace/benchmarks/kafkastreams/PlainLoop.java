package io.millrace.benchmarks.kafkastreams;

import io.millrace.benchmarks.job.FirstInput;
import io.millrace.benchmarks.job.Job;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.LongDeserializer;
import org.apache.kafka.common.serialization.LongSerializer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

/** A running sum on bare Kafka clients, with nothing durable: the least latency that they allow. */
final class PlainLoop {
  static final String NAME = "loop";

  private PlainLoop() {}

  static void start(Job job) {
    Thread thread = new Thread(() -> run(job), NAME);
    thread.setUncaughtExceptionHandler((unused, error) -> Job.fail(error));
    thread.start();
  }

  private static void run(Job job) {
    Map<String, Object> reading =
        Map.of(
            "bootstrap.servers", job.bootstrap(),
            "group.id", job.applicationId(),
            "auto.offset.reset", "earliest",
            "interceptor.classes", FirstInput.class.getName());
    Map<String, Object> writing = Map.of("bootstrap.servers", job.bootstrap(), "linger.ms", 0);
    Map<String, Long> sums = new HashMap<>();
    try (var consumer =
            new KafkaConsumer<>(reading, new StringDeserializer(), new LongDeserializer());
        var producer = new KafkaProducer<>(writing, new StringSerializer(), new LongSerializer())) {
      consumer.subscribe(List.of("input"));
      while (true) {
        for (var record : consumer.poll(Duration.ofSeconds(1))) {
          long sum = sums.merge(record.key(), record.value(), Long::sum);
          // A record that is lost shows as a sum that never comes.
          var unused = producer.send(new ProducerRecord<>("output", record.key(), sum));
        }
      }
    }
  }
}
