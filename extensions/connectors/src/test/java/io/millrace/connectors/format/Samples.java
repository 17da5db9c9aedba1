package io.millrace.connectors.format;

import io.millrace.connectors.row.BadRowException;
import io.millrace.connectors.row.Decimal;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Rows for tests, and a way to see all that a reader makes of a file. */
public final class Samples {
  public record Flight(LocalDateTime date, int delay, String origin) {}

  public enum Cabin {
    ECONOMY,
    FIRST_CLASS
  }

  public record Flat(
      String text,
      boolean flag,
      short small,
      int number,
      Long big,
      float single,
      Double wide,
      @Decimal(precision = 7, scale = 2) BigDecimal price,
      @Decimal(precision = 15, scale = 4) BigDecimal total,
      @Decimal(precision = 38, scale = 10) BigDecimal huge,
      LocalDate day,
      LocalTime time,
      LocalDateTime local,
      Instant instant,
      Cabin cabin,
      UUID id,
      byte[] blob,
      Optional<String> note) {}

  public record Leg(String to, List<Integer> seats) {}

  public record Nested(long id, Leg first, List<Leg> legs, List<List<String>> grid) {}

  private static final String[] PIECES = {
    "a",
    "Zürich",
    "東京",
    "\ud83d\ude00",
    ",",
    ";",
    "\"",
    "\n",
    "\r",
    "\r\n",
    " ",
    "\t",
    "\\",
    "null",
    "\ufffd",
    "#"
  };

  private Samples() {}

  public static Flat flat(Random random) {
    Instant instant =
        Instant.EPOCH.plus(
            random.nextLong(-4_000_000_000_000_000L, 4_000_000_000_000_000L), ChronoUnit.MICROS);
    LocalDateTime local = LocalDateTime.ofInstant(instant, ZoneOffset.ofHours(3));
    byte[] blob = new byte[random.nextInt(4)];
    random.nextBytes(blob);
    double[] doubles = {
      random.nextGaussian(), 1e300, -0.0, Double.NaN, Double.NEGATIVE_INFINITY, 1.234, 1e-7
    };
    return new Flat(
        maybe(random, text(random)),
        random.nextBoolean(),
        (short) random.nextInt(),
        random.nextInt(),
        maybe(random, random.nextLong()),
        random.nextFloat(),
        maybe(random, doubles[random.nextInt(doubles.length)]),
        maybe(random, BigDecimal.valueOf(random.nextInt(-9_999_999, 9_999_999), 2)),
        maybe(
            random,
            BigDecimal.valueOf(random.nextLong(-999_999_999_999_999L, 999_999_999_999_999L), 4)),
        maybe(
            random,
            new BigDecimal(
                new BigInteger(random.nextInt(120), random)
                    .multiply(BigInteger.valueOf(random.nextInt(3) - 1)),
                10)),
        maybe(random, local.toLocalDate()),
        maybe(random, local.toLocalTime()),
        maybe(random, local),
        maybe(random, instant),
        maybe(random, Cabin.values()[random.nextInt(2)]),
        maybe(random, new UUID(random.nextLong(), random.nextLong())),
        maybe(random, blob),
        Optional.ofNullable(maybe(random, text(random))));
  }

  public static Nested nested(Random random) {
    Supplier<Leg> leg = () -> new Leg(maybe(random, text(random)), list(random, random::nextInt));
    return new Nested(
        random.nextLong(),
        maybe(random, leg.get()),
        list(random, leg),
        list(random, () -> list(random, () -> text(random))));
  }

  public static <T> List<T> many(int count, long seed, Function<Random, T> one) {
    Random random = new Random(seed);
    return Stream.generate(() -> one.apply(random)).limit(count).toList();
  }

  /** Rows in a form that compares by value, their byte arrays too. */
  public static <T> List<String> shown(Format<T> format, List<T> rows) {
    return rows.stream().map(row -> Arrays.deepToString(format.mapping().toRow(row))).toList();
  }

  /** Each row's value, or "line N: reason" for a bad one. */
  public static List<Object> read(Format<?> format, Path file) throws IOException {
    try (RowReader<?> reader = format.open(file)) {
      return rest(reader);
    }
  }

  public static List<Object> rest(RowReader<?> reader) throws IOException {
    List<Object> rows = new ArrayList<>();
    while (reader.next()) {
      try {
        rows.add(reader.value());
      } catch (BadRowException e) {
        rows.add("line " + reader.line() + ": " + e.getMessage());
      }
    }
    return rows;
  }

  public static <T> List<T> values(Format<T> format, Path file) throws IOException {
    List<T> rows = new ArrayList<>();
    try (RowReader<T> reader = format.open(file)) {
      while (reader.next()) {
        rows.add(reader.value());
      }
    }
    return rows;
  }

  public static <T> Path write(Format<T> format, List<T> rows, Path file) throws IOException {
    try (RowWriter<T> writer = format.writer(Files.newOutputStream(file))) {
      for (T row : rows) {
        writer.write(row);
      }
    }
    return file;
  }

  private static String text(Random random) {
    return random
        .ints(random.nextInt(4), 0, PIECES.length)
        .mapToObj(i -> PIECES[i])
        .collect(Collectors.joining());
  }

  private static <T> List<T> list(Random random, Supplier<T> element) {
    return maybe(
        random,
        Stream.generate(() -> maybe(random, element.get())).limit(random.nextInt(3)).toList());
  }

  private static <T> T maybe(Random random, T value) {
    return random.nextInt(5) == 0 ? null : value;
  }
}
