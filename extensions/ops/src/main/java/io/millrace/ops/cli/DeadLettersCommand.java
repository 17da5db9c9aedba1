package io.millrace.ops.cli;

import io.millrace.ops.internal.Letter;
import io.millrace.ops.internal.ShownLetter;
import io.millrace.ops.internal.Text;
import io.millrace.status.BadRecord;
import io.millrace.status.MillraceException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.apache.kafka.common.IsolationLevel;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Reads the dead-letter topic whole, in memory that its size does not decide. */
@Command(name = "dead-letters", description = "Count the dead letters, and list the latest.")
final class DeadLettersCommand extends ApplicationCommand {

  private static final int MAX_LIMIT = 100_000;

  @Option(
      names = "--reason",
      split = ",",
      paramLabel = "REASON",
      description = "Only these, of ${COMPLETION-CANDIDATES}.")
  Set<BadRecord> reasons = new HashSet<>();

  @Option(
      names = {"-n", "--limit"},
      paramLabel = "N",
      description = "How many to list; ${DEFAULT-VALUE} by default.")
  int limit = 20;

  @Option(
      names = "--max-bytes",
      paramLabel = "N",
      description =
          "How much to show of a key, value or header; ${DEFAULT-VALUE} by default. With 0, none is shown.")
  int maxBytes = 200;

  DeadLettersCommand(Terminal terminal) {
    super(terminal);
  }

  @Override
  void run() {
    if (limit < 0 || limit > MAX_LIMIT || maxBytes < 0) {
      throw new MillraceException(
          "--limit must be from 0 to " + MAX_LIMIT + ", and --max-bytes 0 or more");
    }
    Deque<ShownLetter> latest = new ArrayDeque<>();
    Map<List<String>, Long> counts = new TreeMap<>(Comparator.comparing(Object::toString));
    try (Cluster cluster = connect()) {
      Ledger ledger = Ledger.forReading(cluster);
      cluster.read(
          cluster.ends(cluster.deadLetters(), IsolationLevel.READ_COMMITTED),
          record -> {
            Letter letter = Letter.of(record);
            if (reasons.isEmpty() || letter.hasReasonIn(reasons)) {
              String state =
                  letter
                      .origin()
                      .map(origin -> ledger.has(origin) ? "redriven" : "waiting")
                      .orElse("cannot be redriven");
              counts.merge(List.of(letter.reason(), letter.stage(), state), 1L, Long::sum);
              latest.add(ShownLetter.of(letter, state, maxBytes));
              if (latest.size() > limit) {
                latest.remove();
              }
            }
          });
    }
    latest.forEach(letter -> letter.lines().forEach(terminal::say));
    long total = counts.values().stream().mapToLong(Long::longValue).sum();
    terminal.say(
        Text.count(total, "dead letter")
            + (total > limit && limit > 0 ? ", of which the last " + limit + " are shown" : ""));
    terminal.put("total", total);
    terminal.put("latest", latest);
    List<List<?>> rows = new ArrayList<>();
    counts.forEach(
        (kind, count) -> rows.add(List.of(kind.get(0), kind.get(1), kind.get(2), count)));
    terminal.table("counts", List.of("reason", "stage", "state", "letters"), rows);
  }
}
