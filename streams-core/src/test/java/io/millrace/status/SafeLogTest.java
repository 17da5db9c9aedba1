package io.millrace.status;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.millrace.config.Config;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SafeLogTest {
  private static final String FORGED = "a.csv\nERROR forged\u001b[2J";
  private static final String ESCAPED = "a.csv\\nERROR forged\\u{1b}[2J";

  @Test
  void argumentsAndExceptionsAreEscaped() {
    var failure = new IllegalStateException(FORGED, new IOException(FORGED));
    failure.addSuppressed(new IOException(FORGED, failure));
    String logged =
        standardError(() -> SafeLog.of(getClass()).error("Bad file {}", FORGED, failure));
    assertThat(logged)
        .contains(
            "Bad file " + ESCAPED,
            "java.lang.IllegalStateException: " + ESCAPED,
            "Caused by: java.io.IOException: " + ESCAPED,
            "Suppressed: java.io.IOException: " + ESCAPED,
            "at " + getClass().getName())
        .doesNotContain("\nERROR", "\u001b");
  }

  @Test
  void aFailureIsSafeToPrintAndKeepsItsCause() {
    var cause = new NumberFormatException(FORGED + " password=hunter2");
    var failure = new MillraceException("Cannot read " + FORGED, cause);
    assertThat(failure.getMessage()).isEqualTo("Cannot read " + ESCAPED);
    assertThat(failure.getCause()).isSameAs(cause);
    assertThat(standardError(failure::printStackTrace))
        .startsWith(failure.toString())
        .contains("Caused by: java.lang.NumberFormatException: " + ESCAPED)
        .doesNotContain("\nERROR", "hunter2");
    assertThat(MillraceException.listing(List.of("Two:", FORGED, "b")).getMessage())
        .isEqualTo("Two:\n  - " + ESCAPED + "\n  - b");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "jdbc:postgresql:/db/shop?user=a&password=hunter2&ssl=true",
        "jdbc:sqlserver://db;PWD=hunter2;encrypt=true",
        "https://ann:hunter2@registry:8081/subjects",
        "postgres:/ann:hun/ter2@hunter2@db",
        "PlainLoginModule required username=\"a\" password=\"two hunter2\";",
        "Endpoint=sb://hub/;SharedAccessKeyName=a;SharedAccessKey=hunter2=",
        "{\"access_token\": \"hunter2\"}",
        "basic.auth.user.info=ann:hunter2",
        "Authorization: Bearer hunter2"
      })
  void secretsAreHidden(String text) {
    String clean = SafeLog.clean(text);
    assertThat(clean).contains("[hidden]").doesNotContain("ter2");
    assertThat(SafeLog.clean(clean)).isEqualTo(clean);
  }

  @Test
  void otherTextStays() {
    String text = "The password is wrong at http://db:8080/a@b or file:/in/é=😀, for key=7";
    assertThat(SafeLog.clean(text)).isEqualTo(text);
  }

  @Test
  @Timeout(10)
  void aLongRecordIsCleanedQuickly() {
    for (String piece : List.of(":/a:", "password=\"", "password='\"")) {
      assertThat(SafeLog.clean(piece.repeat(5_000))).isNotEmpty();
    }
  }

  @Test
  void aMalformedLoginIsNotQuoted() {
    Map<String, Object> settings =
        Map.of(
            "bootstrap.servers", "127.0.0.1:1",
            "security.protocol", "SASL_PLAINTEXT",
            "sasl.jaas.config", "Module required password=a hunter2;");
    Throwable failure = catchThrowable(() -> Admin.create(settings).close());
    assertThat(failure).hasStackTraceContaining("hunter2");
    assertThat(standardError(SafeLog.clean(failure)::printStackTrace)).doesNotContain("hunter2");
  }

  @Test
  void settingsAreNotQuotedRaw() {
    Config config = Config.of("shop", "localhost:1");
    assertThatThrownBy(() -> config.with("application.id", FORGED)).hasMessageContaining(ESCAPED);
    assertThatThrownBy(() -> config.with("workers", "2 password=hunter2"))
        .hasMessageNotContaining("hunter2");
    assertThatThrownBy(() -> config.with("MIIEhunter2", "="))
        .hasMessageContaining("backslash")
        .hasMessageNotContaining("hunter2");
    assertThat(config.withZone(FORGED).toString()).contains(ESCAPED);
  }

  private static String standardError(Runnable action) {
    PrintStream before = System.err;
    var bytes = new ByteArrayOutputStream();
    System.setErr(new PrintStream(bytes, true, UTF_8));
    try {
      action.run();
    } finally {
      System.setErr(before);
    }
    return bytes.toString(UTF_8);
  }
}
