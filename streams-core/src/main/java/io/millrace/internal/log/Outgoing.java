package io.millrace.internal.log;

import static java.util.Objects.requireNonNull;

import io.millrace.process.Header;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The records gathered for a worker's next commit. That worker owns it.
 *
 * <p>It holds a bounded number of bytes, also when work that cannot break off keeps adding. It then
 * hands what it has to its overflow, and goes on counting towards the same commit.
 */
public final class Outgoing {
  /** The way to one topic, or one partition of it. It stays valid from commit to commit. */
  public final class Lane {
    private final Partition to;
    private @Nullable RecordBuffer buffer;
    private long usedInCommit = -1;

    private Lane(Partition to) {
      this.to = to;
    }

    public void add(
        long timestamp, byte @Nullable [] key, byte @Nullable [] value, List<Header> headers) {
      if (buffer == null) {
        buffer = new RecordBuffer(to.topic(), to.number());
        usedInCommit = commit;
        holding.add(this);
      }
      bytes += buffer.add(timestamp, key, value, headers);
      if (bytes - overflowedBytes >= maxHeldBytes) {
        overflowedBytes = bytes;
        overflow.accept(takeHeld());
      }
    }

    /** Adds an internal record. Its timestamp is the time of writing, which no broker refuses. */
    public void add(byte @Nullable [] key, byte @Nullable [] value) {
      add(RecordBuffer.NOW, key, value, List.of());
    }

    public boolean isUsed() {
      return usedInCommit == commit;
    }
  }

  private final Map<Partition, Lane> lanes = new HashMap<>();
  private final List<Lane> holding = new ArrayList<>();
  private Consumer<List<RecordBuffer>> overflow = records -> {};
  private long maxHeldBytes = Long.MAX_VALUE;
  private long commit;
  private long bytes;
  private long overflowedBytes;

  public void overflowAt(long heldBytes, Consumer<List<RecordBuffer>> to) {
    maxHeldBytes = heldBytes;
    overflow = to;
  }

  public Lane lane(Partition to) {
    return lanes.computeIfAbsent(to, Lane::new);
  }

  /** All that has been added for this commit, with what has overflowed. */
  public long bytes() {
    return bytes;
  }

  /** All that it holds, after which gathering starts afresh. */
  public List<RecordBuffer> take() {
    commit++;
    bytes = 0;
    overflowedBytes = 0;
    return takeHeld();
  }

  private List<RecordBuffer> takeHeld() {
    List<RecordBuffer> buffers = new ArrayList<>(holding.size());
    for (Lane lane : holding) {
      buffers.add(requireNonNull(lane.buffer));
      lane.buffer = null;
    }
    holding.clear();
    return buffers;
  }
}
