package io.millrace.sql.internal.function;

import io.millrace.state.CodecException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Function;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A Java regular expression that no text can make hang, or stop its thread. */
record Regex(Pattern pattern) {
  private static final int MAX_STEPS = 100_000_000;

  /** Java's matcher recurses for each repetition of a group. */
  private static final long DEEP_STACK_BYTES = 256L << 20;

  /**
   * The options are letters: i for any case, c for exact case, s for a dot that takes line ends.
   */
  static Regex of(String expression, String options) {
    int flags = 0;
    for (int i = 0; i < options.length(); i++) {
      flags =
          switch (options.charAt(i)) {
            case 'i' -> flags | Pattern.CASE_INSENSITIVE | Pattern.UNICODE_CASE;
            case 'c' -> flags & ~Pattern.CASE_INSENSITIVE;
            case 's' -> flags | Pattern.DOTALL;
            default ->
                throw new IllegalArgumentException(
                    "the options are i, c and s, and g to replace all matches");
          };
    }
    return new Regex(Pattern.compile(expression, flags));
  }

  int groups() {
    return pattern.matcher("").groupCount();
  }

  /** Makes something of the matches, which are found as they are taken. It may be called twice. */
  <R> R find(String text, Function<Stream<MatchResult>, R> use) {
    try {
      return use.apply(matches(text));
    } catch (StackOverflowError tooDeep) {
      // How deep a worker's stack goes varies, and a row must fare as its retraction does.
      try {
        return CompletableFuture.supplyAsync(
                () -> use.apply(matches(text)),
                task -> new Thread(null, task, "millrace-regex", DEEP_STACK_BYTES).start())
            .join();
      } catch (CompletionException e) {
        throw e.getCause() instanceof CodecException limit ? limit : tooCostly();
      }
    }
  }

  /** After an empty match, Java goes on in the middle of a surrogate pair. */
  private Stream<MatchResult> matches(String text) {
    return pattern
        .matcher(new Metered(text))
        .results()
        .filter(
            match ->
                match.start() == 0
                    || !Character.isSupplementaryCodePoint(text.codePointAt(match.start() - 1)));
  }

  private static CodecException tooCostly() {
    return new CodecException(
        "a regular expression needs more than 100,000,000 steps, or repeats a group too often");
  }

  /** Counts the characters that a matcher reads. */
  private static final class Metered implements CharSequence {
    private final String text;
    private int steps;

    Metered(String text) {
      this.text = text;
    }

    @Override
    public char charAt(int index) {
      if (++steps > MAX_STEPS) {
        throw tooCostly();
      }
      return text.charAt(index);
    }

    @Override
    public int length() {
      return text.length();
    }

    @Override
    public CharSequence subSequence(int start, int end) {
      return text.substring(start, end);
    }

    @Override
    public String toString() {
      return text;
    }
  }
}
