package io.millrace.connectors.file;

import io.millrace.connect.ConnectorException;
import io.millrace.connectors.format.UnreadableFileException;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Path;

/** Says whether a failure of the file system may pass. */
final class FileFailures {
  private FileFailures() {}

  static ConnectorException of(String action, Path path, IOException e) {
    if (e instanceof UnreadableFileException) {
      return ConnectorException.fatal(e.getMessage() + " Or move it out of the folder.", null);
    } else if (e instanceof AccessDeniedException) {
      return ConnectorException.fatal("No permission to " + action + " " + path + ".", null);
    } else if (e instanceof FileAlreadyExistsException) {
      return ConnectorException.fatal(
          "Cannot " + action + " " + path + ": a file is in the place of a folder.", null);
    }
    // Not the path inside the exception: a folder's name may be a record's value.
    String reason = e instanceof FileSystemException failure ? failure.getReason() : e.getMessage();
    return ConnectorException.retriable(
        "Cannot "
            + action
            + " "
            + path
            + ": "
            + (reason != null ? reason : e.getClass().getSimpleName()),
        null);
  }
}
