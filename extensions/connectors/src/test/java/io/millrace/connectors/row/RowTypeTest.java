package io.millrace.connectors.row;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.connectors.format.Format;
import io.millrace.connectors.format.Samples;
import io.millrace.state.Codec;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

class RowTypeTest {
  record Tree(List<Tree> children) {}

  record Odd(Map<String, String> tags) {}

  record Kinds(int needed, String mayBeNull, @Nullable String marked, Optional<Long> wrapped) {}

  record Guarded(String word, Samples.Cabin cabin, byte small) {
    Guarded {
      if (word == null) {
        throw new IllegalArgumentException("secret");
      }
    }
  }

  @Test
  void aRecordSaysWhatMayBeMissing() {
    assertThat(RowMapping.of(Kinds.class).columns())
        .containsExactly(
            ColumnSpec.required("needed", ColumnType.INT),
            ColumnSpec.nullable("mayBeNull", ColumnType.STRING),
            ColumnSpec.optional("marked", ColumnType.STRING),
            ColumnSpec.optional("wrapped", ColumnType.LONG));
  }

  @Test
  void whatNoColumnHoldsIsRefusedAtOnce() {
    assertThatThrownBy(() -> RowMapping.of(Tree.class)).hasMessageContaining("contains itself");
    assertThatThrownBy(() -> RowMapping.of(Odd.class)).hasMessageContaining("Odd.tags");
    assertThatThrownBy(() -> Format.csv(Samples.Nested.class))
        .hasMessageContaining("column 'first'");
  }

  @Test
  void aRowThatTheRecordCannotTakeIsBad() {
    RowMapping<Guarded> type = RowMapping.of(Guarded.class);
    assertThat(type.fromRow(new Object[] {"a", "First class", 1}).cabin())
        .isEqualTo(Samples.Cabin.FIRST_CLASS);
    assertThatThrownBy(() -> type.fromRow(new Object[] {"a", "deck", 1}))
        .hasMessage("column 'cabin' is none of [ECONOMY, FIRST_CLASS]");
    assertThatThrownBy(() -> type.fromRow(new Object[] {"a", null, 128}))
        .hasMessageContaining("out of range");
    assertThatThrownBy(() -> type.fromRow(new Object[] {null, null, 1}))
        .isInstanceOf(BadRowException.class)
        .hasMessageNotContaining("secret");
  }

  @Test
  void theBinaryCodecKeepsEveryValue() {
    assertRoundTrip(RowMapping.of(Samples.Flat.class), Samples.many(500, 1, Samples::flat));
    Codec<Samples.Nested> nested = new RowCodec<>(RowMapping.of(Samples.Nested.class));
    assertThat(Samples.many(500, 2, Samples::nested))
        .allMatch(value -> nested.decode(nested.encode(value)).equals(value));
  }

  private static <T> void assertRoundTrip(RowMapping<T> type, List<T> values) {
    Codec<T> codec = new RowCodec<>(type);
    // As text, in which NaN equals itself.
    Format<T> shape = Format.jsonLines(type);
    assertThat(
            Samples.shown(
                shape, values.stream().map(value -> codec.decode(codec.encode(value))).toList()))
        .isEqualTo(Samples.shown(shape, values));
  }

  @Test
  void theBinaryCodecsBytesAreFixed() {
    record Stored(
        String a,
        boolean b,
        int c,
        Long d,
        float e,
        double f,
        BigDecimal g,
        LocalDate h,
        LocalTime i,
        LocalDateTime j,
        Instant k,
        List<Long> l) {}
    Stored value =
        new Stored(
            "ü",
            true,
            1,
            null,
            1,
            1,
            new BigDecimal("0.5"),
            LocalDate.ofEpochDay(2),
            LocalTime.ofNanoOfDay(3),
            LocalDateTime.of(1970, 1, 1, 0, 0, 4),
            Instant.ofEpochSecond(5, 6),
            List.of(7L));
    String golden =
        """
        01 00000002 c3bc  01 01  01 00000001  00  01 3f800000  01 3ff0000000000000
        01 00000001 05 00000001  01 0000000000000002  01 0000000000000003
        01 0000000000000004 00000000  01 0000000000000005 00000006  01 00000001 01 0000000000000007
        """;
    assertThat(HexFormat.of().formatHex(new RowCodec<>(RowMapping.of(Stored.class)).encode(value)))
        .isEqualTo(golden.replaceAll("\\s", ""));
  }
}
