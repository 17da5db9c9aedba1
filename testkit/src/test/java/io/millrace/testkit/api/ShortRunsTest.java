package io.millrace.testkit.api;

import static io.millrace.testkit.api.Fixtures.TEXT;
import static io.millrace.testkit.api.Fixtures.copying;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.config.Config;
import io.millrace.config.Trigger;
import io.millrace.internal.TopologyPlan;
import io.millrace.internal.log.Partition;
import io.millrace.internal.plan.Plan;
import io.millrace.internal.plan.Tuning;
import io.millrace.internal.worker.Worker;
import io.millrace.state.Codec;
import io.millrace.state.internal.backend.MemoryStorage;
import io.millrace.testkit.internal.MemoryCluster;
import io.millrace.testkit.internal.SteppedInstance;
import io.millrace.testkit.internal.VirtualClock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

class ShortRunsTest {

  @Test
  void theOffsetOfAPartitionThatStaysQuietDoesNotExpire() {
    var clock = new VirtualClock(Instant.parse("2100-01-01T00:00:00Z"));
    var cluster = new MemoryCluster(clock);
    cluster.createTopic("in", 2);
    cluster.createTopic("out", 1);
    Config config = Config.of("app", "memory.invalid:9092").withTrigger(Trigger.availableNow());
    Plan plan = TopologyPlan.of(copying(TEXT));

    for (int day = 0; day < 10; day++) {
      cluster.produce("in", 0, clock.millis(), null, Codec.string().encode("x"), List.of());
      var instance =
          new SteppedInstance(
              plan, config, Tuning.DEFAULT, cluster.connect(), new MemoryStorage("disk"), clock);
      for (int round = 0; round < 100; round++) {
        instance.workers().forEach(worker -> worker.step(Duration.ZERO));
        while (instance.hasJobs()) {
          instance.runJob(true);
        }
        clock.advance(50);
      }
      instance.workers().forEach(Worker::stop);
      clock.advance(Duration.ofDays(1).toMillis());
      cluster.expireOffsets("app", Duration.ofDays(7));
    }

    assertThat(cluster.read(new Partition("out", 0), 0).records()).hasSize(10);
  }
}
