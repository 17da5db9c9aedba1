package io.millrace.benchmarks.flink;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.benchmarks.job.FirstInput;
import io.millrace.benchmarks.job.Job;
import io.millrace.benchmarks.job.PeerClients;
import io.millrace.benchmarks.workload.Bytes;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.connector.base.DeliveryGuarantee;
import org.apache.flink.connector.kafka.sink.KafkaRecordSerializationSchema;
import org.apache.flink.connector.kafka.sink.KafkaSink;
import org.apache.flink.connector.kafka.source.KafkaSource;
import org.apache.flink.connector.kafka.source.enumerator.initializer.OffsetsInitializer;
import org.apache.flink.connector.kafka.source.reader.deserializer.KafkaRecordDeserializationSchema;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.Collector;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/**
 * A job's way into and out of Kafka. A backlog is read up to its end and no further, because Flink
 * then commits at once, where it would otherwise idle on the clock until its next checkpoint.
 */
record Topics(StreamExecutionEnvironment flink, Job job) {
  static final TypeInformation<Tuple2<String, Long>> LONGS = Types.TUPLE(Types.STRING, Types.LONG);

  Map<String, String> consumerSettings() {
    var settings = new HashMap<>(PeerClients.consumer());
    settings.put("bootstrap.servers", job.bootstrap());
    settings.put("group.id", job.applicationId());
    settings.put("interceptor.classes", FirstInput.class.getName());
    settings.put("register.consumer.metrics", "false");
    return settings;
  }

  Map<String, String> producerSettings() {
    var settings = new HashMap<>(PeerClients.producer());
    settings.put("bootstrap.servers", job.bootstrap());
    // The connector's default is above what a broker allows.
    settings.put("transaction.timeout.ms", "600000");
    settings.put("register.producer.metrics", "false");
    return settings;
  }

  /** Tells the harness that the input is done. A source that has ended may not have committed. */
  void commitEnds() {
    var settings = new HashMap<String, Object>(consumerSettings());
    try (var consumer =
        new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer())) {
      List<TopicPartition> partitions =
          FirstInput.topics().stream()
              .flatMap(topic -> consumer.partitionsFor(topic).stream())
              .map(info -> new TopicPartition(info.topic(), info.partition()))
              .toList();
      var ends = new HashMap<TopicPartition, OffsetAndMetadata>();
      consumer
          .endOffsets(partitions)
          .forEach((partition, end) -> ends.put(partition, new OffsetAndMetadata(end)));
      consumer.commitSync(ends);
    }
  }

  DataStream<Tuple2<String, Long>> read(String topic) {
    return read(topic, WatermarkStrategy.noWatermarks());
  }

  DataStream<Tuple2<String, Long>> readInEventTime(String topic) {
    return read(topic, WatermarkStrategy.forMonotonousTimestamps());
  }

  private DataStream<Tuple2<String, Long>> read(
      String topic, WatermarkStrategy<Tuple2<String, Long>> watermarks) {
    var source =
        KafkaSource.<Tuple2<String, Long>>builder().setTopics(topic).setDeserializer(new Decoder());
    consumerSettings().forEach(source::setProperty);
    if (!job.isLatency()) {
      source.setBounded(OffsetsInitializer.latest());
    }
    return flink.fromSource(source.build(), watermarks, topic);
  }

  void writeLongs(DataStream<Tuple2<String, Long>> rows) {
    write(rows, (row, context, time) -> record(row.f0, Bytes.of(row.f1)));
  }

  void writeBytes(DataStream<Tuple2<String, byte[]>> rows) {
    write(rows, (row, context, time) -> record(row.f0, row.f1));
  }

  private <T> void write(DataStream<T> rows, KafkaRecordSerializationSchema<T> encoder) {
    var sink =
        KafkaSink.<T>builder()
            .setRecordSerializer(encoder)
            .setDeliveryGuarantee(DeliveryGuarantee.EXACTLY_ONCE)
            .setTransactionalIdPrefix(job.applicationId());
    producerSettings().forEach(sink::setProperty);
    rows.sinkTo(sink.build());
  }

  private static ProducerRecord<byte[], byte[]> record(String key, byte[] value) {
    return new ProducerRecord<>("output", key.getBytes(UTF_8), value);
  }

  private static final class Decoder
      implements KafkaRecordDeserializationSchema<Tuple2<String, Long>> {
    private static final long serialVersionUID = 1L;

    @Override
    public void deserialize(
        ConsumerRecord<byte[], byte[]> record, Collector<Tuple2<String, Long>> out) {
      out.collect(
          Tuple2.of(new String(record.key(), UTF_8), ByteBuffer.wrap(record.value()).getLong()));
    }

    @Override
    public TypeInformation<Tuple2<String, Long>> getProducedType() {
      return LONGS;
    }
  }
}
