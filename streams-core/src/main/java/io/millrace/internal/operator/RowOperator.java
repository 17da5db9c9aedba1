package io.millrace.internal.operator;

import io.millrace.state.internal.StateMap;

/** An operator whose records each read one map, by their keys. */
abstract class RowOperator implements Operator {
  final OperatorContext context;

  RowOperator(OperatorContext context) {
    this.context = context;
  }

  abstract StateMap<?> rows();

  @Override
  public boolean wantsPrefetch() {
    return rows().wantsPrefetch();
  }

  @Override
  public void prefetch(Arrivals arrivals) {
    rows().prefetch(arrivals.keys());
  }

  /** Right for one that holds nothing back. */
  @Override
  public long outputWatermark() {
    return context.watermark();
  }
}
