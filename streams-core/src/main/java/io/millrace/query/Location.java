package io.millrace.query;

import io.millrace.status.Status;
import java.util.List;
import java.util.Optional;

/**
 * Which instances have a task's state.
 *
 * @param owner empty while the task is on the move, or the instance that was asked is not in the
 *     group
 */
public record Location(int task, Optional<Status.Instance> owner, List<Status.Instance> standbys) {}
