package io.millrace.ops.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.millrace.Maintenance;
import io.millrace.config.Config;
import io.millrace.ops.internal.Text;
import io.millrace.status.Skip;
import java.net.URLDecoder;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** Gives, takes back and lists {@link Skip}s. It asks nothing, since a skip loses no record. */
@Command(
    name = "skip",
    description = "Have records dead-lettered unprocessed. With no record named, list the skips.")
final class SkipCommand extends ApplicationCommand {
  private static final Pattern OFFSETS = Pattern.compile("(\\d{1,18})(?:-(\\d{1,18}))?");

  @Spec @Nullable CommandSpec command;

  @Option(names = "--topic", paramLabel = "TOPIC", description = "An input, or an internal topic.")
  @Nullable String topic;

  @Option(names = "--partition", paramLabel = "N", description = "Of that topic.")
  @Nullable Integer partition;

  @Option(names = "--source", paramLabel = "NAME", description = "A source connector.")
  @Nullable String source;

  @Option(
      names = "--split",
      paramLabel = "ID",
      description = "A file or other split of that source, with %%XX for any byte.")
  @Nullable String split;

  @Option(
      names = "--offset",
      paramLabel = "N[-M]",
      description =
          "Offsets, or a split's lines or rows. Without it, all that is left of the split.")
  @Nullable String offsets;

  @Option(names = "--undo", description = "Take back the skip that was given with these options.")
  boolean undo;

  SkipCommand(Terminal terminal) {
    super(terminal);
  }

  @Override
  void run() {
    boolean lists =
        !undo
            && topic == null
            && partition == null
            && source == null
            && split == null
            && offsets == null;
    Skip skip = lists ? null : named();
    Config config = config();
    List<Skip> all;
    if (skip == null) {
      all = Maintenance.skips(config);
      terminal.say("'%s' has %s".formatted(config.applicationId(), Text.count(all.size(), "skip")));
    } else if (undo) {
      all = Maintenance.undoSkip(config, skip);
      terminal.say("Instances that start from now on will not skip this");
    } else {
      all = Maintenance.skip(config, skip);
      terminal.say("Instances that start from now on, or would stop there, will dead-letter this");
    }
    terminal.table(
        "skips",
        List.of("options"),
        all.stream().<List<?>>map(each -> List.of(each.options())).toList());
  }

  private Skip named() {
    try {
      Matcher range = OFFSETS.matcher(offsets == null ? "0" : offsets);
      if (!range.matches()) {
        throw new IllegalArgumentException("--offset takes a number, or two as in 100-199");
      }
      long first = Long.parseLong(range.group(1));
      long last = range.group(2) == null ? first : Long.parseLong(range.group(2));
      if (topic != null
          && partition != null
          && offsets != null
          && source == null
          && split == null) {
        return Skip.ofTopic(topic, partition, first, last);
      }
      if (source != null && split != null && topic == null && partition == null) {
        String id = URLDecoder.decode(split.replace("+", "%2B"), UTF_8);
        return offsets == null ? Skip.ofSplit(source, id) : Skip.ofSplit(source, id, first, last);
      }
      throw new IllegalArgumentException(
          "Give --topic, --partition and --offset, or --source and --split");
    } catch (IllegalArgumentException e) {
      throw new ParameterException(requireNonNull(command).commandLine(), e.getMessage());
    }
  }
}
