package io.millrace.connectors.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class ReadMarksTest {
  @Test
  void marksOfAnySpreadComeBack() {
    Random random = new Random(1);
    for (int shift = 0; shift < Long.SIZE; shift++) {
      int narrowing = shift;
      long[] marks = random.longs(200).map(n -> n >> narrowing).distinct().sorted().toArray();
      byte[] stored = new ReadMarks(Cursor.NONE, Long.MAX_VALUE - 1, marks).encode();

      assertThat(ReadMarks.decode(ByteBuffer.wrap(stored)).marks()).isEqualTo(marks);
    }
  }

  @Test
  void consecutiveMarksAreStoredAsOneRun() {
    long[] marks = LongStream.concat(LongStream.rangeClosed(3, 202), LongStream.of(205)).toArray();

    assertThat(new ReadMarks(1, 205, marks).encode())
        .asHexString()
        .isEqualTo("0000000000000001" + "00000000000000CD" + "02C801" + "0301");
  }
}
