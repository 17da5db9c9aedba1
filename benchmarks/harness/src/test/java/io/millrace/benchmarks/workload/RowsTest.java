package io.millrace.benchmarks.workload;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.examples.demo.Closing;
import org.junit.jupiter.api.Test;

/** The check that decides whether a run gets a time must notice every kind of wrong output. */
class RowsTest {
  @Test
  void theOrderOfAppendedRowsDoesNotMatter() {
    assertThat(appended(1, 10, 2, 20)).isEqualTo(appended(2, 20, 1, 10));
  }

  @Test
  void aLostRepeatedOrChangedRowShows() {
    assertThat(appended(1, 10, 2, 20))
        .isNotIn(
            appended(1, 10),
            appended(1, 10, 2, 20, 2, 20),
            appended(1, 10, 1, 10),
            appended(1, 11, 2, 19),
            appended(1, 20, 2, 10));
  }

  @Test
  void onlyTheLastUpdateOfEachKeyAndWindowCounts() {
    var updated = new Rows();
    updated.update(Bytes.key(1), 0, Bytes.of(5));
    updated.update(Bytes.key(1), 60, Bytes.of(7));
    updated.update(Bytes.key(1), 0, Bytes.of(6));
    updated.update(Bytes.key(2), Bytes.of(8));
    updated.update(Bytes.key(2), null);
    updated.update(Bytes.of(Closing.PREFIX + "x"), Bytes.of(0));
    var last = new Rows();
    last.update(Bytes.key(1), 0, Bytes.of(6));
    assertThat(updated.digest()).isNotEqualTo(last.digest());

    last.update(Bytes.key(1), 60, Bytes.of(7));
    assertThat(updated.digest()).isEqualTo(last.digest());
  }

  private static Rows.Digest appended(int... keysAndValues) {
    var rows = new Rows();
    for (int i = 0; i < keysAndValues.length; i += 2) {
      rows.append(Bytes.key(keysAndValues[i]), Bytes.of(keysAndValues[i + 1]));
    }
    return rows.digest();
  }
}
