package io.millrace.internal.wire;

import java.util.HashMap;
import java.util.Map;

/**
 * An {@code availableNow} run, as task 0 announces it. It travels among the named numbers of that
 * task's progress, under names that no operator's input can have.
 *
 * @param id higher for a later run
 * @param ends by {@link #nameOf input partition}
 */
public record RunNote(long id, Map<String, Long> ends, boolean finished) {
  public static final RunNote NONE = new RunNote(0, Map.of(), true);

  private static final String ID = "!run";
  private static final String FINISHED = "!finished";
  private static final String END = "!end ";
  private static final String STAGE = "!stage ";

  public static String nameOf(String topicId, int partition) {
    return END + topicId + " " + partition;
  }

  public static RunNote of(Progress progress) {
    Map<String, Long> ends = new HashMap<>(progress.watermarks());
    Long id = ends.get(ID);
    boolean finished = ends.containsKey(FINISHED);
    ends.keySet().removeIf(name -> !name.startsWith(END));
    return id == null ? NONE : new RunNote(id, ends, finished);
  }

  public void addTo(Progress progress) {
    progress.watermarks().putAll(ends);
    progress.watermarks().put(ID, id);
    if (finished) {
      progress.watermarks().put(FINISHED, 1L);
    }
  }

  /** How far the task that wrote this progress has come in this run. */
  public long stageIn(Progress progress) {
    return progress.watermarks().getOrDefault(STAGE + id, 0L);
  }

  public void addStageTo(Progress progress, long stage) {
    progress.watermarks().put(STAGE + id, stage);
  }
}
