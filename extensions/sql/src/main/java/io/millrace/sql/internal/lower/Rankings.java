package io.millrace.sql.internal.lower;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Range;
import io.millrace.EventStream;
import io.millrace.OutputMode;
import io.millrace.process.KeyedState;
import io.millrace.process.Processor;
import io.millrace.process.ValueState;
import io.millrace.sql.internal.code.Field;
import io.millrace.sql.internal.plan.Plans;
import io.millrace.sql.internal.plan.Positions;
import io.millrace.sql.internal.row.Types;
import io.millrace.windowing.Aggregator;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelFieldCollation;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexFieldCollation;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexOver;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.calcite.util.Sarg;

/** Lowers Top-N, deduplication and {@code LIMIT}. */
record Rankings(Lowering lowering) {
  private static final int MAX_LIMIT = 10_000;
  private static final Set<SqlKind> RANKINGS =
      Set.of(SqlKind.ROW_NUMBER, SqlKind.RANK, SqlKind.DENSE_RANK);
  private static final RelDataType RANK = Types.of(long.class);

  /** What to keep, in terms of the input's columns. */
  private record Wanted(
      RelNode node,
      SqlKind ranking,
      List<RexNode> partition,
      List<RexFieldCollation> order,
      long limit,
      boolean numbered) {}

  /** A projection with a ranking function, under the conditions that limit the rank. */
  Relation window(Project project, List<RexNode> conditions, ImmutableBitSet needed) {
    int rank = project.getInput().getRowType().getFieldCount();
    Set<RexOver> overs = new LinkedHashSet<>();
    RexShuttle toRank =
        new RexShuttle() {
          @Override
          public RexNode visitOver(RexOver over) {
            overs.add(over);
            return new RexInputRef(rank, RANK);
          }
        };
    List<RexNode> all = toRank.apply(project.getProjects());
    RexOver over = overs.iterator().next();
    if (overs.size() > 1 || !RANKINGS.contains(over.getKind())) {
      return new Analytics(lowering)
          .project(project, needed.union(Plans.refs(conditions)))
          .filter(conditions);
    }
    long limit = Long.MAX_VALUE;
    List<RexNode> rest = new ArrayList<>();
    for (RexNode condition : conditions) {
      for (RexNode part : RelOptUtil.conjunctions(Plans.substitute(condition, all::get))) {
        Range<BigDecimal> ranks = ranks(part, rank);
        if (ranks.hasUpperBound()) {
          long last = ranks.upperEndpoint().min(BigDecimal.valueOf(Integer.MAX_VALUE)).longValue();
          limit = Math.min(limit, ranks.contains(BigDecimal.valueOf(last)) ? last : last - 1);
        }
        if (!ranks.hasUpperBound() || !ranks.contains(BigDecimal.ONE) || part.isA(SqlKind.SEARCH)) {
          rest.add(part);
        }
      }
    }
    List<RexNode> columns = Lowering.only(all, needed);
    ImmutableBitSet used = Plans.refs(columns).union(Plans.refs(rest));
    Wanted wanted =
        new Wanted(
            project,
            over.getKind(),
            over.getWindow().partitionKeys,
            over.getWindow().orderKeys,
            limit,
            used.get(rank));
    if (limit > MAX_LIMIT) {
      return new Analytics(lowering)
          .project(project, needed.union(Plans.refs(conditions)))
          .filter(conditions);
    }
    return top(wanted, used.clear(rank)).filter(rest).project(columns);
  }

  /**
   * If it is numbered, the columns are followed by each row's position, counted before the offset.
   */
  Relation limit(Sort sort, ImmutableBitSet needed, boolean numbered) {
    long offset = sort.offset == null ? 0 : RexLiteral.numberValue(sort.offset).longValue();
    long limit =
        sort.fetch == null ? Long.MAX_VALUE : RexLiteral.numberValue(sort.fetch).longValue();
    if (limit > MAX_LIMIT - offset) {
      throw Positions.refuse(
          sort,
          "A stream cannot be sorted whole. Add a LIMIT, which with its OFFSET may be 10,000");
    }
    List<RexFieldCollation> order =
        sort.getCollation().getFieldCollations().stream()
            .map(
                part ->
                    new RexFieldCollation(
                        RexInputRef.of(part.getFieldIndex(), sort.getRowType()), flagsOf(part)))
            .toList();
    Relation top =
        top(
            new Wanted(
                sort, SqlKind.ROW_NUMBER, List.of(), order, offset + limit, numbered || offset > 0),
            needed);
    int rank = sort.getRowType().getFieldCount();
    return top.filter(
        offset == 0
            ? List.of()
            : List.of(
                Types.REX.makeCall(
                    SqlStdOperatorTable.GREATER_THAN,
                    top.column(rank),
                    Types.REX.makeBigintLiteral(BigDecimal.valueOf(offset)))));
  }

  /** The input's columns, followed by the rank. */
  private Relation top(Wanted wanted, ImmutableBitSet needed) {
    List<RexNode> sortKeys = wanted.order().stream().map(part -> part.left).toList();
    Relation input =
        lowering.lower(
            wanted.node().getInput(0),
            needed.union(Plans.refs(wanted.partition())).union(Plans.refs(sortKeys)));
    IntFunction<RexNode> column = i -> RexInputRef.of(i, wanted.node().getInput(0).getRowType());
    List<RexNode> partition =
        wanted.partition().stream()
            .distinct()
            .sorted(Comparator.comparing(input::meaning))
            .toList();
    List<RexNode> stored =
        Stream.of(
                partition.stream(),
                sortKeys.stream(),
                needed.asList().stream()
                    .map(column::apply)
                    .sorted(Comparator.comparing(input::meaning)))
            .flatMap(each -> each)
            .distinct()
            .toList();
    RowFeed rows =
        (wanted.limit() < 1 ? input.filter(List.of(Types.REX.makeLiteral(false))) : input)
            .project(stored)
            .select();
    Order order =
        new Order(
            wanted.order().stream()
                .map(
                    part ->
                        new RelFieldCollation(
                            stored.indexOf(part.left), part.getDirection(), nullsOf(part)))
                .toList(),
            rows.types());
    RowFeed results =
        rank(
            wanted,
            rows,
            RowFeed.first(partition.size()),
            order,
            sortKeys.isEmpty() ? -1 : stored.indexOf(sortKeys.get(0)));
    List<RexNode> columns = new ArrayList<>();
    for (int i = 0; i < wanted.node().getInput(0).getRowType().getFieldCount(); i++) {
      columns.add(
          needed.get(i)
              ? Relation.ref(results, stored.indexOf(column.apply(i)))
              : Relation.absent(column.apply(i).getType()));
    }
    columns.add(
        results.fields().size() > stored.size()
            ? Relation.ref(results, stored.size())
            : Relation.absent(RANK));
    return new Relation(lowering.query, results, List.of(), columns);
  }

  private RowFeed rank(
      Wanted wanted, RowFeed input, List<Integer> key, Order order, int firstSortField) {
    int limit = (int) Math.max(1, wanted.limit());
    String meaning =
        "%s up to %d, of each first %d fields, by %s,"
            .formatted(wanted.ranking(), limit, key.size(), order);
    Optional<Integer> closing = input.closingField(key);
    RowFeed rows = closing.map(input::timedBy).orElse(input).keyBy(key);
    List<Field> fields =
        Stream.concat(
                rows.fields().stream(),
                Stream.of(new Field(RANK, Codecs.shorten(meaning), null, null)))
            .toList();
    TopRows top = new TopRows(rows, meaning, order, wanted.ranking(), limit, wanted.numbered());
    String name = lowering.query.name("top");
    RowFeed.Identity identity =
        wanted.ranking() == SqlKind.ROW_NUMBER && (limit == 1 || wanted.numbered())
            ? new RowFeed.Identity(
                limit == 1
                    ? key
                    : Stream.concat(key.stream(), Stream.of(fields.size() - 1)).toList(),
                true)
            : rows.identity() == null
                ? null
                : new RowFeed.Identity(rows.identity().fields(), false);
    RowFeed results;
    if (closing.isPresent()) {
      Aggregator<Object[], List<Object[]>, List<Object[]>> best =
          Aggregator.of(
              Codecs.lists(rows, meaning),
              List::of,
              (kept, row) -> top.add(kept, row, null),
              (kept, more) ->
                  more.stream().reduce(kept, (list, row) -> top.add(list, row, null), (a, b) -> a));
      results =
          RowFeed.appending(
              rows.rows()
                  .window(WindowedGroups.INSTANTS)
                  .aggregate(name, best)
                  .toStream(OutputMode.APPEND)
                  .flatMapValues(window -> top.withRanks(window.value())),
              fields);
    } else if (lowering.mode == OutputMode.APPEND
        && isEarliestFirst(wanted, rows, firstSortField)) {
      results = RowFeed.appending(earliest(rows, name, meaning, limit), fields);
    } else {
      List<Field> emitted = wanted.numbered() ? fields : rows.fields();
      results =
          RowFeed.changing(
              rows.changes().process(name, Codecs.results(emitted), top, top.states()).results(),
              emitted,
              Positions.place(
                  wanted.node(),
                  "A later row may displace those that rank first. For final rows, partition by a window, or order by a column with a watermark alone"));
    }
    return results.keyed(rows.keying()).identified(identity);
  }

  private static boolean isEarliestFirst(Wanted wanted, RowFeed rows, int field) {
    Field.Lead lead = field < 0 ? null : rows.fields().get(field).time();
    return rows.appends()
        && wanted.ranking() == SqlKind.ROW_NUMBER
        && wanted.order().size() == 1
        && lead != null
        && lead.isExact()
        && !wanted.order().get(0).getDirection().isDescending();
  }

  /** In the order of event time, the first rows are final as they come. */
  private static EventStream<Object, Object[]> earliest(
      RowFeed rows, String name, String meaning, int limit) {
    KeyedState<ValueState<Long>> passed =
        KeyedState.value("passed", Codecs.counts(meaning + " of " + Codecs.describe(rows)));
    Processor<Object, Object[], Object[]> first =
        (key, row, context) -> {
          long rank = context.state(passed).get().orElse(0L) + 1;
          if (rank <= limit) {
            context.state(passed).set(rank);
            context.emit(Pairing.concat(row, new Object[] {rank}));
          }
        };
    return rows.rows()
        .ordered(name + "-order")
        .process(name, Codecs.rows(rows), first, passed)
        .results();
  }

  static RelFieldCollation.NullDirection nullsOf(RexFieldCollation part) {
    return part.right.contains(SqlKind.NULLS_FIRST)
            || (!part.right.contains(SqlKind.NULLS_LAST) && part.getDirection().isDescending())
        ? RelFieldCollation.NullDirection.FIRST
        : RelFieldCollation.NullDirection.LAST;
  }

  /** A range that holds all the ranks that meet a condition. */
  @SuppressWarnings("unchecked")
  private static Range<BigDecimal> ranks(RexNode condition, int rank) {
    if (condition instanceof RexCall call && call.getOperands().size() == 2) {
      boolean reversed = call.getOperands().get(0) instanceof RexLiteral;
      if (RexUtil.removeCast(call.getOperands().get(reversed ? 1 : 0)) instanceof RexInputRef ref
          && ref.getIndex() == rank
          && RexUtil.removeCast(call.getOperands().get(reversed ? 0 : 1))
              instanceof RexLiteral literal
          && !literal.isNull()) {
        return switch (reversed ? call.getKind().reverse() : call.getKind()) {
          case LESS_THAN -> Range.lessThan(literal.getValueAs(BigDecimal.class));
          case LESS_THAN_OR_EQUAL -> Range.atMost(literal.getValueAs(BigDecimal.class));
          case EQUALS -> Range.singleton(literal.getValueAs(BigDecimal.class));
          case SEARCH ->
              ((Sarg<BigDecimal>) requireNonNull(literal.getValueAs(Sarg.class))).rangeSet.span();
          default -> Range.all();
        };
      }
    }
    return Range.all();
  }

  private static Set<SqlKind> flagsOf(RelFieldCollation part) {
    SqlKind nulls =
        part.nullDirection == RelFieldCollation.NullDirection.FIRST
            ? SqlKind.NULLS_FIRST
            : SqlKind.NULLS_LAST;
    return part.direction.isDescending() ? Set.of(SqlKind.DESCENDING, nulls) : Set.of(nulls);
  }
}
