package io.millrace.state.internal;

import io.millrace.state.Codec;
import java.util.Optional;

/**
 * What {@link Codec#optional} returns. Sources and sinks map empty to Kafka's null and use {@code
 * present} for the rest; in state and exchanges a leading byte tells the two apart.
 */
public record OptionalCodec<T>(Codec<T> present)
    implements Codec<Optional<T>>, Vetted, CodecShape.Known {
  @Override
  public CodecShape shape() {
    return CodecShape.of(present);
  }

  @Override
  public Optional<String> objection(Use use) {
    return Vetted.objection(present, use);
  }

  @Override
  public byte[] encode(Optional<T> value) {
    ByteWriter out = new ByteWriter().writeByte(value.isPresent() ? 1 : 0);
    value.ifPresent(held -> out.writeRaw(present.encode(held)));
    return out.toArray();
  }

  @Override
  public Optional<T> decode(byte[] bytes) {
    ByteReader in = new ByteReader(bytes);
    return in.readByte() == 0 ? Optional.empty() : Optional.of(present.decode(in.readRest()));
  }

  @Override
  public String format() {
    return "optional " + present.format();
  }

  @Override
  public boolean isImmutable() {
    return present.isImmutable();
  }

  @Override
  public Codec<Optional<T>> withoutConversion() {
    return present.withoutConversion().optional();
  }
}
