package io.millrace.internal.wire;

import io.millrace.internal.log.Partition;
import io.millrace.state.internal.ByteReader;
import io.millrace.state.internal.ByteWriter;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/**
 * What a task tells all others through the progress topic. Everything goes by name, so that it
 * outlasts a change to the topology.
 *
 * @param watermarks by operator input: nothing on time that the task sends there later will be
 *     older
 * @param written by exchange topic, for each partition: a watermark holds once it is read this far
 * @param sources the watermarks of the task's own input partitions, by source
 */
public record Progress(
    Map<String, Long> watermarks,
    Map<String, List<Long>> written,
    Map<String, SourceTime> sources) {
  private static final int VERSION = 1;

  /** Stored among the named numbers. No operator's input has this name. */
  private static final String SINK_BEHIND = "!congested";

  /** Whether one of the task's sink connectors is so far behind that all inputs should wait. */
  public boolean isSinkBehind() {
    return watermarks.containsKey(SINK_BEHIND);
  }

  public void markSinkBehind() {
    watermarks.put(SINK_BEHIND, 1L);
  }

  /** The same, with what a commit has now written to the exchanges. */
  public Progress withWritten(Map<Partition, Long> ends) {
    Map<String, List<Long>> raised = new TreeMap<>();
    written.forEach(
        (topic, offsets) ->
            raised.put(
                topic,
                IntStream.range(0, offsets.size())
                    .mapToObj(
                        task -> ends.getOrDefault(new Partition(topic, task), offsets.get(task)))
                    .toList()));
    return new Progress(watermarks, raised, sources);
  }

  public byte[] encode() {
    ByteWriter out = new ByteWriter().writeByte(VERSION);
    write(out, watermarks, out::writeSigned);
    write(
        out,
        written,
        offsets -> {
          out.writeUnsigned(offsets.size());
          offsets.forEach(out::writeUnsigned);
        });
    write(
        out,
        sources,
        time ->
            out.writeSigned(time.lowest())
                .writeString(time.heldBy())
                .writeSigned(time.lowestActive())
                .writeSigned(time.lowestWithBacklog())
                .writeSigned(time.highest()));
    return out.toArray();
  }

  public static Progress decode(byte[] bytes) {
    ByteReader in = new ByteReader(bytes).expectVersion(VERSION, "A progress record");
    return new Progress(
        read(in, in::readSigned),
        read(
            in,
            () -> IntStream.range(0, in.readCount()).mapToObj(task -> in.readUnsigned()).toList()),
        read(
            in,
            () ->
                new SourceTime(
                    in.readSigned(),
                    in.readString(),
                    in.readSigned(),
                    in.readSigned(),
                    in.readSigned())));
  }

  private static <T> void write(ByteWriter out, Map<String, T> map, Consumer<T> writeValue) {
    out.writeUnsigned(map.size());
    new TreeMap<>(map)
        .forEach(
            (name, value) -> {
              out.writeString(name);
              writeValue.accept(value);
            });
  }

  private static <T> Map<String, T> read(ByteReader in, Supplier<T> readValue) {
    Map<String, T> map = new HashMap<>();
    for (int left = in.readCount(); left > 0; left--) {
      map.put(in.readString(), readValue.get());
    }
    return map;
  }
}
