package io.millrace.ops.cli;

import io.millrace.ops.internal.Text;
import io.millrace.status.BadRecord;
import io.millrace.status.MillraceException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.apache.kafka.common.errors.InvalidProducerEpochException;
import org.apache.kafka.common.errors.ProducerFencedException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Shows, confirms and runs a {@link Redrive}. */
@Command(
    name = "redrive",
    description = "Send dead letters back to the topics that they were read from.")
final class RedriveCommand extends ApplicationCommand {

  /** The others were read well, so other branches of the topology may have used them. */
  private static final Set<BadRecord> UNUSED =
      Set.of(BadRecord.UNDECODABLE, BadRecord.BAD_TIMESTAMP);

  /** So many undecodable records in a row stop an application. */
  private static final int FATAL_RUN = 1000;

  @Option(
      names = "--reason",
      split = ",",
      paramLabel = "REASON",
      description =
          "Of ${COMPLETION-CANDIDATES}. By default the first two, which no operator has seen.")
  Set<BadRecord> reasons = new HashSet<>();

  @Option(
      names = {"-n", "--limit"},
      paramLabel = "N",
      description = "Send only the oldest N. Try one first, to see that the cause is fixed.")
  @Nullable Long limit;

  @Mixin Consent consent = new Consent();

  RedriveCommand(Terminal terminal) {
    super(terminal);
  }

  @Override
  void run() {
    if (limit != null && limit < 1) {
      throw new MillraceException("--limit must be 1 or more");
    }
    try (Cluster cluster = connect()) {
      Redrive redrive =
          new Redrive(
              cluster,
              reasons.isEmpty() ? UNUSED : reasons,
              Objects.requireNonNullElse(limit, Long.MAX_VALUE));
      Redrive.Preview preview;
      try (var unused = new ProgressPrinter(terminal, "Reading the dead letters")) {
        preview = redrive.preview();
      }
      show(preview);
      if (limit == null && !consent.dryRun && preview.count(BadRecord.UNDECODABLE) >= FATAL_RUN) {
        throw new MillraceException(
            "Nothing was sent: if these are still undecodable, so many in a row will stop the application. Try --limit 1, and if that one does not come back, --limit "
                + preview.total());
      }
      if (preview.total() > 0 && consent.isGiven(terminal, cluster.id())) {
        send(cluster, redrive, preview.total());
      }
    }
  }

  private void show(Redrive.Preview preview) {
    terminal.put("leftOut", preview.leftOut());
    terminal.put("sent", 0);
    preview
        .leftOut()
        .forEach(
            (why, count) ->
                terminal.say("Leaving out " + Text.count(count, "letter") + ": " + why));
    if (preview.total() == 0) {
      terminal.say("There is nothing to redrive");
    } else {
      terminal.say(
          "Redriving sends "
              + Text.count(preview.total(), "record")
              + " again. Every reader of these topics will get them.");
      if (!UNUSED.containsAll(reasons)) {
        terminal.say(
            "A branch of the topology that took such a record the first time will take it twice.");
      }
    }
    List<List<?>> rows = new ArrayList<>();
    preview
        .waiting()
        .forEach(
            (topic, byReason) ->
                byReason.forEach((reason, count) -> rows.add(List.of(topic, reason, count))));
    terminal.table("waiting", List.of("topic", "reason", "records"), rows);
  }

  private void send(Cluster cluster, Redrive redrive, long total) {
    var producer = cluster.producer(Redrive.transactionalId(cluster.id()));
    try (var progress = new ProgressPrinter(terminal, "Preparing")) {
      redrive.run(producer, () -> progress.at("Sending", redrive.sent(), total));
    } catch (ProducerFencedException | InvalidProducerEpochException e) {
      throw new MillraceException(
          "Another redrive has taken over, or a transaction timed out. Run it again: nothing is sent twice",
          e);
    } finally {
      producer.close(Duration.ZERO);
      terminal.put("sent", redrive.sent());
      terminal.put("gone", redrive.gone());
    }
    terminal.say("Sent " + Text.count(redrive.sent(), "record"));
    if (redrive.gone() > 0) {
      throw new MillraceException(
          Text.count(redrive.gone(), "letter")
              + " could not be sent: the topic is gone, or no longer holds the record that the letter points to");
    }
  }
}
