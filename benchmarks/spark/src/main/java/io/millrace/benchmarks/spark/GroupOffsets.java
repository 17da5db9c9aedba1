package io.millrace.benchmarks.spark;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.millrace.benchmarks.job.Job;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.spark.sql.streaming.SourceProgress;
import org.apache.spark.sql.streaming.StreamingQueryListener;

/**
 * Copies each finished batch's offsets to a consumer group, where the harness looks for progress.
 * Spark keeps them only in its checkpoints. Owned by the listener bus's thread.
 */
final class GroupOffsets extends StreamingQueryListener {
  private static final long serialVersionUID = 1L;
  private static final ObjectMapper JSON = new ObjectMapper();

  private final String group;
  private final transient Admin admin;

  GroupOffsets(Job job) {
    group = job.applicationId();
    admin = Admin.create(Map.of("bootstrap.servers", job.bootstrap()));
  }

  @Override
  public void onQueryProgress(QueryProgressEvent event) {
    var offsets = new HashMap<TopicPartition, OffsetAndMetadata>();
    try {
      for (SourceProgress source : event.progress().sources()) {
        if (source.description().startsWith("Kafka") && source.endOffset() != null) {
          for (var topic : JSON.readTree(source.endOffset()).properties()) {
            for (var partition : topic.getValue().properties()) {
              offsets.put(
                  new TopicPartition(topic.getKey(), Integer.parseInt(partition.getKey())),
                  new OffsetAndMetadata(partition.getValue().asLong()));
            }
          }
        }
      }
      if (!offsets.isEmpty()) {
        admin.alterConsumerGroupOffsets(group, offsets).all().get();
      }
    } catch (Exception e) {
      Job.fail(e);
    }
  }

  @Override
  public void onQueryStarted(QueryStartedEvent event) {}

  @Override
  public void onQueryTerminated(QueryTerminatedEvent event) {}
}
