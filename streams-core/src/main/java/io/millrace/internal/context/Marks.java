package io.millrace.internal.context;

import static java.util.Objects.requireNonNull;

import io.millrace.internal.wire.ChainMark;
import io.millrace.process.Header;
import org.jspecify.annotations.Nullable;

/** The {@link ChainMark} that a worker's sinks write at present. That worker owns it. */
public final class Marks {
  private @Nullable Header header;
  private long commit;
  private boolean used;

  public void set(ChainMark mark) {
    header = mark.toHeader();
  }

  public Header use() {
    used = true;
    return requireNonNull(header);
  }

  /** Says whether a record has been marked since the last call. */
  public boolean takeUsed() {
    boolean was = used;
    used = false;
    return was;
  }

  /** The number of the commit that is being gathered. */
  public long commit() {
    return commit;
  }

  public void sealed() {
    commit++;
  }
}
