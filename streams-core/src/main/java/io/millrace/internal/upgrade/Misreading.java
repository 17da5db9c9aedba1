package io.millrace.internal.upgrade;

import io.millrace.state.internal.CodecShape;
import io.millrace.state.internal.CodecShape.Part;
import io.millrace.state.internal.CodecShape.Reading;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Finds how bytes that were written in one {@link CodecShape} would be misread in another. */
enum Misreading {
  /** Keys are compared as bytes, so nothing that is written may change. */
  OF_KEYS,
  OF_VALUES,
  /** For two versions that read each other's values, where an alias helps only the newer. */
  OF_SHARED_VALUES;

  /** Each holds all that the ones before it do. */
  private static final List<String> NUMBERS =
      List.of(CodecShape.WHOLE_NUMBER, CodecShape.FRACTION, CodecShape.DECIMAL);

  /** The first, as a clause. */
  Optional<String> between(List<CodecShape> before, List<CodecShape> now) {
    return IntStream.range(0, Math.min(before.size(), now.size()))
        .boxed()
        .flatMap(i -> in("", before.get(i), now.get(i)))
        .findFirst();
  }

  private Stream<String> in(String path, CodecShape before, CodecShape now) {
    if (before.equals(CodecShape.UNKNOWN) || now.equals(CodecShape.UNKNOWN)) {
      return Stream.empty();
    }
    if (conversions(now) > conversions(before)) {
      return in(path, before, now.parts().get(0).shape());
    }
    if (!before.type().equals(now.type())) {
      return widens(before.type(), now.type())
          ? Stream.empty()
          : Stream.of(
              "%s has changed from %s to %s"
                  .formatted(path.isEmpty() ? "the type" : field(path), before.type(), now.type()));
    }
    Stream<String> own =
        switch (now.type()) {
          case CodecShape.OBJECT ->
              this == OF_KEYS ? inKeyFields(path, before, now) : inFields(path, before, now);
          case CodecShape.ENUM -> renamed("the constant", path, before.parts(), now.parts());
          default -> Stream.empty();
        };
    return Stream.concat(own, inParts(path, before, now));
  }

  private Stream<String> inParts(String path, CodecShape before, CodecShape now) {
    return read(now).stream()
        .flatMap(
            part ->
                earlier(part, read(before)).stream()
                    .flatMap(old -> in(join(path, part.name()), old.shape(), part.shape())));
  }

  private static Stream<String> inKeyFields(String path, CodecShape before, CodecShape now) {
    Function<CodecShape, List<String>> names =
        shape -> shape.parts().stream().map(part -> join(path, part.name())).toList();
    return names.apply(before).equals(names.apply(now))
        ? Stream.empty()
        : Stream.of(
            "the fields were %s, and are now %s".formatted(names.apply(before), names.apply(now)));
  }

  private Stream<String> inFields(String path, CodecShape before, CodecShape now) {
    Stream<String> absent =
        now.parts().stream()
            .filter(part -> part.reading() == Reading.REQUIRED)
            .filter(
                part ->
                    earlier(part, before.parts())
                        .filter(old -> old.reading() != Reading.OPTIONAL)
                        .isEmpty())
            .map(
                part ->
                    field(join(path, part.name()))
                        + " is a primitive now, and may be missing in what is stored");
    return Stream.concat(renamed("the field", path, read(before), read(now)), absent);
  }

  /** One that goes while another comes cannot be told from one that is renamed. */
  private Stream<String> renamed(String what, String path, List<Part> before, List<Part> now) {
    List<Part> kept = now.stream().flatMap(part -> earlier(part, before).stream()).toList();
    Optional<Part> come = now.stream().filter(part -> earlier(part, before).isEmpty()).findFirst();
    return before.stream()
        .filter(old -> come.isPresent() && !kept.contains(old))
        .map(
            old ->
                "%s '%s' is gone and '%s' is new, as if it had been renamed"
                    .formatted(
                        what, join(path, old.name()), join(path, come.orElseThrow().name())));
  }

  private Optional<Part> earlier(Part part, List<Part> before) {
    return Stream.concat(
            Stream.of(part.name()), this == OF_VALUES ? part.aliases().stream() : Stream.empty())
        .flatMap(name -> before.stream().filter(old -> old.name().equals(name)))
        .findFirst();
  }

  private List<Part> read(CodecShape shape) {
    return shape.parts().stream()
        .filter(part -> this == OF_KEYS || part.reading() != Reading.IGNORED)
        .toList();
  }

  private boolean widens(String before, String now) {
    return now.equals(CodecShape.TEXT)
        ? before.equals(CodecShape.ENUM) || before.equals("UUID")
        : this != OF_KEYS
            && NUMBERS.contains(before)
            && NUMBERS.indexOf(before) < NUMBERS.indexOf(now);
  }

  private static int conversions(CodecShape shape) {
    return shape.type().equals(CodecShape.CONVERTED) && !shape.parts().isEmpty()
        ? 1 + conversions(shape.parts().get(0).shape())
        : 0;
  }

  private static String field(String path) {
    return "the field '" + path + "'";
  }

  /** Parts that are known by their places have no name that a user would know. */
  private static String join(String path, String name) {
    return name.startsWith("#") ? path : path.isEmpty() ? name : path + "." + name;
  }
}
