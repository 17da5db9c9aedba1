package io.millrace.internal.plan;

/**
 * How an instance's one memory budget is divided. Half is for cached state and a fifth for RocksDB.
 * The rest is for what is on its way out: two commits for each worker, and what is being written to
 * RocksDB.
 */
public record MemoryShares(long totalBytes, int workers) {
  /** Larger commits are no faster, and only lengthen the wait for the last one. */
  private static final long MAX_COMMIT_BYTES = 16 << 20;

  /** Larger batches give RocksDB fewer files to merge, but are slower to sort. */
  private static final long MAX_REPLAY_BYTES = 64 << 20;

  public long cacheBytesPerWorker() {
    return totalBytes / 2 / workers;
  }

  public long commitBytes() {
    return Math.min(MAX_COMMIT_BYTES, totalBytes / 20 / workers);
  }

  /** What a commit may hold on the heap, when work that cannot break off takes it past that. */
  public long heldCommitBytes() {
    return totalBytes / 10 / workers;
  }

  /** A batch of replayed changelog records. One is filled while another is written. */
  public long replayBytes() {
    return Math.min(MAX_REPLAY_BYTES, totalBytes / 16 / workers);
  }

  public long nativeBytes() {
    return totalBytes / 5;
  }
}
