package io.millrace.sql.internal.plan;

import io.millrace.sql.internal.row.Types;
import io.millrace.windowing.Windows;
import java.util.List;
import java.util.Locale;
import org.apache.calcite.plan.Convention;
import org.apache.calcite.plan.RelTraitSet;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.RelWriter;
import org.apache.calcite.rel.SingleRel;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rel.type.RelDataTypeField;

/**
 * Each row once for each window that holds it, followed by {@code window_start}, {@code window_end}
 * and {@code window_time}, the window's last millisecond.
 */
public final class WindowScan extends SingleRel {
  private static final List<String> COLUMNS = List.of("window_start", "window_end", "window_time");

  private final int time;
  private final Windows windows;
  private final List<Integer> sessionKeys;

  private WindowScan(RelNode input, int time, Windows windows, List<Integer> sessionKeys) {
    super(input.getCluster(), input.getCluster().traitSetOf(Convention.NONE), input);
    this.time = time;
    this.windows = windows;
    this.sessionKeys = List.copyOf(sessionKeys);
  }

  /** The windows are fixed ones, or sessions of the rows that agree in the key columns. */
  public static WindowScan of(RelNode input, int time, Windows windows, List<Integer> sessionKeys) {
    return new WindowScan(input, time, windows, sessionKeys);
  }

  public int time() {
    return time;
  }

  public Windows windows() {
    return windows;
  }

  public List<Integer> sessionKeys() {
    return sessionKeys;
  }

  /** Of windows over windows, the inner ones' columns give up their names. */
  static RelDataType rowType(RelDataType rows, int time) {
    RelDataTypeFactory.Builder type = Types.FACTORY.builder();
    for (RelDataTypeField field : rows.getFieldList()) {
      type.add(
          COLUMNS.contains(field.getName().toLowerCase(Locale.ROOT))
              ? "inner_" + field.getName()
              : field.getName(),
          field.getType());
    }
    RelDataType bound =
        Types.FACTORY.createSqlType(rows.getFieldList().get(time).getType().getSqlTypeName());
    COLUMNS.forEach(name -> type.add(name, bound));
    return type.uniquify().build();
  }

  @Override
  protected RelDataType deriveRowType() {
    return rowType(getInput().getRowType(), time);
  }

  @Override
  public RelNode copy(RelTraitSet traits, List<RelNode> inputs) {
    return new WindowScan(sole(inputs), time, windows, sessionKeys);
  }

  @Override
  public RelWriter explainTerms(RelWriter out) {
    return super.explainTerms(out)
        .item("time", "$" + time)
        .item("windows", windows)
        .itemIf("keys", sessionKeys, !sessionKeys.isEmpty());
  }
}
