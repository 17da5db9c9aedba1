package io.millrace.internal.wire;

import io.millrace.state.internal.ByteReader;
import io.millrace.state.internal.ByteWriter;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * What a worker tells the group's leader. The leader answers with a roster of all writer ids.
 *
 * @param revision of the manifest that it runs
 * @param stored the tasks of which its instance has local state
 */
public record MemberNote(String writerId, String instanceId, int revision, Set<Integer> stored) {
  private static final int VERSION = 1;

  public byte[] encode() {
    ByteWriter out =
        new ByteWriter()
            .writeByte(VERSION)
            .writeString(writerId)
            .writeString(instanceId)
            .writeUnsigned(revision)
            .writeUnsigned(stored.size());
    new TreeSet<>(stored).forEach(out::writeUnsigned);
    return out.toArray();
  }

  public static MemberNote decode(byte[] bytes) {
    ByteReader in = new ByteReader(bytes).expectVersion(VERSION, "A group member's note");
    return new MemberNote(
        in.readString(),
        in.readString(),
        in.readBelow(Integer.MAX_VALUE),
        IntStream.range(0, in.readCount())
            .mapToObj(unused -> in.readBelow(Integer.MAX_VALUE))
            .collect(Collectors.toSet()));
  }

  public static byte[] encodeRoster(List<String> writerIds) {
    ByteWriter out = new ByteWriter().writeByte(VERSION).writeUnsigned(writerIds.size());
    writerIds.forEach(out::writeString);
    return out.toArray();
  }

  public static List<String> decodeRoster(byte[] bytes) {
    ByteReader in = new ByteReader(bytes).expectVersion(VERSION, "The group's roster");
    return IntStream.range(0, in.readCount()).mapToObj(unused -> in.readString()).toList();
  }
}
