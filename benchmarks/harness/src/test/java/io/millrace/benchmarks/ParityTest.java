package io.millrace.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class ParityTest {
  private final List<String> report = new ArrayList<>();

  @Test
  void equalResultsAgreeAndCasesThatThePeerLacksAreLeftOut() {
    assertThat(compare(List.of("count 1 a=1 b=2", "session 1 a=1"), List.of("count 1 a=1 b=2")))
        .isTrue();
    assertThat(report).singleElement().asString().contains("count", "agrees on 2 results");
  }

  @Test
  void aResultThatIsDoubledInOneSeedIsADifference() {
    assertThat(
            compare(List.of("join 1 a=1", "join 2 a=1 a=1"), List.of("join 1 a=1", "join 2 a=1")))
        .isFalse();
    assertThat(report).singleElement().asString().contains("seed 2", "Only Millrace has [a=1]");
  }

  @Test
  void havingNothingToCompareIsAFailure() {
    assertThat(compare(List.of("join 1"), List.of("join 1"))).isFalse();
    assertThat(compare(List.of("join 1 a=1"), List.of())).isFalse();
  }

  private boolean compare(List<String> ours, List<String> theirs) {
    return Parity.compare(Parity.Results.parse(ours), Parity.Results.parse(theirs), report::add);
  }
}
