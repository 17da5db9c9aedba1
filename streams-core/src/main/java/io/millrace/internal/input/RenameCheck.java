package io.millrace.internal.input;

import io.millrace.internal.exchange.ProgressBoard;
import java.util.BitSet;
import java.util.List;
import java.util.Map;

/**
 * Holds back splits that may have been read under another id, until every task has looked. Only the
 * task that read the old id knows it, and that one may run elsewhere, or not yet. One worker's, for
 * one source.
 *
 * <p>The worker asks with a number above all that it has seen, among its tasks' watermarks. A task
 * answers with that number or a higher one, once a listing that began later shows it no rename. A
 * task that finds one stops instead, so no answer comes.
 */
final class RenameCheck {
  private final SplitSource source;
  private final int width;
  private final String askedName;
  private final String answeredName;
  private boolean wanted;
  private boolean pending;
  private long asked;
  private long answering;

  /** The least number of a listing that began after the question that is being answered. */
  private long listing;

  RenameCheck(SplitSource source, int width) {
    this.source = source;
    this.width = width;
    this.askedName = "!asks for renames in " + source.planned.name();
    this.answeredName = "!saw no renames in " + source.planned.name();
  }

  void ask() {
    wanted = true;
    pending = true;
  }

  /** Whether a question of this worker is yet to be answered by all. */
  boolean isPending() {
    return pending;
  }

  /** Takes the source's feeds on this worker. Says whether anything has changed. */
  boolean step(List<SplitInlet<?, ?, ?>> feeds, ProgressBoard board, long nowMillis) {
    BitSet elsewhere = new BitSet();
    elsewhere.set(0, width);
    feeds.forEach(feed -> elsewhere.clear(feed.task));
    boolean changed = false;
    if (wanted && elsewhere.stream().allMatch(board::hasHeardFrom)) {
      long seen = Math.max(highest(board, askedName), highest(board, answeredName));
      asked = Math.max(nowMillis, Math.max(seen, Math.max(asked, answering)) + 1);
      wanted = false;
      changed = true;
    }
    for (SplitInlet<?, ?, ?> feed : feeds) {
      if (feed.answered < answering && source.lister.last().number() >= listing) {
        feed.refuseRenames();
        feed.answered = answering;
        changed = true;
      }
    }
    long latest = Math.max(asked, highest(board, askedName));
    if (latest > answering && source.lister.last().number() >= listing) {
      answering = latest;
      listing = elsewhere.isEmpty() ? 1 : source.lister.request();
      changed = true;
    }
    if (!wanted
        && pending
        && feeds.stream().allMatch(feed -> feed.answered >= asked)
        // A task of a release that does not answer keeps no identities either.
        && elsewhere.stream()
            .allMatch(task -> watermarks(board, task).getOrDefault(answeredName, asked) >= asked)) {
      feeds.forEach(feed -> feed.suspects.clear());
      pending = false;
      changed = true;
    }
    return changed;
  }

  void annotate(SplitInlet<?, ?, ?> feed, Map<String, Long> watermarks) {
    watermarks.put(askedName, asked);
    watermarks.put(answeredName, feed.answered);
  }

  private long highest(ProgressBoard board, String name) {
    long highest = 0;
    for (int task = 0; task < width; task++) {
      highest = Math.max(highest, watermarks(board, task).getOrDefault(name, 0L));
    }
    return highest;
  }

  private static Map<String, Long> watermarks(ProgressBoard board, int task) {
    return board.report(task).progress().watermarks();
  }
}
