package io.millrace.internal.wire;

import io.millrace.connect.SinkBatch;
import io.millrace.state.Codec;
import io.millrace.state.internal.Accepted;
import io.millrace.state.internal.ByteReader;
import io.millrace.state.internal.ByteWriter;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A record of a sink connector's internal topic. This is its key, and its value is rows: each a
 * time, a key and a value.
 */
public record SinkPack(int task, SinkBatch.End end) {
  private static final int VERSION = 1;
  private static final List<SinkBatch.End> ENDS =
      List.of(SinkBatch.End.NOTHING, SinkBatch.End.TASK, SinkBatch.End.COMMIT);

  public byte[] encode() {
    return new ByteWriter(8)
        .writeByte(VERSION)
        .writeUnsigned(task)
        .writeByte(ENDS.indexOf(end))
        .toArray();
  }

  public static SinkPack decode(byte[] key) {
    ByteReader in = new ByteReader(key).expectVersion(VERSION, "A sink's record");
    return new SinkPack(in.readBelow(Integer.MAX_VALUE), ENDS.get(in.readBelow(ENDS.size())));
  }

  public static void addRow(
      ByteWriter rows, long time, byte @Nullable [] key, byte @Nullable [] value) {
    rows.writeSigned(time).writeBytes(key).writeBytes(value);
  }

  public static <K, V> List<SinkBatch.Entry<K, V>> rows(
      byte[] rows, Codec<K> keys, Codec<V> values) {
    List<SinkBatch.Entry<K, V>> all = new ArrayList<>();
    for (ByteReader in = new ByteReader(rows); in.hasMore(); ) {
      long time = in.readSigned();
      byte[] key = in.readNullableBytes();
      byte[] value = in.readNullableBytes();
      all.add(
          new SinkBatch.Entry<>(
              key == null ? null : keys.decode(key),
              value == null ? null : Accepted.decode(values, value),
              time));
    }
    return all;
  }
}
