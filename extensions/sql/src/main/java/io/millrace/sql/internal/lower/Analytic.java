package io.millrace.sql.internal.lower;

import static java.util.Objects.requireNonNull;

import io.millrace.sql.internal.plan.Positions;
import io.millrace.sql.internal.row.Types;
import io.millrace.state.CodecException;
import io.millrace.windowing.Aggregator;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.SortedMap;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexOver;
import org.apache.calcite.rex.RexWindow;
import org.apache.calcite.rex.RexWindowBound;
import org.apache.calcite.rex.RexWindowExclusion;
import org.apache.calcite.sql.SqlKind;
import org.jspecify.annotations.Nullable;

/** Computes one function with {@code OVER} for each row of a partition. Threads share it. */
final class Analytic {
  /**
   * A partition's rows are on the heap several times over: as state, as results, and as changes.
   */
  private static final long MAX_ROWS = Runtime.getRuntime().maxMemory() / 2048;

  private static final Set<SqlKind> FOLDED =
      Set.of(SqlKind.COUNT, SqlKind.SUM, SqlKind.SUM0, SqlKind.AVG, SqlKind.MIN, SqlKind.MAX);
  private static final Set<SqlKind> OTHERS =
      Set.of(
          SqlKind.ROW_NUMBER,
          SqlKind.RANK,
          SqlKind.DENSE_RANK,
          SqlKind.LAG,
          SqlKind.LEAD,
          SqlKind.FIRST_VALUE,
          SqlKind.LAST_VALUE);

  final RelDataType type;

  private final SqlKind kind;
  private final RexWindow window;
  private final List<Integer> arguments;
  private final Order order;
  private final @Nullable Folds folds;

  /** The arguments are fields of the rows. */
  Analytic(RelNode node, RexOver over, List<Integer> arguments, Order order) {
    this.kind = over.getKind();
    this.window = over.getWindow();
    this.arguments = arguments;
    this.order = order;
    RelDataType argument =
        arguments.isEmpty() ? over.getType() : over.getOperands().get(0).getType();
    boolean sums = kind == SqlKind.SUM || kind == SqlKind.SUM0;
    this.type =
        Types.nullable(
            sums
                ? Types.FACTORY.getTypeSystem().deriveSumType(Types.FACTORY, argument)
                : over.getType());
    if (!(FOLDED.contains(kind) || OTHERS.contains(kind))
        || over.isDistinct()
        || over.ignoreNulls()
        || window.getExclude() != RexWindowExclusion.EXCLUDE_NO_OTHER
        || !isPlain(window.getLowerBound())
        || !isPlain(window.getUpperBound())) {
      throw Positions.refuse(
          node,
          "OVER is supported for ranks, LAG, LEAD, FIRST_VALUE, LAST_VALUE, COUNT, SUM, AVG, MIN and MAX, with offsets only in ROWS, and without DISTINCT, IGNORE NULLS or EXCLUDE");
    }
    Folds.Call call =
        new Folds.Call(
            sums ? SqlKind.SUM : kind,
            arguments.isEmpty() ? -1 : arguments.get(0),
            false,
            argument,
            type,
            null);
    this.folds = FOLDED.contains(kind) ? new Folds(List.of(call), -1, false, "") : null;
  }

  /** Each row, followed by its result. */
  List<Object[]> apply(SortedMap<Object[], Long> partition) {
    List<Object[]> rows = new ArrayList<>();
    requireRoom(partition.values().stream().mapToLong(copies -> Math.max(0, copies)).sum());
    partition.forEach(
        (row, copies) -> rows.addAll(Collections.nCopies((int) Math.max(0, copies), row)));
    List<Object[]> results = new ArrayList<>(rows.size());
    Frame frame = new Frame(rows);
    int firstPeer = 0;
    int afterPeers = 0;
    long denseRank = 0;
    for (int i = 0; i < rows.size(); i++) {
      if (i == afterPeers) {
        firstPeer = i;
        denseRank++;
        while (afterPeers < rows.size()
            && order.compareFields(rows.get(i), rows.get(afterPeers)) == 0) {
          afterPeers++;
        }
      }
      int from = place(window.getLowerBound(), window.isRows() ? i : firstPeer, rows.size());
      int to = place(window.getUpperBound(), window.isRows() ? i + 1 : afterPeers, rows.size());
      Object result =
          switch (kind) {
            case ROW_NUMBER -> (Object) (i + 1L);
            case RANK -> (Object) (firstPeer + 1L);
            case DENSE_RANK -> (Object) denseRank;
            case LAG, LEAD -> neighbour(rows, i);
            case FIRST_VALUE -> from < to ? rows.get(from)[arguments.get(0)] : null;
            case LAST_VALUE -> from < to ? rows.get(to - 1)[arguments.get(0)] : null;
            default -> frame.fold(from, to);
          };
      results.add(Pairing.concat(rows.get(i), new Object[] {result}));
    }
    return results;
  }

  static void requireRoom(long rows) {
    if (rows > MAX_ROWS) {
      throw new CodecException(
          "a partition of OVER has more than %d rows, one for each 2 KiB of heap. Add columns to its PARTITION BY, or raise -Xmx"
              .formatted(MAX_ROWS));
    }
  }

  private @Nullable Object neighbour(List<Object[]> rows, int index) {
    Object[] row = rows.get(index);
    if (!((arguments.size() > 1 ? row[arguments.get(1)] : (Object) 1) instanceof Number distance)) {
      return null;
    }
    long other = index + (kind == SqlKind.LAG ? -distance.longValue() : distance.longValue());
    if (other >= 0 && other < rows.size()) {
      return rows.get((int) other)[arguments.get(0)];
    }
    return arguments.size() > 2 ? row[arguments.get(2)] : null;
  }

  private boolean isPlain(RexWindowBound bound) {
    return bound.getOffset() == null
        || (window.isRows() && bound.getOffset() instanceof RexLiteral);
  }

  private static int place(RexWindowBound bound, int current, int size) {
    RexNode offset = bound.getOffset();
    long distance =
        bound.isUnbounded()
            ? size
            : offset == null ? 0 : Math.min(size, RexLiteral.numberValue(offset).longValue());
    return (int)
        Math.max(0, Math.min(size, bound.isPreceding() ? current - distance : current + distance));
  }

  /**
   * The totals of some rows in a run, which go on from the last ones if the start has not moved.
   */
  private final class Frame {
    private final List<Object[]> rows;
    private @Nullable Totals totals;
    private int start;
    private int end;

    Frame(List<Object[]> rows) {
      this.rows = rows;
    }

    @Nullable Object fold(int from, int to) {
      Aggregator<Object[], Totals, Totals> sums = requireNonNull(folds).aggregator();
      if (totals == null || from != start) {
        totals = folds.create();
        start = from;
        end = from;
      }
      for (; end < to; end++) {
        totals = sums.add(totals, rows.get(end));
      }
      return Folds.defined(folds.result(totals, 0));
    }
  }
}
