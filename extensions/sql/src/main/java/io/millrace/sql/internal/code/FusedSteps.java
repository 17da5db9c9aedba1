package io.millrace.sql.internal.code;

import io.millrace.process.Metadata;
import io.millrace.sql.internal.function.Body;
import java.time.ZoneId;
import java.util.List;
import org.apache.calcite.DataContext;
import org.apache.calcite.DataContexts;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.util.ImmutableBitSet;
import org.jspecify.annotations.Nullable;

/** Filters and projections, fused into one call. Threads share it. Generated classes extend it. */
public abstract class FusedSteps {
  // Read by generated code, and set before the stage is shared.
  public Reader[] readers = {};
  public Body[] bodies = {};
  public DataContext context = DataContexts.EMPTY;

  boolean needsMetadata;
  boolean mayFail;

  /**
   * The columns of the rows that meet all conditions, which are tested in their order. The
   * expressions refer to the fields.
   */
  public static FusedSteps of(
      List<Field> fields, List<RexNode> conditions, List<RexNode> columns, ZoneId zone) {
    ImmutableBitSet used =
        RelOptUtil.InputFinder.bits(conditions, null)
            .union(RelOptUtil.InputFinder.bits(columns, null));
    boolean onlyRefers = columns.stream().allMatch(RexInputRef.class::isInstance);
    FusedSteps stage =
        conditions.isEmpty()
                && onlyRefers
                && used.asList().stream().allMatch(i -> fields.get(i).reader() == null)
            ? new Picking(
                columns.stream().mapToInt(column -> ((RexInputRef) column).getIndex()).toArray())
            : new StageCompiler(fields, zone).compile(conditions, columns);
    stage.needsMetadata =
        used.asList().stream().anyMatch(i -> fields.get(i).reader() instanceof Reader.OfMetadata);
    stage.mayFail = !(stage instanceof Picking);
    return stage;
  }

  /** The record's row, or null if it fails a condition. */
  public abstract Object @Nullable [] apply(
      @Nullable Object key, Object value, @Nullable Metadata about);

  public final boolean needsMetadata() {
    return needsMetadata;
  }

  public final boolean mayFail() {
    return mayFail;
  }

  /** Not worth a class of its own. */
  private static final class Picking extends FusedSteps {
    private final int[] columns;

    Picking(int[] columns) {
      this.columns = columns;
    }

    @Override
    public Object[] apply(@Nullable Object key, Object value, @Nullable Metadata about) {
      Object[] row = new Object[columns.length];
      for (int i = 0; i < row.length; i++) {
        row[i] = ((Object[]) value)[columns[i]];
      }
      return row;
    }
  }
}
