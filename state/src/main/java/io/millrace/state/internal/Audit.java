package io.millrace.state.internal;

import java.io.Serializable;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.Set;

/**
 * Finds the change that makes a store impossible to log. State is encoded only at a seal, when its
 * records are long past, so the replay after a failed seal encodes what each record changes. One
 * worker owns it.
 */
public final class Audit {
  /** A smaller value is encoded at every change. */
  private static final int LARGE_BYTES = 16 << 10;

  /** What the changelog adds to an entry's key and value, at most. */
  private static final int FRAMING_BYTES = 64;

  /** The most that an entry may take, and the same for people. */
  public record Limit(int bytes, String text) implements Serializable {
    public static final Limit NONE = new Limit(Integer.MAX_VALUE, "");
  }

  /** An entry is over what the changelog takes. The message holds nothing of it. */
  public static final class TooLarge extends RuntimeException {
    private static final long serialVersionUID = 1;

    public final Limit limit;

    public TooLarge(int bytes, Limit limit) {
      super(
          "one key's state has grown to %d bytes, and the limit is %s"
              .formatted(bytes, limit.text()));
      this.limit = limit;
    }
  }

  /** A large value, which is encoded again when it may have used a quarter of its room. */
  private static final class Probe {
    int bytes;
    int changes;
    int stride = 1;
  }

  private record Change<V>(Cell<V> cell, Keyspace<V> keyspace) {}

  private final Limit limit;
  private final boolean everyChange;
  private final Set<Change<?>> changes = new LinkedHashSet<>();
  private final IdentityHashMap<Cell<?>, Probe> probes = new IdentityHashMap<>();
  private int depth;

  /** Unless it looks at every change, a value that grows in leaps may pass it unseen. */
  public Audit(Limit limit, boolean everyChange) {
    this.limit = limit;
    this.everyChange = everyChange;
  }

  /** Does the work, and then throws if it has left a value that cannot be logged. */
  public void check(Runnable work) {
    depth++;
    work.run();
    depth--;
    changes.forEach(this::measure);
    changes.clear();
  }

  <V> void changed(Cell<V> cell, Keyspace<V> keyspace) {
    if (depth > 0) {
      changes.add(new Change<>(cell, keyspace));
    }
  }

  private <V> void measure(Change<V> change) {
    Cell<V> cell = change.cell();
    V value = cell.value;
    Probe probe = probes.get(cell);
    if (value == null || (probe != null && ++probe.changes < probe.stride)) {
      return;
    }
    int bytes = cell.bytes().length + change.keyspace().encode(value).length + FRAMING_BYTES;
    if (bytes > limit.bytes() && (probe == null || probe.changes == 1)) {
      throw new TooLarge(bytes, limit);
    }
    if (probe == null && bytes >= LARGE_BYTES && !everyChange) {
      probes.computeIfAbsent(cell, unused -> new Probe()).bytes = bytes;
    } else if (probe != null) {
      int growth = Math.max(1, (bytes - probe.bytes) / probe.changes);
      // Past the limit, it is not known which change did it. The seal fails, and says so.
      probe.stride =
          bytes > limit.bytes()
              ? Integer.MAX_VALUE
              : Math.max(1, Math.min(2 * probe.stride, (limit.bytes() - bytes) / 4 / growth));
      probe.bytes = bytes;
      probe.changes = 0;
    }
  }
}
