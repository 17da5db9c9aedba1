package io.millrace.state.internal;

import io.millrace.state.internal.backend.Backend;
import io.millrace.state.internal.backend.StateBatch;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A store's bytes in the backend, seen as a copy of its changelog up to some position. */
public final class Replica {
  private static final int VERSION = 1;
  private static final int HEADERS_PER_WRITE = 4096;

  /** Ends a position whose writer keeps the directories of segments. Other readers ignore it. */
  private static final int HAS_DIRECTORIES = 1;

  /**
   * How far the backend reflects a changelog.
   *
   * @param offset the first offset that it does not reflect
   * @param wallMillis when that was so; tombstones after the offset may be gone a day later
   */
  public record Position(String topicId, long offset, long wallMillis) {}

  private final byte[] prefix;
  private final byte[] positionKey;

  public Replica(String storeName) {
    prefix = Layout.storePrefix(storeName);
    positionKey = ByteWriter.concat(prefix, new byte[] {Layout.POSITION});
  }

  public @Nullable Position position(Backend backend) {
    byte[] stored = backend.get(positionKey);
    return stored == null ? null : read(new ByteReader(stored));
  }

  private static Position read(ByteReader in) {
    in.expectVersion(VERSION, "Local state");
    return new Position(in.readString(), in.readUnsigned(), in.readSigned());
  }

  /** Lists all segments, if the position's writer did not. Call it before replaying onto them. */
  public void completeDirectories(Backend backend) {
    byte[] stored = backend.get(positionKey);
    if (stored == null) {
      return;
    }
    ByteReader position = new ByteReader(stored);
    read(position);
    if (position.hasMore()) {
      return;
    }
    byte[] headers = ByteWriter.concat(prefix, new byte[] {Layout.SEGMENT});
    backend.forEachRun(
        headers,
        Layout.end(headers),
        HEADERS_PER_WRITE,
        run -> {
          StateBatch batch = new StateBatch();
          for (Backend.Entry header : run) {
            ByteReader key =
                new ByteReader(
                    Arrays.copyOfRange(header.key(), headers.length, header.key().length));
            Layout.list(
                prefix, key.readByte(), Segment.idOf(header.value()), key.readUnsigned(), batch);
          }
          backend.write(batch);
        });
  }

  public void setPosition(Position position, StateBatch batch) {
    batch.putLast(
        positionKey,
        new ByteWriter()
            .writeByte(VERSION)
            .writeString(position.topicId())
            .writeUnsigned(position.offset())
            .writeSigned(position.wallMillis())
            .writeByte(HAS_DIRECTORIES)
            .toArray());
  }

  public void replay(byte[] key, byte @Nullable [] value, StateBatch batch) {
    Layout.replay(prefix, key, value, batch);
  }

  /** Removes whatever the backend holds of this store. */
  public void erase(Backend backend) {
    if (!backend.range(prefix, Layout.end(prefix), 1).isEmpty()) {
      StateBatch batch = new StateBatch();
      batch.deleteRange(prefix, Layout.end(prefix));
      backend.write(batch);
    }
  }
}
