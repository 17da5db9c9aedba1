package io.millrace.status;

import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.helpers.FormattingTuple;
import org.slf4j.helpers.MessageFormatter;

/**
 * A logger over SLF4J that writes no raw control character and no recognisable secret, also in an
 * exception. All of Millrace logs through it, and a connector or an application can too.
 * Thread-safe.
 *
 * <pre>{@code
 * private static final SafeLog LOG = SafeLog.of(Orders.class);
 *
 * LOG.warn("Could not read {}", fileName, exception);
 * }</pre>
 */
public final class SafeLog {
  private static final String HIDDEN = "[hidden]";

  /** Each keeps its first group. Repeats are bounded or possessive, since records reach here. */
  private static final List<Pattern> SECRETS =
      List.of(
          // scheme://user:secret@host, also with a slash missing
          Pattern.compile("(:/{1,2}[^\\s/:@]{0,256}+:)(?!\\d++/)\\S{1,512}(?=@)"),
          // password=secret, password="secret" and "password":"secret"
          Pattern.compile(
              "(?i)((?:password|passwd|pwd|secret|token|(?:api|access|account|secret)[._-]?key"
                  + "|user\\.info)(?:=|\": ?))(?:\\[hidden]|\"[^\"]*+\"|'[^']*+'|[^\\s&;]++)"),
          Pattern.compile("(?i)(authorization[:=] ?(?:basic|bearer) )\\S++"));

  private final Logger logger;

  private SafeLog(Logger logger) {
    this.logger = logger;
  }

  /** The logger with this class's name. */
  public static SafeLog of(Class<?> owner) {
    return new SafeLog(LoggerFactory.getLogger(owner));
  }

  /** The text as one {@link Printable} line, with the passwords of URLs and settings hidden. */
  public static String clean(String text) {
    String hidden = text;
    for (Pattern secret : SECRETS) {
      hidden = secret.matcher(hidden).replaceAll("$1" + HIDDEN);
    }
    return Printable.of(hidden);
  }

  /** A stand-in that prints as the exception and its causes do, but with clean messages. */
  public static Throwable clean(Throwable failure) {
    return Copy.of(failure, Collections.newSetFromMap(new IdentityHashMap<>()));
  }

  /** As in SLF4J, each {@code {}} takes an argument, and the last may be an exception. */
  public void debug(String format, @Nullable Object... arguments) {
    if (logger.isDebugEnabled()) {
      write(logger::debug, format, arguments);
    }
  }

  /** See {@link #debug}. */
  public void info(String format, @Nullable Object... arguments) {
    if (logger.isInfoEnabled()) {
      write(logger::info, format, arguments);
    }
  }

  /** See {@link #debug}. */
  public void warn(String format, @Nullable Object... arguments) {
    write(logger::warn, format, arguments);
  }

  /** See {@link #debug}. */
  public void error(String format, @Nullable Object... arguments) {
    write(logger::error, format, arguments);
  }

  private interface Level {
    void log(String line, @Nullable Throwable failure);
  }

  private static void write(Level level, String format, @Nullable Object[] arguments) {
    FormattingTuple entry = MessageFormatter.arrayFormat(format, arguments);
    Throwable failure = entry.getThrowable();
    level.log(clean(entry.getMessage()), failure == null ? null : clean(failure));
  }

  /** Its message starts with the original's class, which is all that logging frameworks show. */
  @SuppressWarnings("OverrideThrowableToString") // It would start with this class's own name.
  private static final class Copy extends Exception {
    private static final long serialVersionUID = 1;

    private Copy(String message, @Nullable Throwable cause) {
      super(message, cause);
    }

    static Copy of(Throwable original, Set<Throwable> seen) {
      seen.add(original);
      Throwable cause = original.getCause();
      Copy copy =
          new Copy(
              describe(original), cause == null || seen.contains(cause) ? null : of(cause, seen));
      copy.setStackTrace(original.getStackTrace());
      for (Throwable suppressed : original.getSuppressed()) {
        if (!seen.contains(suppressed)) {
          copy.addSuppressed(of(suppressed, seen));
        }
      }
      return copy;
    }

    private static String describe(Throwable original) {
      String name = original.getClass().getName();
      String message = original.getMessage();
      Throwable cause = original.getCause();
      if (message == null
          || (cause != null && message.equals(cause.toString()))
          || quotesALogin(original)) {
        return name;
      }
      // Ours is clean already, and may be a list on several lines.
      return name + ": " + (original instanceof MillraceException ? message : clean(message));
    }

    /** Kafka's parser of sasl.jaas.config quotes the word that it stumbled on, with no key. */
    private static boolean quotesALogin(Throwable original) {
      return Stream.of(original.getStackTrace())
          .anyMatch(at -> at.getClassName().endsWith(".JaasConfig"));
    }

    @Override
    public String toString() {
      return String.valueOf(getMessage());
    }
  }
}
