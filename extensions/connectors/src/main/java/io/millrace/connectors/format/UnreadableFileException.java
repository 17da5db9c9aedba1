package io.millrace.connectors.format;

import java.io.IOException;
import java.nio.file.Path;

/** A file as a whole cannot be read: it is cut short, in another format, or lacks a column. */
public final class UnreadableFileException extends IOException {
  private static final long serialVersionUID = 1;

  UnreadableFileException(Path file, String fault) {
    super(file + " " + fault);
  }
}
