package io.millrace.sql.internal.lower;

import io.millrace.EventStream;
import io.millrace.Table;
import io.millrace.Topology;
import io.millrace.sql.internal.code.Field;
import io.millrace.sql.internal.plan.QueryPlanner;
import io.millrace.state.Codec;
import java.util.List;
import org.apache.calcite.util.ImmutableBitSet;
import org.jspecify.annotations.Nullable;

/** A table that a session has declared, as lowering sees it. */
public abstract class BaseTable extends QueryPlanner.Named {
  /**
   * A table's records in the topology. One of the stream and the table is set.
   *
   * @param key the columns of the records' key, if it is made of columns and worth keeping
   */
  public record Opened(
      @Nullable EventStream<?, ?> stream,
      @Nullable Table<?, ?> table,
      List<Field> fields,
      List<Integer> key,
      @Nullable Codec<?> keyCodec) {}

  /** Its records, of which these columns are to be decoded. Every query gets the same stream. */
  public abstract Opened open(ImmutableBitSet columns);

  /** The like of {@link #open} in a topology that will never run. */
  public abstract Opened pretend(Topology.Builder scratch);

  /** Its rows if they are in memory, in which case it is never opened. */
  public abstract @Nullable List<Object[]> constantRows();

  /** Whether its source ends. */
  public abstract boolean isBounded();
}
