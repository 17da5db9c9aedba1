package io.millrace.sql.internal.row;

import io.millrace.state.Codec;
import io.millrace.state.CodecException;
import java.util.List;
import org.apache.calcite.avatica.util.ByteString;

/**
 * A source's keys, which another query may have written. They are the same to the manifest, but a
 * null group's key is read too.
 *
 * @param opaque whether no column shows the key, so that any bytes will do to tell rows apart
 */
public record SourceKeys(Codec<Object> given, boolean opaque) implements Codec<Object> {
  private static final List<Codec<?>> PLAIN = List.of(Codec.string(), Codec.longs(), Codec.ints());

  /** Queries hold keys as objects, and never give them to code that knows their class. */
  @SuppressWarnings("unchecked")
  public static <K> Codec<K> of(Codec<K> keys, boolean opaque) {
    return PLAIN.contains(keys) ? (Codec<K>) new SourceKeys((Codec<Object>) keys, opaque) : keys;
  }

  @Override
  public byte[] encode(Object key) {
    if (key instanceof ByteString bytes) {
      return bytes.getBytes();
    }
    return key == KeyCodec.Null.KEY ? KeyCodec.nullBytes() : given.encode(key);
  }

  @Override
  public Object decode(byte[] bytes) {
    if (KeyCodec.isNull(bytes)) {
      return KeyCodec.Null.KEY;
    }
    try {
      return given.decode(bytes);
    } catch (CodecException e) {
      if (opaque) {
        return new ByteString(bytes);
      }
      throw e;
    }
  }

  @Override
  public String format() {
    return given.format();
  }

  @Override
  public boolean isImmutable() {
    return true;
  }
}
