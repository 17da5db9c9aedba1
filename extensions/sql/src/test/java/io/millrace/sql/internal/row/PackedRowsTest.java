package io.millrace.sql.internal.row;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.state.Codec;
import io.millrace.state.CodecException;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class PackedRowsTest {
  private final ValueFormat format = ValueFormat.ofRow(List.of(Types.of(String.class)));
  private final Codec<PackedRows> codec = PackedRows.codec("rows", format);

  /** Only there is damage known to be the state's, and not the fault of the record at hand. */
  @Test
  void damageShowsWhenTheRowsAreDecoded() {
    byte[] good = stored(List.of("one", "two"));
    byte[] countless = new Packer().put(good[0]).putLong(Integer.MAX_VALUE - 8).toArray();
    for (byte[] damaged :
        List.of(
            Arrays.copyOf(good, good.length - 1),
            Arrays.copyOf(good, good.length + 1),
            countless)) {
      assertThatThrownBy(() -> codec.decode(damaged)).isInstanceOf(CodecException.class);
    }
  }

  @Test
  void anyTextComesBackAsItWas() {
    Random random = new Random(3);
    String units = "a?\0é\ud7ff\ud83d\udbff\udc00\ude00\ue000\ufffd";
    for (int round = 0; round < 2000; round++) {
      StringBuilder text = new StringBuilder();
      random.ints(random.nextInt(6), 0, units.length()).forEach(i -> text.append(units.charAt(i)));
      List<Object[]> rows = codec.decode(stored(List.of(text.toString()))).rows();
      assertThat(rows.get(0)).containsExactly(text.toString());
    }
  }

  /** The cache weighs an item by its bytes, and narrow rows are many times as large as objects. */
  @Test
  void manyRowsThatArePeekedAtStayPacked() {
    PackedRows many = codec.decode(stored(IntStream.range(0, 50).mapToObj(i -> "" + i).toList()));
    PackedRows one = codec.decode(stored(List.of("one")));
    assertThat(many.peek()).hasSize(50);
    assertThat(one.peek()).hasSize(1);

    assertThat(many.peek()).isNotSameAs(many.peek());
    assertThat(one.peek()).isSameAs(one.peek());
  }

  private byte[] stored(List<String> texts) {
    return codec.encode(
        new PackedRows(format, texts.stream().map(text -> new Object[] {text}).toList()));
  }
}
