package io.millrace.examples.docs;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.Topology;
import io.millrace.connect.ConnectorException;
import io.millrace.connect.Guarantee;
import io.millrace.connect.Sink;
import io.millrace.connect.SinkBatch;
import io.millrace.connect.SinkConnector;
import io.millrace.connect.SinkWriter;
import io.millrace.connect.Source;
import io.millrace.connect.SourceConnector;
import io.millrace.connect.Split;
import io.millrace.connect.SplitReader;
import io.millrace.state.Codec;
import io.millrace.testkit.TestDriver;
import io.millrace.testkit.TestOptions;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** The samples of custom-connectors.md. */
class CustomConnectorsTest {
  @Test
  void eachNumberIsAddedOnce() {
    var sum = new Sum();
    var topology = Topology.builder();
    topology.stream(Source.from("numbers", new Range(1_000)))
        .filter((key, number) -> number % 2 == 0)
        .to(Sink.into("sum", sum));

    try (var driver =
        TestDriver.of(topology.build(), TestOptions.defaults().seed(1).withFaults())) {
      driver.runToEnd();
    }
    assertThat(sum.total).isEqualTo(500 * 501);
  }

  record Range(long last) implements SourceConnector<Long, String, Long> {
    @Override
    public List<Split> splits() {
      return List.of(new Split("all"));
    }

    @Override
    public SplitReader<Long> open(Split split, Split.Position after, InstantSource clock) {
      var rest = LongStream.rangeClosed(after.number() + 1, last).iterator();
      return batch -> {
        while (rest.hasNext() && !batch.isFull()) {
          long number = rest.nextLong();
          batch.add(number, Long.BYTES, number, 0);
        }
        return rest.hasNext() ? SplitReader.Next.MORE : SplitReader.Next.END;
      };
    }

    @Override
    public Long value(Long record) {
      return record;
    }

    @Override
    public String description() {
      return "1 to " + last;
    }

    @Override
    public Guarantee guarantee() {
      return Guarantee.EXACTLY_ONCE;
    }

    @Override
    public boolean isBounded() {
      return true;
    }

    @Override
    public Codec<String> keyCodec() {
      return Codec.string();
    }

    @Override
    public Codec<Long> valueCodec() {
      return Codec.longs();
    }
  }

  static final class Sum implements SinkConnector<String, Long> {
    private final Map<String, Long> offsets = new HashMap<>();
    private long total;

    @Override
    public SinkWriter<String, Long> open(Context context) {
      String place = context.streamId() + "/" + context.partition();
      return new SinkWriter<>() {
        @Override
        public long storedPosition() {
          return offsetOf(place);
        }

        @Override
        public void write(SinkBatch<String, Long> batch) {
          long added = batch.entries().stream().mapToLong(SinkBatch.Entry::value).sum();
          if (!addIfAt(place, batch.from(), batch.to(), added)) {
            throw ConnectorException.retriable("another writer has moved the offset", null);
          }
        }
      };
    }

    @Override
    public String description() {
      return "a sum";
    }

    @Override
    public Guarantee guarantee() {
      return Guarantee.EXACTLY_ONCE;
    }

    private synchronized long offsetOf(String place) {
      return offsets.getOrDefault(place, 0L);
    }

    private synchronized boolean addIfAt(String place, long from, long to, long added) {
      if (offsetOf(place) != from) {
        return false;
      }
      offsets.put(place, to);
      total += added;
      return true;
    }
  }
}
