package io.millrace.testkit.time;

import static io.millrace.testkit.time.Ticks.IDLE_TIMEOUT;
import static io.millrace.testkit.time.Ticks.TENS;
import static io.millrace.testkit.time.Ticks.counts;
import static io.millrace.testkit.time.Ticks.source;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.config.Config;
import io.millrace.internal.TopologyPlan;
import io.millrace.internal.log.Log;
import io.millrace.internal.log.LogWriter;
import io.millrace.internal.log.Partition;
import io.millrace.internal.log.RecordBuffer;
import io.millrace.internal.log.TopicSpec;
import io.millrace.state.Codec;
import io.millrace.testkit.internal.Fleet;
import io.millrace.testkit.internal.MemoryVenue;
import io.millrace.testkit.internal.VirtualClock;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

class OpenTransactionTest {
  private static final Config CONFIG =
      Config.of("test", "memory.invalid:9092").withIdleTimeout(IDLE_TIMEOUT.dividedBy(10));
  private static final byte[] KEY = Codec.string().encode("a");

  @Test
  void aPartitionWhoseRecordsAreNotYetCommittedIsNotIdle() {
    var clock = new VirtualClock(Instant.parse("2100-01-01T00:00:00Z"));
    var venue = new MemoryVenue(clock, null);
    var fleet = new Fleet(venue, clock, CONFIG, new Random(0), false);
    venue.createTopic(new TopicSpec("in", 2, Map.of()));
    venue.createTopic(new TopicSpec("out", 1, Map.of()));
    try (Log log = venue.connect(CONFIG);
        LogWriter producer = log.writer("producer")) {
      RecordBuffer hidden = new RecordBuffer("in", 1);
      hidden.add(0, KEY, Codec.longs().encode(2L), List.of());
      producer.begin();
      producer.send(hidden);
      producer.flush();
      for (long time : List.of(1L, 100L)) {
        venue.produce("in", 0, 0, KEY, Codec.longs().encode(time), List.of());
      }
      fleet.start("only", TopologyPlan.of(counts(source(0), TENS)));
      Runnable waitOutTheTimeout =
          () -> {
            fleet.settle();
            clock.advance(CONFIG.idleTimeout().toMillis());
            fleet.settle();
          };

      waitOutTheTimeout.run();
      assertThat(output(venue)).isEmpty();
      producer.commit();
      waitOutTheTimeout.run();
      assertThat(output(venue)).containsExactly("a [0, 10) 2");
    } finally {
      fleet.abortAll();
    }
  }

  private static List<String> output(MemoryVenue venue) {
    return venue.read(new Partition("out", 0), 0).records().stream()
        .map(record -> Codec.string().decode(record.value()))
        .toList();
  }
}
