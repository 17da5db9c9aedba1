package io.millrace.internal.context;

import java.util.Set;

/**
 * What is known of the versions that may take a worker's tasks over. Records wait in an operator's
 * state only if those would process them. That worker owns it.
 */
public final class Successors {
  private Set<String> unread = Set.of();
  private boolean holdNoRecords;

  /** Takes the operators that a waiting version has dropped, or whose input it cannot read. */
  public void setUnread(Set<String> operators) {
    unread = operators;
  }

  /** Takes whether a task is with a release that would leave waiting records where they are. */
  public void setHoldNoRecords(boolean any) {
    holdNoRecords = any;
  }

  public boolean wouldIgnore(String operator) {
    return holdNoRecords || (!unread.isEmpty() && unread.contains(operator));
  }
}
