package io.millrace.sql.internal.lower;

import static java.util.Objects.requireNonNull;

import io.millrace.EventStream;
import io.millrace.OutputMode;
import io.millrace.sql.SqlException;
import io.millrace.sql.internal.code.Field;
import io.millrace.sql.internal.code.FusedSteps;
import io.millrace.sql.internal.plan.AsOfJoin;
import io.millrace.sql.internal.plan.DistinctInWindows;
import io.millrace.sql.internal.plan.Plans;
import io.millrace.sql.internal.plan.Positions;
import io.millrace.sql.internal.plan.Unnest;
import io.millrace.sql.internal.plan.WindowScan;
import io.millrace.sql.internal.plan.Zones;
import io.millrace.sql.internal.row.Packer;
import io.millrace.sql.internal.row.Types;
import io.millrace.sql.internal.row.ValueFormat;
import io.millrace.state.Codec;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.calcite.linq4j.tree.Primitive;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.Correlate;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.Snapshot;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rel.core.Uncollect;
import org.apache.calcite.rel.core.Union;
import org.apache.calcite.rel.core.Values;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.calcite.util.Util;
import org.jspecify.annotations.Nullable;

/**
 * Adds a plan's operators to a topology, from the leaves up. Each node is told which of its columns
 * are needed, so that no other is decoded, computed or stored.
 */
final class Lowering {
  final Query query;
  final @Nullable OutputMode mode;

  /** The last stateful node, whose windows show their rows early unless the mode is append. */
  private final @Nullable RelNode last;

  /** An aggregate that a query has twice is computed once. */
  private final Map<String, Relation> aggregates = new HashMap<>();

  /** The mode is null where the result is taken as changes. */
  Lowering(Query query, RelNode root, @Nullable OutputMode mode) {
    this.query = query;
    this.mode = mode;
    RelNode node = root;
    while (node instanceof Filter || (node instanceof Project project && !project.containsOver())) {
      node = node.getInput(0);
    }
    this.last = mode == null || mode == OutputMode.APPEND ? null : node;
  }

  Relation lower(RelNode node, ImmutableBitSet needed) {
    Relation lowered = operatorFor(node, needed);
    query.settleZone(
        Zones.matterTo(node)
            || needed.asList().stream()
                .anyMatch(i -> Zones.matterTo(node.getRowType().getFieldList().get(i).getType())));
    return lowered;
  }

  private Relation operatorFor(RelNode node, ImmutableBitSet needed) {
    if (node instanceof Project project) {
      return project.containsOver()
          ? new Rankings(this).window(project, List.of(), needed)
          : project(project, needed);
    } else if (node instanceof Filter filter) {
      List<RexNode> conditions = List.of(filter.getCondition());
      return filter.getInput() instanceof Project project && project.containsOver()
          ? new Rankings(this).window(project, conditions, needed)
          : lower(filter.getInput(), needed.union(Plans.refs(conditions))).filter(conditions);
    } else if (node instanceof TableScan || node instanceof Values) {
      return scan(node, needed);
    } else if (node instanceof Aggregate aggregate) {
      return aggregate(aggregate);
    } else if (node instanceof Join join) {
      return new Joins(this).join(join, needed);
    } else if (node instanceof AsOfJoin join) {
      return new Lookups(this).asOf(join, needed);
    } else if (node instanceof Sort sort) {
      return sort.fetch == null && sort.offset == null
          ? lower(sort.getInput(), needed)
          : new Rankings(this).limit(sort, needed, false);
    } else if (node instanceof Union union) {
      return union(union, needed);
    } else if (node instanceof WindowScan windows) {
      return new Expansions(this).windows(windows, needed);
    } else if (node instanceof Unnest unnest) {
      return new Expansions(this).unnest(unnest, needed);
    }
    throw Positions.refuse(
        node,
        node instanceof Correlate
            ? "This subquery depends on the outer row in a way that cannot stream. Write it as a join"
            : node instanceof Snapshot
                ? "FOR SYSTEM_TIME AS OF needs the event time of the stream that it is joined to"
                : node instanceof Uncollect
                    ? "UNNEST needs one list or map from the table before it. For constants, use VALUES"
                    : node.getRelTypeName().replace("Logical", "")
                        + " is not supported here. Write it with joins, GROUP BY and UNION ALL");
  }

  /** All the rows of a node that depends on no stream, or else null. */
  @Nullable List<Object[]> constantRows(RelNode node) {
    if (node instanceof TableScan scan) {
      return tableOf(scan).constantRows();
    }
    if (node instanceof Values values) {
      return values.getTuples().stream()
          .map(tuple -> constants(tuple, values.getRowType()))
          .toList();
    }
    boolean stateless =
        node instanceof Filter || (node instanceof Project project && !project.containsOver());
    List<Object[]> rows = stateless ? constantRows(node.getInput(0)) : null;
    if (rows == null) {
      return null;
    }
    FusedSteps stage =
        FusedSteps.of(
            fieldsOf(node.getInput(0), ""),
            node instanceof Filter filter
                ? RelOptUtil.conjunctions(filter.getCondition())
                : List.of(),
            node instanceof Project project
                ? project.getProjects()
                : List.copyOf(Types.REX.identityProjects(node.getRowType())),
            query.zone());
    try {
      return rows.stream()
          .map(row -> stage.apply(null, row, null))
          .filter(Objects::nonNull)
          .toList();
    } catch (RuntimeException e) {
      throw new SqlException(
          Positions.place(
              node, "An expression fails on a row of a static table: " + e.getClass().getName()),
          e);
    }
  }

  static boolean isBounded(RelNode node) {
    return node instanceof TableScan scan
        ? tableOf(scan).isBounded()
        : node.getInputs().stream().allMatch(Lowering::isBounded);
  }

  static List<Field> fieldsOf(RelNode node, String table) {
    return node.getRowType().getFieldList().stream()
        .map(
            field ->
                new Field(
                    field.getType(),
                    (table + field.getName()).toLowerCase(Locale.ROOT),
                    null,
                    null))
        .toList();
  }

  /** The expressions that are needed, and null constants for the rest. */
  static List<RexNode> only(List<RexNode> expressions, ImmutableBitSet needed) {
    return IntStream.range(0, expressions.size())
        .mapToObj(
            i -> needed.get(i) ? expressions.get(i) : Relation.absent(expressions.get(i).getType()))
        .toList();
  }

  static RexNode cast(RexNode expression, RelDataType type) {
    return Types.name(expression.getType()).equals(Types.name(type))
        ? expression
        : Types.REX.makeAbstractCast(
            Types.FACTORY.createTypeWithNullability(type, expression.getType().isNullable()),
            expression,
            false);
  }

  private Relation project(Project project, ImmutableBitSet needed) {
    List<RexNode> expressions = only(project.getProjects(), needed);
    return lower(project.getInput(), Plans.refs(expressions)).project(expressions);
  }

  private Relation aggregate(Aggregate aggregate) {
    String text = RelOptUtil.toString(aggregate);
    Relation known = aggregates.get(text);
    if (known == null) {
      boolean early = aggregate.equals(last);
      // The first of two levels gives only final rows, which is too late to show any early.
      RelNode split = early ? aggregate : DistinctInWindows.split(aggregate);
      known =
          split instanceof Aggregate whole
                  && whole.containsDistinctCall() == aggregate.containsDistinctCall()
              ? new Aggregates(this, aggregate, early).lower()
              : lower(split, ImmutableBitSet.range(split.getRowType().getFieldCount()));
      aggregates.put(text, known);
    }
    return known;
  }

  @SuppressWarnings("unchecked") // The key's columns have the type that its codec takes.
  private Relation scan(RelNode node, ImmutableBitSet needed) {
    String name =
        node instanceof TableScan scan ? Util.last(scan.getTable().getQualifiedName()) : "values";
    List<Object[]> rows = constantRows(node);
    if (rows != null) {
      // The rows are read once, so others in their place are a change of what the state means.
      ValueFormat format = ValueFormat.ofRow(RelOptUtil.getFieldTypeList(node.getRowType()));
      Packer all = new Packer();
      rows.forEach(row -> format.write(all, row));
      return Relation.of(
          query,
          query.constant(
              "static",
              rows,
              fieldsOf(
                  node,
                  name
                      + "@"
                      + UUID.nameUUIDFromBytes(all.toArray()).toString().substring(0, 8)
                      + ".")));
    }
    BaseTable.Opened opened = query.open(tableOf((TableScan) node), needed);
    RowFeed feed =
        opened.table() == null
            ? RowFeed.appending(requireNonNull(opened.stream()), opened.fields())
            : RowFeed.ofTable(
                RowFeed.Form.TABLE,
                opened.table(),
                opened.fields(),
                Positions.place(node, "The rows of the table '" + name + "' are updated"));
    if (opened.keyCodec() != null) {
      feed =
          feed.keyed(new RowFeed.Keying(opened.key(), (Codec<Object>) opened.keyCodec()))
              .identified(feed.appends() ? null : new RowFeed.Identity(opened.key(), true));
    }
    return Relation.of(query, feed);
  }

  private Object[] constants(List<RexLiteral> tuple, RelDataType rowType) {
    Object[] row = new Object[tuple.size()];
    for (int i = 0; i < row.length; i++) {
      RelDataType type = rowType.getFieldList().get(i).getType();
      RexLiteral literal = tuple.get(i);
      row[i] =
          literal.isNull()
              ? null
              : SqlTypeUtil.isDecimal(type)
                  ? requireNonNull(literal.getValueAs(BigDecimal.class))
                      .setScale(type.getScale(), RoundingMode.HALF_UP)
                  : literal.getValueAs((Class<?>) Primitive.box(Types.FACTORY.getJavaClass(type)));
    }
    return row;
  }

  private Relation union(Union union, ImmutableBitSet needed) {
    List<RelDataType> types = RelOptUtil.getFieldTypeList(union.getRowType());
    List<RowFeed> inputs = new ArrayList<>();
    for (RelNode input : union.getInputs()) {
      Relation rows = lower(input, needed);
      inputs.add(
          rows.project(
                  needed.asList().stream().map(i -> cast(rows.column(i), types.get(i))).toList())
              .select());
    }
    List<Field> fields = new ArrayList<>();
    for (int column : needed) {
      List<Field> sources =
          inputs.stream().map(input -> input.fields().get(fields.size())).toList();
      Field.Lead time =
          sources.stream().anyMatch(field -> field.time() == null)
              ? null
              : sources.stream()
                  .map(field -> requireNonNull(field.time()))
                  .reduce(
                      (a, b) ->
                          new Field.Lead(
                              Math.min(a.least(), b.least()),
                              Math.max(a.most(), b.most()),
                              a.ofWindow() && b.ofWindow()))
                  .orElseThrow();
      fields.add(
          new Field(
              types.get(column),
              Codecs.shorten(
                  sources.stream().map(Field::meaning).collect(Collectors.joining(" | "))),
              null,
              time));
    }
    String why =
        inputs.stream()
            .map(RowFeed::updates)
            .filter(reason -> !reason.isEmpty())
            .findFirst()
            .orElse("");
    EventStream<Object, Object> all =
        inputs.stream()
            .map(input -> why.isEmpty() ? input.stream() : RowFeed.erase(input.changes()))
            .reduce(EventStream::merge)
            .orElseThrow();
    RowFeed feed =
        why.isEmpty() ? RowFeed.appending(all, fields) : RowFeed.changing(all, fields, why);
    return Relation.spread(
        query,
        feed.selected(inputs.stream().map(RowFeed::selection).collect(Collectors.joining())),
        needed.asList(),
        union.getRowType());
  }

  private static BaseTable tableOf(TableScan scan) {
    return scan.getTable().unwrapOrThrow(BaseTable.class);
  }
}
