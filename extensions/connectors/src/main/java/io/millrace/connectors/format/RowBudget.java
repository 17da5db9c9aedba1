package io.millrace.connectors.format;

import org.jspecify.annotations.Nullable;

/**
 * Limits one row of Avro or Parquet while it is decoded, since a few bytes there can stand for
 * billions of values. For one thread.
 */
final class RowBudget {
  /** What each value counts besides its text or bytes. */
  static final int BYTES_PER_VALUE = 32;

  /** Its message goes on from the file's name. */
  static final class Exceeded extends RuntimeException {
    private static final long serialVersionUID = 1;

    Exceeded(String what) {
      super(what);
    }
  }

  private final int maxBytes;
  private long bytes;

  RowBudget(int maxBytes) {
    this.maxBytes = maxBytes;
  }

  void startRow() {
    bytes = 0;
  }

  void addValues(int count) {
    addBytes(count * BYTES_PER_VALUE);
  }

  void addContent(@Nullable Object value) {
    if (value instanceof String text) {
      addBytes(text.length());
    } else if (value instanceof byte[] content) {
      addBytes(content.length);
    }
  }

  void addBytes(int count) {
    bytes += count;
    if (bytes > maxBytes) {
      throw new Exceeded(
          "has a row of more than %d bytes, where each value counts %d besides its content (maxRowBytes raises that)"
              .formatted(maxBytes, BYTES_PER_VALUE));
    }
  }
}
