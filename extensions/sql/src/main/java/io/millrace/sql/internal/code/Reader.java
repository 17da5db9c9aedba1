package io.millrace.sql.internal.code;

import io.millrace.process.Metadata;
import org.jspecify.annotations.Nullable;

/** Takes one column out of a record. */
@FunctionalInterface
public interface Reader {
  /** A reader that needs the record's metadata, which is made only for those. */
  @FunctionalInterface
  interface OfMetadata extends Reader {}

  @Nullable Object read(@Nullable Object key, Object value, @Nullable Metadata about);
}
