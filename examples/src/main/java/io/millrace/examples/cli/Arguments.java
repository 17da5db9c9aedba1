package io.millrace.examples.cli;

import io.millrace.config.Config;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.function.Function;

/** A command line: options, each as {@code --name value} or {@code --name=value}, and operands. */
public final class Arguments {
  private final Map<String, List<String>> options = new HashMap<>();
  private final List<String> operands = new ArrayList<>();

  /** Parses {@code words}, which must have exactly the named operands and only known options. */
  public Arguments(List<String> words, List<String> operandNames, Set<String> optionNames) {
    this(words, operandNames, optionNames, Set.of());
  }

  /** The same, with options that take no value. */
  public Arguments(
      List<String> words, List<String> operandNames, Set<String> optionNames, Set<String> flags) {
    for (Iterator<String> rest = words.iterator(); rest.hasNext(); ) {
      String word = rest.next();
      // A query may start with a comment.
      if (!word.startsWith("--") || word.startsWith("-- ")) {
        operands.add(word);
        continue;
      }
      if (flags.contains(word)) {
        options.put(word, List.of());
        continue;
      }
      String[] parts = word.split("=", 2);
      if (!optionNames.contains(parts[0])) {
        throw new UsageException("Unknown option " + parts[0] + ".");
      }
      String value = parts.length == 2 ? parts[1] : rest.hasNext() ? rest.next() : "";
      if (value.isEmpty() || (parts.length == 1 && optionNames.contains(value))) {
        throw new UsageException(parts[0] + " needs a value.");
      }
      options.computeIfAbsent(parts[0], name -> new ArrayList<>()).add(value);
    }
    if (operands.size() < operandNames.size()) {
      throw new UsageException(operandNames.get(operands.size()) + " is missing.");
    }
    if (operands.size() > operandNames.size()) {
      throw new UsageException("Unexpected argument " + operands.get(operandNames.size()) + ".");
    }
  }

  /** The operand at this position. */
  public String operand(int index) {
    return operands.get(index);
  }

  /** Whether an option is given. */
  public boolean has(String option) {
    return options.containsKey(option);
  }

  /** Every value of an option that may be repeated. */
  public List<String> all(String option) {
    return List.copyOf(options.getOrDefault(option, List.of()));
  }

  /** The value of an option that may be left out. */
  public Optional<String> optional(String option) {
    if (all(option).size() > 1) {
      throw new UsageException(option + " is given more than once.");
    }
    return all(option).stream().findFirst();
  }

  /** The value of an option that may be left out, parsed; {@code expected} describes a good one. */
  public <T> Optional<T> optional(String option, Function<String, T> parser, String expected) {
    try {
      return optional(option).map(parser);
    } catch (IllegalArgumentException e) {
      throw new UsageException(option + " needs " + expected + ", not " + required(option) + ".");
    }
  }

  /** The value of an option that must be given. */
  public String required(String option) {
    return optional(option).orElseThrow(() -> new UsageException(option + " is missing."));
  }

  /** The settings in the file that {@code --config} names, or none. */
  public Properties settings() {
    return optional("--config")
        .map(Arguments::readableFile)
        .map(Config::settingsIn)
        .orElseGet(Properties::new);
  }

  /** The path of a file that the user named for reading. */
  public static Path readableFile(String name) {
    Path file = Path.of(name);
    if (!Files.exists(file)) {
      throw new UsageException("There is no file " + file + ".");
    }
    if (Files.isDirectory(file)) {
      throw new UsageException(file + " is a folder, not a file.");
    }
    if (!Files.isReadable(file)) {
      throw new UsageException("No permission to read " + file + ".");
    }
    return file;
  }
}
