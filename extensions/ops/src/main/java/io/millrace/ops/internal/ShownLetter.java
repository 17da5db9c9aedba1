package io.millrace.ops.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * As much of a dead letter as is listed. Its components are also its fields in JSON.
 *
 * @param state whether it has been redriven; null if that was not looked up
 * @param contents null if the letter has none, or none are to be shown
 */
public record ShownLetter(
    String time,
    String reason,
    String stage,
    @Nullable String state,
    String why,
    Map<String, String> from,
    @Nullable Contents contents) {
  private static final Set<String> SHOWN_APART = Set.of("reason", "operator", "detail", "contents");

  /** Bytes as {@link Text} writes them. */
  public record Contents(String key, String value, List<Header> headers) {}

  public record Header(String name, String value) {}

  public static ShownLetter of(Letter letter, @Nullable String state, int maxBytes) {
    var record = letter.record();
    Map<String, String> from = new LinkedHashMap<>(letter.about());
    from.keySet().removeAll(SHOWN_APART);
    List<Header> headers =
        letter.ownHeaders().stream()
            .map(
                it ->
                    new Header(
                        Text.of(it.key().getBytes(UTF_8), maxBytes), Text.of(it.value(), maxBytes)))
            .toList();
    return new ShownLetter(
        Instant.ofEpochMilli(record.timestamp()).toString(),
        letter.reason(),
        letter.about().getOrDefault("operator", "?"),
        state,
        letter.about().getOrDefault("detail", "it was not written by Millrace"),
        from,
        maxBytes > 0 && letter.hasContents()
            ? new Contents(
                Text.of(record.key(), maxBytes), Text.of(record.value(), maxBytes), headers)
            : null);
  }

  public List<String> lines() {
    List<String> lines = new ArrayList<>();
    lines.add("%s  %s at %s (%s)".formatted(time, reason, stage, state));
    lines.add("  why     " + why);
    if (!from.isEmpty()) {
      lines.add(
          from.entrySet().stream()
              .map(part -> part.getKey() + " " + part.getValue())
              .collect(Collectors.joining(", ", "  from    ", "")));
    }
    if (contents != null) {
      lines.add("  key     " + contents.key());
      lines.add("  value   " + contents.value());
      contents.headers().forEach(it -> lines.add("  header  " + it.name() + ": " + it.value()));
    }
    lines.add("");
    return lines;
  }
}
