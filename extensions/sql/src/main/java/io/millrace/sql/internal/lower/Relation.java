package io.millrace.sql.internal.lower;

import io.millrace.EventStream;
import io.millrace.process.Change;
import io.millrace.sql.SqlException;
import io.millrace.sql.internal.code.Field;
import io.millrace.sql.internal.code.FusedSteps;
import io.millrace.sql.internal.plan.Plans;
import io.millrace.sql.internal.row.Types;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.type.SqlTypeName;
import org.jspecify.annotations.Nullable;

/**
 * A plan's node, lowered: a feed, and filters and projections on its fields that have not been
 * applied yet. They pile up until an operator needs rows, and are then compiled as one stage.
 *
 * @param columns one for each of the node's; a null constant for one that nothing needs
 */
record Relation(Query query, RowFeed feed, List<RexNode> conditions, List<RexNode> columns) {
  /** Past this, columns are computed and not written out again wherever they are used. */
  private static final int MAX_INLINED_NODES = 100;

  static Relation of(Query query, RowFeed feed) {
    return new Relation(
        query,
        feed,
        List.of(),
        IntStream.range(0, feed.fields().size()).mapToObj(i -> ref(feed, i)).toList());
  }

  /**
   * A feed whose fields are these columns of a node, in this order; -1 for a field that is none.
   */
  static Relation spread(
      Query query, RowFeed feed, List<Integer> columnOfField, RelDataType rowType) {
    return new Relation(
        query,
        feed,
        List.of(),
        rowType.getFieldList().stream()
            .map(
                column ->
                    columnOfField.contains(column.getIndex())
                        ? ref(feed, columnOfField.indexOf(column.getIndex()))
                        : absent(column.getType()))
            .toList());
  }

  static RexNode absent(RelDataType type) {
    return Types.REX.makeNullLiteral(Types.nullable(type));
  }

  static RexNode ref(RowFeed feed, int field) {
    return new RexInputRef(field, feed.fields().get(field).type());
  }

  Relation filter(List<RexNode> more) {
    Stream<RexNode> each =
        more.stream()
            .map(this::onFields)
            .flatMap(condition -> RelOptUtil.conjunctions(condition).stream());
    return new Relation(query, feed, Stream.concat(conditions.stream(), each).toList(), columns);
  }

  Relation project(List<? extends RexNode> expressions) {
    Relation projected =
        new Relation(query, feed, conditions, expressions.stream().map(this::onFields).toList());
    boolean inlines =
        projected.columns.stream()
            .allMatch(column -> column.nodeCount() <= MAX_INLINED_NODES && isRepeatable(column));
    return inlines ? projected : of(query, projected.select());
  }

  Relation pick(List<Integer> some) {
    return new Relation(query, feed, conditions, some.stream().map(columns::get).toList());
  }

  /** A reference to a column, for {@link #filter} and {@link #project}. */
  RexNode column(int index) {
    return new RexInputRef(index, columns.get(index).getType());
  }

  RexNode onFields(RexNode onColumns) {
    return Plans.substitute(onColumns, columns::get);
  }

  String meaning(RexNode onColumns) {
    return meaningOf(onFields(onColumns));
  }

  Field.@Nullable Lead lead(RexNode onColumns) {
    return Leads.of(onFields(onColumns), feed.fields(), query.zone());
  }

  FusedSteps stage() {
    return FusedSteps.of(feed.fields(), conditions, columns, query.zone());
  }

  /** The columns that are these fields, or null if one is missing. */
  @Nullable List<Integer> columnsOf(List<Integer> fields) {
    List<Integer> found =
        fields.stream()
            .map(
                field ->
                    IntStream.range(0, columns.size())
                        .filter(i -> fieldOf(columns.get(i)) == field)
                        .findFirst()
                        .orElse(-1))
            .toList();
    return found.contains(-1) ? null : found;
  }

  RowFeed.@Nullable Identity identity() {
    RowFeed.Identity known = feed.identity();
    List<Integer> found = known == null ? null : columnsOf(known.fields());
    return known == null || found == null ? null : new RowFeed.Identity(found, known.inOrder());
  }

  /** The rows as arrays of the columns, appended or as changes. */
  RowFeed select() {
    RowFeed rows = apply();
    if (rows.table() == null) {
      return rows;
    }
    EventStream<Object, Change<Object>> changes = rows.table().get().changes(query.name("rows"));
    return RowFeed.changing(changes, rows.fields(), rows.updates())
        .keyed(rows.keying())
        .identified(rows.identity());
  }

  /** The same, but a table stays a table. */
  RowFeed apply() {
    if (!feed.appends()
        && !Stream.concat(conditions.stream(), columns.stream()).allMatch(Relation::isRepeatable)) {
      throw new SqlException(
          feed.updates()
              + ". Such rows cannot go through a function of the clock or of chance, whose result could not be retracted");
    }
    List<Field> fields =
        columns.stream()
            .map(
                column ->
                    new Field(
                        column.getType(),
                        meaningOf(column),
                        null,
                        Leads.of(column, feed.fields(), query.zone())))
            .toList();
    RowFeed.Keying keying = feed.keying();
    List<Integer> key = keying == null ? null : columnsOf(keying.fields());
    RowFeed applied =
        isPlain() ? feed.with(feed.stream(), fields) : new Staging(this, fields).apply();
    String selection =
        feed.form() != RowFeed.Form.CHANGES
            ? feed.selection()
            : Codecs.shorten(
                feed.selection()
                    + conditions.stream()
                        .filter(condition -> !OldClocks.isGuard(condition))
                        .map(condition -> " where " + meaningOf(condition))
                        .collect(Collectors.joining()));
    return applied
        .keyed(keying == null || key == null ? null : new RowFeed.Keying(key, keying.codec()))
        .identified(identity())
        .selected(selection);
  }

  /** What is computed of an instant, such as its date, may depend on the session's zone. */
  private String meaningOf(RexNode onFields) {
    boolean zoned =
        onFields instanceof RexCall
            && Plans.refs(List.of(onFields)).asList().stream()
                .anyMatch(
                    field ->
                        feed.fields().get(field).type().getSqlTypeName()
                            == SqlTypeName.TIMESTAMP_WITH_LOCAL_TIME_ZONE);
    return Codecs.meaning(onFields, feed.fields())
        + (zoned ? " in " + query.zone().normalized() : "");
  }

  private boolean isPlain() {
    return feed.table() == null
        && conditions.isEmpty()
        && columns.equals(of(query, feed).columns())
        && feed.fields().stream().allMatch(field -> field.reader() == null);
  }

  private static int fieldOf(RexNode column) {
    return RexUtil.removeNullabilityCast(Types.FACTORY, column) instanceof RexInputRef ref
        ? ref.getIndex()
        : -1;
  }

  private static boolean isRepeatable(RexNode expression) {
    return !(expression instanceof RexCall call)
        || (call.getOperator().isDeterministic()
            && !call.getOperator().isDynamicFunction()
            && call.getOperands().stream().allMatch(Relation::isRepeatable));
  }
}
