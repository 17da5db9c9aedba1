package io.millrace.internal.log;

import static java.util.Objects.requireNonNull;

import io.millrace.process.Header;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The records gathered for a worker's next commit. That worker owns it. */
public final class Outgoing {
  /** The way to one topic, or one partition of it. It stays valid from commit to commit. */
  public final class Lane {
    private final Partition to;
    private @Nullable RecordBuffer buffer;

    private Lane(Partition to) {
      this.to = to;
    }

    public void add(
        long timestamp, byte @Nullable [] key, byte @Nullable [] value, List<Header> headers) {
      if (buffer == null) {
        buffer = new RecordBuffer(to.topic(), to.number());
        used.add(this);
      }
      bytes += buffer.add(timestamp, key, value, headers);
    }

    /** Adds an internal record. Its timestamp is the time of writing, which no broker refuses. */
    public void add(byte @Nullable [] key, byte @Nullable [] value) {
      add(RecordBuffer.NOW, key, value, List.of());
    }

    public boolean isUsed() {
      return buffer != null;
    }
  }

  private final Map<Partition, Lane> lanes = new HashMap<>();
  private final List<Lane> used = new ArrayList<>();
  private long bytes;

  public Lane lane(Partition to) {
    return lanes.computeIfAbsent(to, Lane::new);
  }

  public long bytes() {
    return bytes;
  }

  /** All that was gathered, after which gathering starts afresh. */
  public List<RecordBuffer> take() {
    List<RecordBuffer> buffers = new ArrayList<>(used.size());
    for (Lane lane : used) {
      buffers.add(requireNonNull(lane.buffer));
      lane.buffer = null;
    }
    used.clear();
    bytes = 0;
    return buffers;
  }
}
