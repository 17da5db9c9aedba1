package io.millrace.state.internal.backend;

import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/** A failure of local state. If it is damage, the changelog can rebuild what was lost. */
public final class StorageException extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final int damagedTask;

  public StorageException(String message, @Nullable Throwable cause) {
    this(message, cause, -1);
  }

  public StorageException(String message, @Nullable Throwable cause, int damagedTask) {
    super(message, cause);
    this.damagedTask = damagedTask;
  }

  public OptionalInt damagedTask() {
    return damagedTask < 0 ? OptionalInt.empty() : OptionalInt.of(damagedTask);
  }
}
