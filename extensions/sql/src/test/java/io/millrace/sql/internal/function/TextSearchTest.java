package io.millrace.sql.internal.function;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Random;
import org.junit.jupiter.api.Test;

class TextSearchTest {
  @Test
  void findsWhatJavaFinds() {
    Random random = new Random(1);
    for (int round = 0; round < 2000; round++) {
      StringBuilder letters = new StringBuilder();
      random.ints(300, 0, 15).forEach(draw -> letters.append(draw == 0 ? 'b' : 'a'));
      String text = letters.toString();
      int start = random.nextInt(200);
      String part = text.substring(start, start + 25 + random.nextInt(30));
      int from = random.nextInt(text.length());

      assertThat(TextSearch.indexOf(text, part, from)).isEqualTo(text.indexOf(part, from));
    }
  }
}
