package io.millrace.sql.internal.lower;

import static java.util.Objects.requireNonNull;

import io.millrace.EventStream;
import io.millrace.process.Change;
import io.millrace.sql.internal.code.Field;
import io.millrace.sql.internal.plan.Plans;
import io.millrace.sql.internal.plan.Positions;
import io.millrace.sql.internal.row.KeyCodec;
import io.millrace.sql.internal.row.Types;
import io.millrace.state.Codec;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.util.ImmutableBitSet;

/**
 * Lowers a join to the cheapest operator that fits: a look-up, an interval join, or a regular one.
 */
record Joins(Lowering lowering) {
  private static final Set<JoinRelType> KINDS =
      EnumSet.of(
          JoinRelType.INNER,
          JoinRelType.LEFT,
          JoinRelType.RIGHT,
          JoinRelType.FULL,
          JoinRelType.SEMI,
          JoinRelType.ANTI);

  Relation join(Join join, ImmutableBitSet needed) {
    if (!KINDS.contains(join.getJoinType())) {
      throw Positions.refuse(
          join,
          "This kind of join is not supported. For a table's row at an event's time, use FOR SYSTEM_TIME AS OF");
    }
    int width = join.getLeft().getRowType().getFieldCount();
    JoinCondition condition = JoinCondition.of(join.getCondition(), width);
    Pairing pairing = new Pairing(join, join.getJoinType(), condition, needed);
    Relation lookedUp = new Lookups(lowering).ofStaticSide(join, pairing);
    if (lookedUp != null) {
      return lookedUp;
    }
    Relation left = lowering.lower(join.getLeft(), Plans.refs(pairing.left.stored()));
    Relation right = lowering.lower(join.getRight(), Plans.refs(pairing.right.stored()));
    IntervalJoins.Bounds bounds =
        left.feed().appends() && right.feed().appends()
            ? IntervalJoins.bounds(condition, left, right, width)
            : null;
    if (bounds != null) {
      Pairing timed =
          new Pairing(join, join.getJoinType(), condition.withRest(bounds.rest()), needed);
      return new IntervalJoins(lowering.query, timed, bounds)
          .join(stored(left, timed, true), stored(right, timed, false));
    }
    Relation byForeignKey = new Lookups(lowering).byForeignKey(pairing, left, right);
    return byForeignKey != null
        ? byForeignKey
        : regular(join, pairing, stored(left, pairing, true), stored(right, pairing, false));
  }

  /**
   * A side's rows under their key. Those that can neither match nor be shown alone are left out.
   */
  private static RowFeed stored(Relation input, Pairing pairing, boolean leftSide) {
    Relation rows = input.project((leftSide ? pairing.left : pairing.right).stored());
    List<RexNode> present =
        pairing.key().stream()
            .filter(
                i ->
                    !pairing.showsAlone(leftSide)
                        && !pairing.condition.nullsMatch().get(i)
                        && rows.column(i).getType().isNullable())
            .map(i -> Types.REX.makeCall(SqlStdOperatorTable.IS_NOT_NULL, rows.column(i)))
            .toList();
    return rows.filter(present).select();
  }

  Relation regular(Join join, Pairing pairing, RowFeed leftRows, RowFeed rightRows) {
    Query query = lowering.query;
    RowFeed left = leftRows.keyBy(pairing.key(), keyCodec(leftRows, pairing));
    RowFeed right = rightRows.keyBy(pairing.key(), requireNonNull(left.keying()).codec());
    List<Field> fields = RowFeed.untimed(pairing.fields(left.fields(), right.fields()));
    String rest =
        pairing.restOn(fields).stream()
            .map(part -> " and " + Codecs.meaning(part, fields))
            .collect(Collectors.joining());
    PairTest test = pairing.test(query);
    RegularJoin processor = new RegularJoin(pairing, left, right, test, rest);
    EventStream<Object, Change<Object[]>> changes =
        left.changes()
            .mapValues(change -> new RegularJoin.Sided(true, change))
            .merge(right.changes().mapValues(change -> new RegularJoin.Sided(false, change)))
            .withValueCodec(processor.inputCodec())
            .process(query.name("join"), Codecs.results(fields), processor, processor.states())
            .results();
    boolean retracts = pairing.kind != JoinRelType.INNER && pairing.kind != JoinRelType.SEMI;
    String why =
        !left.appends()
            ? left.updates()
            : !right.appends()
                ? right.updates()
                : retracts
                    ? Positions.place(
                        join,
                        "A partner may come at any time, so no row of this join is final without one. For final rows, bound both sides' times against each other, with a watermark on each")
                    : "";
    // Results that a changed condition lets through were never added, or are never retracted.
    String selection =
        why.isEmpty()
            ? ""
            : Codecs.shorten(
                left.selection()
                    + right.selection()
                    + " by "
                    + pairing.kind.lowerName
                    + " join"
                    + rest);
    RowFeed results =
        RowFeed.of(PairTest.recoverChanges(test, changes), fields, why)
            .keyed(pairing.kind.generatesNullsOnLeft() ? null : left.keying())
            .identified(pairing.identity(left.identity(), right.identity()))
            .selected(selection);
    return pairing.relation(query, results, List.of());
  }

  /** That of a side which is keyed already, so that it needs no exchange. */
  static Codec<Object> keyCodec(RowFeed side, Pairing pairing) {
    RowFeed.Keying keying = side.keying();
    return keying != null
            && keying.codec() instanceof KeyCodec
            && keying.fields().equals(pairing.key())
        ? keying.codec()
        : new KeyCodec(side.types().subList(0, pairing.key().size()));
  }
}
