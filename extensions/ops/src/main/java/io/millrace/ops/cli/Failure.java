package io.millrace.ops.cli;

import io.millrace.status.MillraceException;
import io.millrace.status.SafeLog;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletionException;
import org.apache.kafka.common.config.ConfigException;

/**
 * Why a command failed, with no secret and no control character. It adds no advice of its own.
 *
 * @param causes each as its class and message, the deepest last
 */
record Failure(String message, List<String> causes) {
  static Failure of(Throwable thrown) {
    Throwable failure =
        thrown instanceof CompletionException && thrown.getCause() != null
            ? thrown.getCause()
            : thrown;
    Throwable clean = SafeLog.clean(failure);
    List<String> causes = new ArrayList<>();
    for (Throwable cause = clean.getCause(); cause != null; cause = cause.getCause()) {
      causes.add(oneLine(cause.toString()));
    }
    boolean explained = failure instanceof MillraceException || failure instanceof ConfigException;
    return new Failure(
        oneLine(explained ? withoutClass(clean.toString()) : clean.toString()), causes);
  }

  /** Leaves out the causes that only repeat what it has said. */
  String line() {
    StringBuilder line = new StringBuilder(message);
    for (String cause : causes) {
      if (line.indexOf(withoutClass(cause)) < 0) {
        line.append(line.toString().endsWith(".") ? "" : ".").append(" Caused by ").append(cause);
      }
    }
    return line.toString();
  }

  private static String withoutClass(String described) {
    return described.replaceFirst("^\\S+: ", "");
  }

  private static String oneLine(String text) {
    return text.strip().replaceAll("\\R\\s*", " ");
  }
}
