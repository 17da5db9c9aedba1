package io.millrace.sql.internal.lower;

import static java.util.Objects.requireNonNull;

import io.millrace.sql.internal.code.Field;
import io.millrace.sql.internal.code.Reader;
import io.millrace.sql.internal.plan.Plans;
import io.millrace.sql.internal.row.Types;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.util.ImmutableBitSet;
import org.jspecify.annotations.Nullable;

/**
 * How the rows of a join's sides are stored and put together. A stored row is its keys, and then
 * the other columns that are needed. A result is a left row followed by a right one.
 */
final class Pairing {
  /** One side's stored expressions, in terms of its columns. */
  record Side(List<RexNode> stored, RelDataType rowType) {
    static Side of(List<RexNode> keys, ImmutableBitSet needed, RelDataType rowType) {
      List<RexNode> stored = new ArrayList<>(keys);
      needed.asList().stream()
          .map(i -> RexInputRef.of(i, rowType))
          .filter(column -> !keys.contains(column))
          .forEach(stored::add);
      return new Side(stored, rowType);
    }

    int fieldOf(int column) {
      return stored.indexOf(RexInputRef.of(column, rowType));
    }
  }

  final JoinRelType kind;
  final JoinCondition condition;
  final Side left;
  final Side right;
  final Predicate<Object[]> hasNullKey;
  private final RelNode node;
  private final Object[] noLeft;
  private final Object[] noRight;

  Pairing(RelNode node, JoinRelType kind, JoinCondition condition, ImmutableBitSet needed) {
    this.node = node;
    this.kind = kind;
    this.condition = condition;
    int width = node.getInput(0).getRowType().getFieldCount();
    ImmutableBitSet used = needed.union(Plans.refs(condition.rest()));
    left = Side.of(condition.leftKeys(), leftOf(used, width), node.getInput(0).getRowType());
    right = Side.of(condition.rightKeys(), rightOf(used, width), node.getInput(1).getRowType());
    hasNullKey = condition.hasNullKey();
    noLeft = new Object[left.stored().size()];
    noRight = new Object[right.stored().size()];
  }

  static ImmutableBitSet leftOf(ImmutableBitSet columns, int leftWidth) {
    return columns.intersect(ImmutableBitSet.range(leftWidth));
  }

  static ImmutableBitSet rightOf(ImmutableBitSet columns, int leftWidth) {
    return columns.except(ImmutableBitSet.range(leftWidth)).shift(-leftWidth);
  }

  static Object[] concat(Object[] first, Object[] second) {
    Object[] row = Arrays.copyOf(first, first.length + second.length);
    System.arraycopy(second, 0, row, first.length, second.length);
    return row;
  }

  List<Integer> key() {
    return RowFeed.first(condition.leftKeys().size());
  }

  /**
   * Whether a side's rows may be in the result without a partner, or for a semi join, because of
   * one.
   */
  boolean showsAlone(boolean leftSide) {
    return leftSide
        ? kind != JoinRelType.INNER && kind != JoinRelType.RIGHT
        : kind.generatesNullsOnLeft();
  }

  /** A result, in which a side that is absent has nulls. */
  Object[] pair(Object @Nullable [] leftRow, Object @Nullable [] rightRow) {
    return concat(leftRow == null ? noLeft : leftRow, rightRow == null ? noRight : rightRow);
  }

  /** The conditions other than the keys, as a test of two stored rows; null if there are none. */
  @Nullable PairTest test(Query query) {
    if (condition.rest().isEmpty()) {
      return null;
    }
    List<Field> fields = new ArrayList<>();
    for (int i = 0; i < noLeft.length + noRight.length; i++) {
      int index = i < noLeft.length ? i : i - noLeft.length;
      Reader reader =
          i < noLeft.length
              ? (key, value, about) -> ((Object[]) requireNonNull(key))[index]
              : (key, value, about) -> ((Object[]) value)[index];
      Side side = i < noLeft.length ? left : right;
      RexNode stored = side.stored().get(index);
      List<Field> columns =
          i < noLeft.length
              ? Lowering.fieldsOf(node.getInput(0), "left.")
              : Lowering.fieldsOf(node.getInput(1), "right.");
      fields.add(
          new Field(
              Types.nullable(stored.getType()), Codecs.meaning(stored, columns), reader, null));
    }
    return new PairTest(Evaluation.of(query, fields, restOn(fields), List.of()));
  }

  /** What decides which results there are, in terms of their fields. */
  String meaning(List<Field> fields) {
    return " by %s join on %s %s %s"
        .formatted(
            kind.lowerName,
            key().stream()
                .map(i -> fields.get(i).meaning() + " = " + fields.get(noLeft.length + i).meaning())
                .toList(),
            condition.nullsMatch(),
            restOn(fields).stream().map(part -> Codecs.meaning(part, fields)).toList());
  }

  List<RexNode> restOn(List<Field> fields) {
    return condition.rest().stream()
        .map(part -> Plans.substitute(part, column -> columnOn(fields, column)))
        .toList();
  }

  List<Field> fields(List<Field> leftFields, List<Field> rightFields) {
    return Stream.concat(
            leftFields.stream().map(field -> kind.generatesNullsOnLeft() ? optional(field) : field),
            rightFields.stream()
                .map(
                    field ->
                        kind.generatesNullsOnRight() || !kind.projectsRight()
                            ? optional(field)
                            : field))
        .toList();
  }

  /** The join's columns, from a feed of results. */
  Relation relation(Query query, RowFeed results, List<RexNode> conditions) {
    return new Relation(
        query,
        results,
        conditions,
        IntStream.range(0, node.getRowType().getFieldCount())
            .mapToObj(column -> columnOn(results.fields(), column))
            .toList());
  }

  /** What tells the results apart, given what tells each side's rows apart. */
  RowFeed.@Nullable Identity identity(
      RowFeed.@Nullable Identity ofLeft, RowFeed.@Nullable Identity ofRight) {
    if (ofLeft != null
        && (!kind.projectsRight()
            || (ofRight != null
                && !kind.generatesNullsOnLeft()
                && key().containsAll(ofRight.fields())))) {
      return new RowFeed.Identity(ofLeft.fields(), false);
    }
    if (ofLeft == null || ofRight == null || kind == JoinRelType.FULL) {
      return null;
    }
    Stream<Integer> rightFields = ofRight.fields().stream().map(field -> field + noLeft.length);
    boolean leftIsUnique = !kind.generatesNullsOnRight() && key().containsAll(ofLeft.fields());
    return new RowFeed.Identity(
        Stream.concat(leftIsUnique ? Stream.of() : ofLeft.fields().stream(), rightFields).toList(),
        false);
  }

  private RexNode columnOn(List<Field> fields, int column) {
    int width = left.rowType().getFieldCount();
    Side side = column < width ? left : right;
    int own = column < width ? column : column - width;
    int field = side.fieldOf(own);
    if (field < 0) {
      return Relation.absent(side.rowType().getFieldList().get(own).getType());
    }
    field += column < width ? 0 : noLeft.length;
    return new RexInputRef(field, fields.get(field).type());
  }

  private static Field optional(Field field) {
    return new Field(Types.nullable(field.type()), field.meaning(), null, null);
  }
}
