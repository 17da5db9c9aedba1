package io.millrace.internal.group;

import io.millrace.internal.wire.ShareNote;
import io.millrace.status.Status;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Which instance has which task, as the leader of one generation of the group decided. */
public record Directory(int generation, List<Status.Instance> instances) {
  public static final Directory NONE = new Directory(-1, List.of());

  static Directory of(int generation, ShareNote orders, String ownId) {
    return new Directory(
        generation,
        orders.peers().stream()
            .map(
                peer ->
                    new Status.Instance(
                        peer.id(),
                        Optional.of(peer.address()).filter(address -> !address.isEmpty()),
                        peer.zone(),
                        peer.id().equals(ownId),
                        Collections.unmodifiableSet(peer.tasks()),
                        Collections.unmodifiableSet(peer.followed()),
                        peer.start()))
            .toList());
  }

  /** The workers of an instance hear of a rebalance one after another. */
  public static Directory latest(Stream<Directory> all) {
    return all.max(Comparator.comparingInt(Directory::generation)).orElse(NONE);
  }
}
