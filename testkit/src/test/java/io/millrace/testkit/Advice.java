package io.millrace.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.millrace.status.MillraceException;
import io.millrace.status.Skip;
import java.net.URLDecoder;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Does what the error of a stopped application says. */
public final class Advice {
  private static final Pattern COMMAND =
      Pattern.compile(
          "millrace skip --bootstrap \\S+ --app-id \\S+ (?:--topic (\\S+) --partition (\\d+)|--source (\\S+) --split (\\S+))(?: --offset (\\d+))?$");

  private Advice() {}

  /** Does the work, which stops with an error that has these parts, and skips what that names. */
  public static void follow(TestDriver driver, Runnable work, String... parts) {
    Throwable stop = catchThrowable(work::run);
    assertThat(stop).isInstanceOf(MillraceException.class).hasMessageContainingAll(parts);
    driver.skip(skipIn(stop));
    driver.restart();
  }

  public static Skip skipIn(Throwable stop) {
    Matcher command = COMMAND.matcher(stop.getMessage());
    assertThat(command.find()).as("a command in: %s", stop.getMessage()).isTrue();
    long first = command.group(5) == null ? 0 : Long.parseLong(command.group(5));
    long last = command.group(5) == null ? Long.MAX_VALUE : first;
    return command.group(1) != null
        ? Skip.ofTopic(command.group(1), Integer.parseInt(command.group(2)), first, last)
        : Skip.ofSplit(command.group(3), URLDecoder.decode(command.group(4), UTF_8), first, last);
  }
}
