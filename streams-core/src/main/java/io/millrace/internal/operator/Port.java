package io.millrace.internal.operator;

import io.millrace.internal.wire.Stamp;
import io.millrace.state.internal.Key;
import io.millrace.state.internal.OutOfLine;
import org.jspecify.annotations.Nullable;

/** An operator's end of an {@link Input}. The value is null only for a table's delete. */
@FunctionalInterface
public interface Port<V> extends OutOfLine.Target<Key, @Nullable V, Stamp> {
  @Override
  void accept(Key key, @Nullable V value, Stamp stamp);
}
