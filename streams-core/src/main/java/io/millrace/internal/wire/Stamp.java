package io.millrace.internal.wire;

import io.millrace.internal.log.LogRecord;
import io.millrace.internal.log.Partition;
import io.millrace.process.Header;
import io.millrace.process.Metadata;
import io.millrace.state.internal.ByteReader;
import io.millrace.state.internal.ByteWriter;
import io.millrace.state.internal.CorruptDataException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What travels with a record through the topology.
 *
 * @param time its event time
 * @param watermark that of its source partition when it was read, or the promise of the operator
 *     that made it. Lateness is judged against this, so it does not depend on other partitions.
 * @param origin the input record that it came from, if only one did. Past an exchange topic the
 *     origin has lost its key and value.
 * @param written its write time: when a run that kept up would have processed it. It is not stored,
 *     and if it is unknown, it is now.
 */
public record Stamp(long time, long watermark, @Nullable LogRecord origin, long written) {

  public Stamp(long time, long watermark, @Nullable LogRecord origin) {
    this(time, watermark, origin, Watermarks.UNKNOWN);
  }

  public Stamp withTime(long other) {
    return new Stamp(other, watermark, origin, written);
  }

  /** As it will be once it has been stored. The origin's bytes would double what is cached. */
  public Stamp withoutContent() {
    return origin == null
        ? this
        : new Stamp(
            time,
            watermark,
            new LogRecord(
                origin.partition(),
                origin.offset(),
                origin.timestamp(),
                null,
                null,
                origin.headers()));
  }

  public Stamp writtenAt(long millis) {
    return new Stamp(time, watermark, origin, millis);
  }

  public List<Header> headers() {
    return origin == null ? List.of() : origin.headers();
  }

  public Metadata toMetadata() {
    return new Metadata(
        Instant.ofEpochMilli(time),
        headers(),
        Optional.ofNullable(origin)
            .map(
                from ->
                    new Metadata.Origin(
                        from.partition().topic(),
                        Math.max(0, from.partition().number()),
                        from.offset(),
                        Instant.ofEpochMilli(from.timestamp()))));
  }

  /** Writes it for an exchange or a buffer in state. Times are differences, which may wrap. */
  public void write(ByteWriter out) {
    out.writeSigned(time).writeSigned(time - watermark);
    if (origin == null) {
      out.writeByte(0);
      return;
    }
    Partition from = origin.partition();
    if (from.isSplit()) {
      out.writeByte(2).writeString(from.topic());
    } else {
      out.writeByte(1).writeString(from.topic()).writeUnsigned(from.number());
    }
    out.writeUnsigned(origin.offset())
        .writeSigned(time - origin.timestamp())
        .writeUnsigned(origin.headers().size());
    origin.headers().forEach(header -> out.writeString(header.name()).writeBytes(header.value()));
  }

  public static Stamp read(ByteReader in) {
    long time = in.readSigned();
    long watermark = time - in.readSigned();
    int kind = in.readBelow(3);
    if (kind == 0) {
      return new Stamp(time, watermark, null);
    }
    Partition partition =
        kind == 2
            ? splitOf(in.readString())
            : new Partition(in.readString(), in.readBelow(Integer.MAX_VALUE));
    long offset = in.readUnsigned();
    long timestamp = time - in.readSigned();
    int count = in.readCount();
    List<Header> headers = count == 0 ? List.of() : new ArrayList<>(count);
    for (int i = 0; i < count; i++) {
      headers.add(new Header(in.readString(), in.readNullableBytes()));
    }
    return new Stamp(
        time, watermark, new LogRecord(partition, offset, timestamp, null, null, headers));
  }

  private static Partition splitOf(String name) {
    if (name.indexOf(':') < 0) {
      throw new CorruptDataException("a split's name lacks its source");
    }
    return Partition.ofSplit(name);
  }
}
