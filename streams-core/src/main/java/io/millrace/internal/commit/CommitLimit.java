package io.millrace.internal.commit;

import io.millrace.internal.plan.MemoryShares;

/**
 * How large a commit may be, so that it ends well within a transaction's timeout. A quota or a slow
 * broker then gives lag. So does slow code after an aggregate, which runs in the seal, where the
 * worker cannot poll the group. A worker owns it, across its attempts.
 *
 * <p>It limits both bytes and work, since what a seal makes of some work is known only afterwards.
 * Between quick and slow it holds still, or a cost that every commit has would shrink it to
 * nothing.
 */
public final class CommitLimit {
  /** A quota of 140 KB a second still takes this within a transaction's timeout. */
  private static final long LEAST_FIRST_BYTES = 4 << 20;

  private static final long LEAST_BYTES = 16 << 10;
  private static final long AFTER_TIMEOUT_BYTES = 512 << 10;
  private static final long QUICK_MILLIS = 1_500;
  private static final long WANTED_MILLIS = 2_000;
  private static final long SLOW_MILLIS = 5_000;

  /** Four minutes by default, which the group still waits for. */
  private static final int MAX_PATIENCE = 8;

  /**
   * What one commit held.
   *
   * @param atLimit whether it was sealed for being as large as was allowed
   */
  record Size(long bytes, long work, boolean atLimit, boolean wroteAhead) {}

  private int patience = 1;
  private double bytes;
  private double work = Double.POSITIVE_INFINITY;

  /**
   * A quota lets a burst through quickly, so once a commit has been slow, quick ones count for
   * less.
   */
  private double growth = 2;

  public CommitLimit(MemoryShares memory) {
    this.bytes = Math.max(LEAST_FIRST_BYTES, memory.heldCommitBytes() / 2);
  }

  /** By how much to lengthen transactions' timeout, for what no limit can make smaller. */
  public int patience() {
    return patience;
  }

  long bytes() {
    return (long) bytes;
  }

  long work() {
    return (long) work;
  }

  /** Takes how long it took to seal a commit and write it. */
  void committed(Size size, long millis) {
    if (millis >= SLOW_MILLIS) {
      shrinkTo(size, (double) WANTED_MILLIS / millis);
    } else if (size.atLimit() && millis < QUICK_MILLIS) {
      bytes *= growth;
      work *= growth;
    }
  }

  /** A commit that failed quickly did not fail for its size. */
  void failed(Size size, long millis) {
    if (millis >= SLOW_MILLIS) {
      if (size.wroteAhead() || (size.atLimit() && size.work() <= 1)) {
        patience = Math.min(MAX_PATIENCE, 2 * patience);
      }
      shrinkTo(size, Math.min(0.25, (double) AFTER_TIMEOUT_BYTES / Math.max(1, size.bytes())));
    }
  }

  private void shrinkTo(Size size, double share) {
    bytes = Math.max(LEAST_BYTES, size.bytes() * share);
    work = Math.max(1, size.work() * share);
    growth = 1.25;
  }
}
