package io.millrace.sql.internal.plan;

import io.millrace.sql.internal.function.JavaFunction;
import io.millrace.sql.internal.row.Types;
import java.util.Collections;
import java.util.function.LongBinaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Minus;
import org.apache.calcite.rel.core.RelFactories;
import org.apache.calcite.rel.core.SetOp;
import org.apache.calcite.rel.core.Union;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.tools.RelBuilder;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.calcite.util.Util;

/**
 * Writes {@code EXCEPT ALL} and {@code INTERSECT ALL} as a count of each row in each input, and so
 * many copies.
 */
final class CountedSets {
  private static final RelDataType COUNT = Types.of(Long.class);
  private static final RelDataType MARK = Types.of(Boolean.class);

  private CountedSets() {}

  static RelNode rewrite(RelNode original) {
    RelNode node = Plans.withInputs(original, CountedSets::rewrite);
    if (!(node instanceof SetOp set) || !set.all || set instanceof Union) {
      return node;
    }
    RelBuilder builder = RelFactories.LOGICAL_BUILDER.create(node.getCluster(), null);
    int width = node.getRowType().getFieldCount();
    int inputs = node.getInputs().size();
    for (int i = 0; i < inputs; i++) {
      builder.push(node.getInput(i)).projectPlus(builder.literal(i));
    }
    builder.union(true, inputs);
    builder.aggregate(
        builder.groupKey(ImmutableBitSet.range(width)),
        IntStream.range(0, inputs)
            .mapToObj(
                i ->
                    builder
                        .count()
                        .filter(builder.equals(builder.field(width), builder.literal(i))))
            .toList());
    LongBinaryOperator combine = set instanceof Minus ? (a, b) -> a - b : Math::min;
    JavaFunction copies =
        new JavaFunction(
            "COPIES_" + set.kind,
            Types.FACTORY.createArrayType(MARK, -1),
            Collections.nCopies(inputs, COUNT),
            call ->
                counts ->
                    Collections.nCopies(
                        Math.toIntExact(
                            Math.max(
                                0,
                                Stream.of(counts)
                                    .mapToLong(Long.class::cast)
                                    .reduce(combine)
                                    .orElseThrow())),
                        true));
    RexNode items = Types.REX.makeCall(copies, Util.skip(builder.fields(), width));
    RelNode counted = builder.build();
    RelDataType rowType =
        Types.FACTORY
            .builder()
            .addAll(counted.getRowType().getFieldList())
            .add("copy", MARK)
            .uniquify()
            .build();
    builder.push(new Unnest(counted, items, false, false, rowType));
    return builder
        .project(builder.fields().subList(0, width))
        .convert(node.getRowType(), true)
        .build();
  }
}
