package io.millrace.internal.wire;

import io.millrace.state.internal.ByteReader;
import io.millrace.state.internal.ByteWriter;
import io.millrace.status.Status;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/**
 * What a worker tells the group's leader.
 *
 * @param zone empty if it has none
 * @param address that its instance advertises; empty if none
 * @param revision of the manifest that it runs
 * @param leaving whether its instance is about to stop
 * @param copies what it has of each task's state, where that is anything
 * @param warming what it was last told to warm up
 * @param start of its instance
 */
public record MemberNote(
    String writerId,
    String instanceId,
    String zone,
    String address,
    int revision,
    Drain drain,
    boolean leaving,
    Map<Integer, Copy> copies,
    Set<Integer> warming,
    Optional<Status.Start> start) {
  private static final int VERSION = 1;

  /** How close a worker is to running a task, from far to near. The order is part of the format. */
  public enum Copy {
    NONE,
    /** On its instance's disk, of unknown age. */
    STORED,
    /** Being restored. */
    BEHIND,
    /** Running, or so nearly restored that it could run in a moment. */
    WARM
  }

  /** What it needs of older manifests' exchanges. The order is part of the format. */
  public enum Drain {
    NONE,
    /** They hold records that it cannot process, so it must not be given tasks. */
    AWAITED,
    /** They were empty when it looked, and must stay so until it has taken over. */
    DONE
  }

  public Copy copyOf(int task) {
    return copies.getOrDefault(task, Copy.NONE);
  }

  public byte[] encode() {
    ByteWriter out =
        new ByteWriter()
            .writeByte(VERSION)
            .writeString(writerId)
            .writeString(instanceId)
            .writeString(zone)
            .writeString(address)
            .writeUnsigned(revision)
            .writeByte(List.of(Drain.values()).indexOf(drain))
            .writeByte(leaving ? 1 : 0)
            .writeUnsigned(copies.size());
    new TreeMap<>(copies)
        .forEach(
            (task, copy) ->
                out.writeUnsigned(task).writeByte(List.of(Copy.values()).indexOf(copy)));
    ShareNote.writeTasks(warming, out);
    StartNote.write(List.of(start), out);
    return out.toArray();
  }

  public static MemberNote decode(byte[] bytes) {
    ByteReader in = new ByteReader(bytes).expectVersion(VERSION, "A group member's note");
    return new MemberNote(
        in.readString(),
        in.readString(),
        in.readString(),
        in.readString(),
        in.readBelow(Integer.MAX_VALUE),
        Drain.values()[in.readBelow(Drain.values().length)],
        in.readBelow(2) == 1,
        readCopies(in),
        ShareNote.readTasks(in),
        StartNote.readNext(in));
  }

  private static Map<Integer, Copy> readCopies(ByteReader in) {
    Map<Integer, Copy> copies = new TreeMap<>();
    for (int left = in.readCount(); left > 0; left--) {
      copies.put(
          in.readBelow(Integer.MAX_VALUE), Copy.values()[in.readBelow(Copy.values().length)]);
    }
    return copies;
  }
}
