package io.millrace.internal.wire;

import io.millrace.connect.Split;
import io.millrace.state.Codec;
import io.millrace.state.internal.ByteReader;
import io.millrace.state.internal.ByteWriter;

/**
 * What is remembered of a split that has been begun.
 *
 * @param missingSinceMillis when it was first not listed, or {@link #LISTED}
 */
public record SplitState(
    String version,
    Split.Position position,
    long watermark,
    boolean finished,
    long missingSinceMillis) {
  public static final long LISTED = -1;

  public static final Codec<SplitState> CODEC =
      Codec.of("split state", SplitState::encode, SplitState::decode);

  private static final int VERSION = 1;

  public boolean isMissing() {
    return missingSinceMillis != LISTED;
  }

  public SplitState missingSince(long millis) {
    return new SplitState(version, position, watermark, finished, millis);
  }

  private byte[] encode() {
    return new ByteWriter()
        .writeByte(VERSION)
        .writeString(version)
        .writeSigned(position.number())
        .writeSigned(position.mark())
        .writeSigned(watermark)
        .writeByte(finished ? 1 : 0)
        .writeSigned(missingSinceMillis)
        .toArray();
  }

  private static SplitState decode(byte[] bytes) {
    ByteReader in = new ByteReader(bytes).expectVersion(VERSION, "A split's state");
    return new SplitState(
        in.readString(),
        new Split.Position(in.readSigned(), in.readSigned()),
        in.readSigned(),
        in.readBelow(2) == 1,
        in.readSigned());
  }
}
