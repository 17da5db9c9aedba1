package io.millrace.benchmarks.flink;

import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.BoundedOneInput;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/**
 * Local aggregation, which the DataStream API lacks: sums each key's values in each slice of event
 * time, and passes the sums on when the slice ends or a checkpoint begins. So it has no state to
 * keep, and what follows it reads state and writes output once for many records.
 */
final class LocalSums extends AbstractStreamOperator<Tuple2<String, Long>>
    implements OneInputStreamOperator<Tuple2<String, Long>, Tuple2<String, Long>>, BoundedOneInput {
  /** The slice of a sum that has no windows. */
  static final long ALL_TIME = Long.MAX_VALUE;

  private static final long serialVersionUID = 1L;

  private final long sliceMillis;
  private final NavigableMap<Long, Map<String, long[]>> slicesByStart = new TreeMap<>();
  private Map<String, long[]> slice = Map.of();
  private long sliceStart = -1;

  LocalSums(long sliceMillis) {
    this.sliceMillis = sliceMillis;
  }

  @Override
  public void processElement(StreamRecord<Tuple2<String, Long>> record) {
    long start = record.getTimestamp() - record.getTimestamp() % sliceMillis;
    if (start != sliceStart) {
      sliceStart = start;
      slice = slicesByStart.computeIfAbsent(start, same -> new HashMap<>());
    }
    slice.computeIfAbsent(record.getValue().f0, same -> new long[1])[0] += record.getValue().f1;
  }

  @Override
  public void processWatermark(Watermark mark) throws Exception {
    if (mark.getTimestamp() > 0) {
      passOn(slicesByStart.headMap(mark.getTimestamp() - sliceMillis + 1, true));
    }
    super.processWatermark(mark);
  }

  @Override
  public void prepareSnapshotPreBarrier(long checkpoint) {
    passOn(slicesByStart);
  }

  @Override
  public void endInput() {
    passOn(slicesByStart);
  }

  private void passOn(Map<Long, Map<String, long[]>> slices) {
    slices.forEach(
        (start, sums) ->
            sums.forEach(
                (key, sum) -> output.collect(new StreamRecord<>(Tuple2.of(key, sum[0]), start))));
    slices.clear();
    sliceStart = -1;
  }
}
