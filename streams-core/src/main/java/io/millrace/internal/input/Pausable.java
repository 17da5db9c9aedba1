package io.millrace.internal.input;

import static java.util.Objects.requireNonNull;

import io.millrace.status.PauseReason;
import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Something that a worker reads, unless flow control has paused it. */
public interface Pausable {
  String name();

  /** How much of it is left to read. */
  long lag();

  /** Null while it is read. */
  @Nullable PauseReason pause();

  /** For flow control alone. */
  void setPause(@Nullable PauseReason reason);

  /** Those that are paused, by name. */
  static Map<String, PauseReason> reasons(Stream<? extends Pausable> all) {
    Map<String, PauseReason> reasons = new TreeMap<>();
    all.filter(each -> each.pause() != null)
        .forEach(each -> reasons.put(each.name(), requireNonNull(each.pause())));
    return Collections.unmodifiableMap(reasons);
  }
}
