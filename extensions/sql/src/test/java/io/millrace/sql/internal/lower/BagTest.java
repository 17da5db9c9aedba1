package io.millrace.sql.internal.lower;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.Topology;
import io.millrace.connect.Sink;
import io.millrace.connect.Source;
import io.millrace.process.KeyedState;
import io.millrace.process.ProcessContext;
import io.millrace.sql.internal.row.Packed;
import io.millrace.state.Codec;
import io.millrace.testkit.TestDriver;
import org.junit.jupiter.api.Test;

class BagTest {
  /** Each record adds so many rows of one size, and then gives all of its key's a partner. */
  @Test
  void aVisitThatRewritesTooManyBytesStopsTheApplication() {
    Codec<Object[]> rows =
        Packed.immutable(
            "numbers", (out, row) -> out.putLong((Long) row[0]), in -> new Object[] {in.getLong()});
    long limit = 100L * rows.encode(new Object[] {1L << 60}).length;
    var bag = new Bag.Counted(KeyedState.map("rows", rows, Bag.Counts.CODEC), rows, limit);
    var topology = Topology.builder();
    topology.stream(Source.kafka("in", Codec.string(), Codec.longs()))
        .process(
            "join",
            Codec.longs(),
            (String key, Long count, ProcessContext<Long> context) -> {
              for (long i = 0; i < count; i++) {
                bag.add(context, new Object[] {(1L << 60) + i}, 0);
              }
              bag.visit(context, (row, copies, partners) -> partners + 1);
              context.emit(count);
            },
            bag.state())
        .results()
        .to(Sink.kafka("out"));

    try (var driver = TestDriver.of(topology.build())) {
      driver.input("in").send("few", 100L);
      assertThat(driver.output("out").values()).containsExactly(100L);

      driver.input("in").send("many", 110L);
      assertThatThrownBy(driver::run).hasMessageContaining("Join on keys alone");
    }
  }
}
