package io.millrace.state.internal;

import org.jspecify.annotations.Nullable;

/**
 * Tells when a map's values may have outgrown their weights. A value's size is known only by
 * encoding it, which a seal does, so one that grows with each change would be far heavier than the
 * cache thinks until then. The map's worker owns it.
 *
 * <p>It samples what a change adds, and guesses the sum. The guess is never charged: once it equals
 * what the changed cells weigh, they are weighed again, at a cost in proportion to their growth.
 */
final class Growth {
  private static final int FIRST_STRIDE = 16;
  private static final int MAX_STRIDE = 1024;

  /** Sampling a large value costs each change no more than encoding this many bytes. */
  private static final int SAMPLED_BYTES_PER_CHANGE = 64;

  /** Less than this is not worth weighing for. */
  private static final long MIN_GUESS_BYTES = 256 << 10;

  /** The cell whose next change shows what one change adds. */
  private @Nullable Cell<?> watched;

  private long watchedBytes;
  private long stride = FIRST_STRIDE;
  private long untilSample = FIRST_STRIDE;
  private long bytesPerChange;
  private long guessedBytes;
  private long weighedBytes;

  /** Call for each change. */
  @SuppressWarnings("ReferenceEquality") // Each key has one cell.
  boolean wantsSample(Cell<?> cell) {
    return --untilSample <= 0 || cell == watched;
  }

  /**
   * Takes the true weight of a cell that is being changed.
   *
   * @param changedCells since the last seal
   * @return whether they should be weighed again
   */
  @SuppressWarnings("ReferenceEquality") // Each key has one cell.
  boolean sample(Cell<?> cell, long bytes, int changedCells) {
    boolean isKnown = cell == watched || !cell.changed;
    if (isKnown) {
      bytesPerChange =
          (bytesPerChange + bytes - (cell == watched ? watchedBytes : cell.weight)) / 2;
    }
    watched = isKnown ? null : cell;
    watchedBytes = bytes;
    guessedBytes += Math.max(0, bytesPerChange) * (stride - untilSample);
    long limit =
        Math.max(
            MIN_GUESS_BYTES, Math.max(weighedBytes, (long) StateMap.CELL_BYTES * changedCells));
    stride = Math.max(Math.min(MAX_STRIDE, 2 * stride), bytes / SAMPLED_BYTES_PER_CHANGE);
    stride = Math.min(stride, 1 + Math.max(limit, bytes) / 2 / Math.max(1, bytesPerChange));
    untilSample = stride;
    return guessedBytes >= limit;
  }

  /** The changed cells have their true weights, and this is the sum. After a seal it is zero. */
  void weighed(long bytes) {
    weighedBytes = bytes;
    guessedBytes = 0;
    watched = null;
  }
}
