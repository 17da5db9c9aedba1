package io.millrace.internal.wire;

import io.millrace.state.internal.ByteReader;
import io.millrace.state.internal.ByteWriter;
import io.millrace.status.Status;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * What the group's leader tells a worker, beside the tasks that it is to run.
 *
 * @param roster the writer ids of all members
 * @param warming tasks that will be this worker's once it has caught up with their changelogs
 * @param standbys tasks whose changelogs it follows in case their owner fails
 * @param spare stored tasks that its instance has no use for
 * @param awaited whether it runs a task only until another worker has warmed that up
 * @param draining whether it must read no input, because a newer manifest waits for empty exchanges
 * @param peers all instances
 */
public record ShareNote(
    List<String> roster,
    Set<Integer> warming,
    Set<Integer> standbys,
    Set<Integer> spare,
    boolean awaited,
    boolean draining,
    List<Peer> peers) {
  public static final ShareNote NONE =
      new ShareNote(List.of(), Set.of(), Set.of(), Set.of(), false, false, List.of());

  private static final int VERSION = 1;

  /** An instance, and the tasks that its workers are to run and to follow. */
  public record Peer(
      String id,
      String address,
      String zone,
      Set<Integer> tasks,
      Set<Integer> followed,
      Optional<Status.Start> start) {
    Peer with(Optional<Status.Start> known) {
      return new Peer(id, address, zone, tasks, followed, known);
    }
  }

  public ShareNote with(List<Peer> all) {
    return new ShareNote(roster, warming, standbys, spare, awaited, draining, all);
  }

  /** The tasks whose changelogs it follows. */
  public Set<Integer> followed() {
    Set<Integer> both = new TreeSet<>(warming);
    both.addAll(standbys);
    return both;
  }

  public byte[] encode() {
    ByteWriter out = new ByteWriter().writeByte(VERSION).writeUnsigned(roster.size());
    roster.forEach(out::writeString);
    List.of(warming, standbys, spare).forEach(tasks -> writeTasks(tasks, out));
    out.writeByte(awaited ? 1 : 0).writeByte(draining ? 1 : 0).writeUnsigned(peers.size());
    for (Peer peer : peers) {
      out.writeString(peer.id()).writeString(peer.address()).writeString(peer.zone());
      writeTasks(peer.tasks(), out);
      writeTasks(peer.followed(), out);
    }
    StartNote.write(peers.stream().map(Peer::start).toList(), out);
    return out.toArray();
  }

  public static ShareNote decode(byte[] bytes) {
    ByteReader in = new ByteReader(bytes).expectVersion(VERSION, "The group leader's note");
    return new ShareNote(
        IntStream.range(0, in.readCount()).mapToObj(unused -> in.readString()).toList(),
        readTasks(in),
        readTasks(in),
        readTasks(in),
        in.readBelow(2) == 1,
        in.readBelow(2) == 1,
        readPeers(in));
  }

  private static List<Peer> readPeers(ByteReader in) {
    List<Peer> peers = IntStream.range(0, in.readCount()).mapToObj(unused -> readPeer(in)).toList();
    return peers.stream().map(peer -> peer.with(StartNote.readNext(in))).toList();
  }

  private static Peer readPeer(ByteReader in) {
    return new Peer(
        in.readString(),
        in.readString(),
        in.readString(),
        readTasks(in),
        readTasks(in),
        Optional.empty());
  }

  static void writeTasks(Set<Integer> tasks, ByteWriter out) {
    out.writeUnsigned(tasks.size());
    new TreeSet<>(tasks).forEach(out::writeUnsigned);
  }

  static Set<Integer> readTasks(ByteReader in) {
    return IntStream.range(0, in.readCount())
        .mapToObj(unused -> in.readBelow(Integer.MAX_VALUE))
        .collect(Collectors.toCollection(TreeSet::new));
  }
}
