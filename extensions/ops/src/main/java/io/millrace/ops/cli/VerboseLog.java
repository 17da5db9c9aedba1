package io.millrace.ops.cli;

import io.millrace.status.SafeLog;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.ILoggerFactory;
import org.slf4j.IMarkerFactory;
import org.slf4j.Marker;
import org.slf4j.event.Level;
import org.slf4j.helpers.BasicMarkerFactory;
import org.slf4j.helpers.LegacyAbstractLogger;
import org.slf4j.helpers.MessageFormatter;
import org.slf4j.helpers.NOPMDCAdapter;
import org.slf4j.spi.MDCAdapter;
import org.slf4j.spi.SLF4JServiceProvider;

/**
 * The command line's SLF4J provider, which is silent without {@code --verbose}. It is no service of
 * the jar, so an application that has this module on its class path never finds it. Thread-safe.
 */
public final class VerboseLog implements SLF4JServiceProvider {
  private static volatile @Nullable Terminal terminal;

  private final IMarkerFactory markers = new BasicMarkerFactory();

  /** For SLF4J to call. */
  public VerboseLog() {}

  /** Call before anything logs. A provider that the user has named stays. */
  static void install() {
    System.getProperties().putIfAbsent("slf4j.provider", VerboseLog.class.getName());
    System.getProperties().putIfAbsent("slf4j.internal.verbosity", "WARN");
  }

  static void showOn(Terminal target) {
    terminal = target;
  }

  @Override
  public ILoggerFactory getLoggerFactory() {
    return Lines::new;
  }

  @Override
  public IMarkerFactory getMarkerFactory() {
    return markers;
  }

  @Override
  public MDCAdapter getMDCAdapter() {
    return new NOPMDCAdapter();
  }

  @Override
  public String getRequestedApiVersion() {
    return "2.0";
  }

  @Override
  public void initialize() {}

  /** Of the Kafka clients it shows only warnings: below those, each lists all its settings. */
  private static final class Lines extends LegacyAbstractLogger {
    private static final long serialVersionUID = 1;

    Lines(String name) {
      this.name = name;
    }

    @Override
    public boolean isTraceEnabled() {
      return false;
    }

    @Override
    public boolean isDebugEnabled() {
      return false;
    }

    @Override
    public boolean isInfoEnabled() {
      return isWarnEnabled() && !name.startsWith("org.apache.kafka.");
    }

    @Override
    public boolean isWarnEnabled() {
      return terminal != null;
    }

    @Override
    public boolean isErrorEnabled() {
      return isWarnEnabled();
    }

    @Override
    protected @Nullable String getFullyQualifiedCallerName() {
      return null;
    }

    @Override
    protected void handleNormalizedLoggingCall(
        Level level,
        @Nullable Marker marker,
        String format,
        Object @Nullable [] arguments,
        @Nullable Throwable failure) {
      Terminal target = terminal;
      if (target != null) {
        target.note(
            "%s %s %s: %s"
                .formatted(
                    LocalTime.now(ZoneId.systemDefault()).truncatedTo(ChronoUnit.MILLIS),
                    level,
                    name.substring(name.lastIndexOf('.') + 1),
                    SafeLog.clean(
                        String.valueOf(MessageFormatter.basicArrayFormat(format, arguments)))));
        if (failure != null) {
          SafeLog.clean(failure).printStackTrace(target.err());
        }
      }
    }
  }
}
