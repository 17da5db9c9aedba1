package io.millrace.internal.wire;

import static java.util.Objects.requireNonNull;

import io.millrace.internal.log.Fetched;
import io.millrace.internal.log.LogRecord;
import io.millrace.internal.log.Partition;
import io.millrace.internal.log.RecordCursor;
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
 * What travels with a record through the topology. Its origin is the input record that it came
 * from, if only one did. Past an exchange topic the origin has lost its key and value.
 *
 * <p>A source's stamp only points into its batch, and the origin is made if someone asks for it.
 * Such a stamp holds the whole batch, so whatever keeps one for longer than a step keeps {@link
 * #detached} or {@link #withoutContent} instead.
 *
 * @param time its event time
 * @param watermark that of its source partition when it was read, or the watermark of the operator
 *     that made it. Lateness is judged against this, so it does not depend on other partitions.
 * @param written its write time: when a run that kept up would have processed it. It is not stored,
 *     and if it is unknown, it is now.
 * @param kept the origin, unless that is still in a batch
 * @param batch holds the origin at the index, or is null
 */
public record Stamp(
    long time,
    long watermark,
    long written,
    @Nullable LogRecord kept,
    @Nullable Fetched batch,
    int index) {

  public Stamp(long time, long watermark, @Nullable LogRecord origin) {
    this(time, watermark, origin, Watermarks.UNKNOWN);
  }

  public Stamp(long time, long watermark, @Nullable LogRecord origin, long written) {
    this(time, watermark, written, origin, null, 0);
  }

  /** For the record that a cursor is on. */
  public static Stamp of(long time, long watermark, RecordCursor origin, long written) {
    return new Stamp(time, watermark, written, null, origin.batch(), origin.index());
  }

  public @Nullable LogRecord origin() {
    return batch == null ? kept : batch.record(index);
  }

  /** The origin's partition. */
  public @Nullable Partition partition() {
    return batch != null ? batch.partition() : kept == null ? null : kept.partition();
  }

  /** The origin's value as it was read, if that is still known. */
  public byte @Nullable [] sourceBytes() {
    return batch != null ? batch.value(index) : kept == null ? null : kept.value();
  }

  /** The origin's key, while that is still in its batch. */
  public byte @Nullable [] sourceKey() {
    return batch == null ? null : batch.key(index);
  }

  public List<Header> headers() {
    return batch != null ? batch.headers(index) : kept == null ? List.of() : kept.headers();
  }

  public Stamp withTime(long other) {
    return new Stamp(other, watermark, written, kept, batch, index);
  }

  public Stamp writtenAt(long millis) {
    return new Stamp(time, watermark, millis, kept, batch, index);
  }

  /** The same, which holds no batch. */
  public Stamp detached() {
    return batch == null ? this : new Stamp(time, watermark, origin(), written);
  }

  /** As it will be once it has been stored. The origin's bytes would double what is cached. */
  public Stamp withoutContent() {
    Partition from = partition();
    return from == null
        ? this
        : new Stamp(
            time, watermark, new LogRecord(from, offset(), timestamp(), null, null, headers()));
  }

  /** The origin's, if there is one. */
  public long offset() {
    return batch == null ? requireNonNull(kept).offset() : batch.offset(index);
  }

  private long timestamp() {
    return batch == null ? requireNonNull(kept).timestamp() : batch.timestamp(index);
  }

  public Metadata toMetadata() {
    return new Metadata(
        Instant.ofEpochMilli(time),
        headers(),
        Optional.ofNullable(partition())
            .map(
                from ->
                    new Metadata.Origin(
                        from.topic(),
                        Math.max(0, from.number()),
                        offset(),
                        Instant.ofEpochMilli(timestamp()))));
  }

  /** Writes it for an exchange or a buffer in state. Times are differences, which may wrap. */
  public void write(ByteWriter out) {
    out.writeSigned(time).writeSigned(time - watermark);
    Partition from = partition();
    if (from == null) {
      out.writeByte(0);
      return;
    }
    if (from.isSplit()) {
      out.writeByte(2).writeString(from.topic());
    } else {
      out.writeByte(1).writeString(from.topic()).writeUnsigned(from.number());
    }
    out.writeUnsigned(offset()).writeSigned(time - timestamp()).writeUnsigned(headers().size());
    headers().forEach(header -> out.writeString(header.name()).writeBytes(header.value()));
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
