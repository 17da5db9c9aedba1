package io.millrace.state.internal;

import static java.util.Objects.requireNonNull;

import io.millrace.state.Codec;
import java.util.List;
import java.util.stream.IntStream;

/**
 * The fields that a codec writes, where its format does not tell. All JSON has one format, so that
 * a class may be renamed or gain a field; its shape shows the changes that would misread stored
 * bytes. Manifests hold shapes, so the names here are part of a stored format.
 *
 * @param type one of the constants, or else the name of a simple type
 */
public record CodecShape(String type, List<Part> parts) {
  public static final CodecShape UNKNOWN = new CodecShape("", List.of());

  /** Its parts are its fields, in the order in which they are written. */
  public static final String OBJECT = "object";

  /** Its parts are its constants. */
  public static final String ENUM = "enum";

  /** Its parts are the earlier codec's shape, and the present one's. */
  public static final String CONVERTED = "converted";

  /** Codecs that are written together, by their places. */
  public static final String SEVERAL = "several";

  public static final String TEXT = "String";
  public static final String WHOLE_NUMBER = "whole number";
  public static final String FRACTION = "floating-point number";
  public static final String DECIMAL = "BigDecimal";

  /** A codec that has a shape. A wrapper asks what it wraps. */
  public interface Known {
    CodecShape shape();
  }

  /** What reading does with a part. */
  public enum Reading {
    OPTIONAL,
    /** It cannot be null or left out. */
    REQUIRED,
    /** It is only written, as by a getter that computes it. */
    IGNORED
  }

  /** A part, with the other names under which it is read. */
  public record Part(String name, List<String> aliases, Reading reading, CodecShape shape) {
    public Part {
      requireNonNull(name);
      aliases = List.copyOf(aliases);
      requireNonNull(reading);
      requireNonNull(shape);
    }

    public static Part of(String name, CodecShape shape) {
      return new Part(name, List.of(), Reading.OPTIONAL, shape);
    }
  }

  public CodecShape {
    requireNonNull(type);
    parts = List.copyOf(parts);
  }

  public static CodecShape of(Codec<?> codec) {
    return codec instanceof Known known ? known.shape() : UNKNOWN;
  }

  /** Of codecs that are known by their places. It is unknown if all theirs are. */
  public static CodecShape of(String type, List<? extends Codec<?>> codecs) {
    List<Part> parts =
        IntStream.range(0, codecs.size())
            .mapToObj(i -> Part.of("#" + i, of(codecs.get(i))))
            .toList();
    return parts.stream().allMatch(part -> part.shape.equals(UNKNOWN))
        ? UNKNOWN
        : new CodecShape(type, parts);
  }
}
