package io.millrace.state;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.annotation.JsonFormat;
import java.time.Instant;
import java.util.Random;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.json.JsonMapper;

class InstantPrintingTest {
  record Times(
      Instant plain,
      @JsonFormat(shape = JsonFormat.Shape.NUMBER) Instant number,
      @JsonFormat(pattern = "uuuu", timezone = "UTC") Instant year) {}

  @Test
  void anInstantIsWrittenAsJacksonWritesIt() {
    Random random = new Random(1);
    Codec<Times> codec = Codec.json(Times.class).withoutConversion();
    int[] units = {1, 1000, 1_000_000, 1_000_000_000};
    for (int i = 0; i < 5000; i++) {
      int unit = units[i % units.length];
      Instant instant =
          Instant.ofEpochSecond(
              random.nextLong(-10_000_000_000L, 270_000_000_000L),
              random.nextInt(1_000_000_000) / unit * (long) unit);
      Times times = new Times(instant, instant, instant);
      assertThat(codec.encode(times)).isEqualTo(JsonMapper.shared().writeValueAsBytes(times));
    }
  }
}
