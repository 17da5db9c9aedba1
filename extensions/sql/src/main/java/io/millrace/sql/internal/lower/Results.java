package io.millrace.sql.internal.lower;

import static java.util.Objects.requireNonNull;

import io.millrace.EventStream;
import io.millrace.OutputMode;
import io.millrace.Topology;
import io.millrace.process.Change;
import io.millrace.process.KeyValue;
import io.millrace.sql.SqlException;
import io.millrace.sql.internal.code.FusedSteps;
import io.millrace.sql.internal.plan.Plans;
import io.millrace.sql.internal.plan.Positions;
import io.millrace.sql.internal.plan.Zones;
import io.millrace.sql.internal.row.Packed;
import io.millrace.sql.internal.row.Types;
import io.millrace.sql.internal.row.ValueFormat;
import java.math.BigDecimal;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.util.ImmutableBitSet;
import org.jspecify.annotations.Nullable;

/** Lowers a whole query, and gives its rows in an output mode. */
public final class Results {
  /**
   * A query's output.
   *
   * @param rows arrays of the key's columns and of the row's. A null key is none.
   * @param updates whether a row replaces the last one with its key, which an empty array deletes
   * @param isComplete whether all rows come at each change already
   */
  public record Output(
      EventStream<Object[], Object[]> rows,
      RelDataType keyType,
      boolean updates,
      boolean isComplete) {}

  /** In place of a tombstone, which most operators leave out. */
  private static final Object[] DELETED = {};

  private static final RelDataType NUMBER = Types.of(long.class);

  private final Query query;
  private final RelNode plan;
  private final RelDataType rowType;
  private final int width;

  /**
   * The row type is the plan's, with the names that the user knows. Without a topology, the query
   * is only looked at.
   */
  public Results(
      String name,
      Topology.@Nullable Builder topology,
      ZoneId zone,
      RelNode plan,
      RelDataType rowType) {
    this.query = new Query(name, topology, zone);
    this.plan = plan;
    this.rowType = rowType;
    this.width = rowType.getFieldCount();
  }

  /** The changes of any query, under no key. */
  public EventStream<Object, Change<Object[]>> changes() {
    return typed(new Lowering(query, plan, null).lower(plan, all())).select().changes();
  }

  /** Why rows change, or empty if they are only appended. */
  public String updates() {
    return new Lowering(query, plan, null).lower(plan, all()).feed().updates();
  }

  /** The names of the operators and constant sources that have been added. */
  public List<String> names() {
    return query.names();
  }

  /** Call once all operators have been added. */
  public void finish() {
    query.settleZone(Zones.matterTo(plan));
  }

  /** The key is the columns that the user chose, if any. */
  public Output in(OutputMode mode, @Nullable List<Integer> key) {
    Lowering lowering = new Lowering(query, plan, mode);
    RelNode top =
        plan instanceof Project project && !project.containsOver() ? project.getInput() : plan;
    if (top instanceof Sort sort && mode != OutputMode.APPEND && key == null) {
      return ordered(lowering, sort, mode);
    }
    if (top instanceof Sort sort && sort.fetch == null) {
      throw Positions.refuse(
          sort,
          "A stream cannot be sorted whole. Remove ORDER BY, or add a LIMIT and use OutputMode.COMPLETE");
    }
    Relation rows = typed(lowering.lower(plan, all()));
    if (mode == OutputMode.APPEND && !rows.feed().appends()) {
      throw new SqlException(
          rows.feed().updates()
              + ". As it is, the query cannot be in append mode: use OutputMode.UPDATE");
    }
    if (mode == OutputMode.COMPLETE
        && rows.feed().appends()
        && rows.identity() == null
        && key == null) {
      throw Positions.refuse(
          plan,
          "Complete mode would keep and repeat every record of a query that only appends. Aggregate it, or use OutputMode.APPEND");
    }
    return rows.feed().appends() && mode != OutputMode.COMPLETE
        ? appended(rows, key)
        : upserts(rows, key);
  }

  private Output appended(Relation rows, @Nullable List<Integer> key) {
    List<Integer> columns =
        key != null
            ? key
            : rows.identity() == null ? List.of() : requireNonNull(rows.identity()).fields();
    int[] picked = ints(columns);
    ValueFormat keys = ValueFormat.of(keyType(columns));
    EventStream<Object, Object[]> stream = rows.select().rows();
    return new Output(
        stream.keyBy(
            row -> picked.length == 0 ? null : pick(row, picked),
            Packed.immutable("", keys::writeColumns, keys::readColumns)),
        keyType(columns),
        false,
        false);
  }

  private Output upserts(Relation rows, @Nullable List<Integer> chosen) {
    RowFeed.Identity identity = rows.identity();
    List<Integer> key =
        chosen != null
            ? chosen
            : identity == null ? null : identity.fields().stream().distinct().sorted().toList();
    boolean inOrder =
        identity != null
            && identity.inOrder()
            && requireNonNull(key).containsAll(identity.fields());
    if (inOrder
        && rows.feed().form() == RowFeed.Form.REPLACE
        && Set.copyOf(key).equals(Set.copyOf(requireNonNull(identity).fields()))) {
      return new Output(replacing(rows, requireNonNull(key)), keyType(key), true, false);
    }
    RowFeed feed = rows.select();
    if (key == null) {
      RelDataType keyType =
          Types.FACTORY
              .builder()
              .addAll(rowType.getFieldList())
              .add("copy", NUMBER)
              .uniquify()
              .build();
      return new Output(
          keyed(
              SinkUpserts.numbered(feed, query.name("copies")),
              RowFeed.first(width + 1),
              feed.types(),
              true),
          keyType,
          true,
          false);
    }
    RowFeed byKey = inOrder ? feed : feed.keyBy(key);
    return new Output(
        keyed(
            inOrder ? feed.changes() : SinkUpserts.oneForEachKey(byKey, query.name("upserts")),
            key,
            feed.types(),
            false),
        keyType(key),
        true,
        false);
  }

  /** No state is needed where each row replaces the one with its key. */
  private EventStream<Object[], Object[]> replacing(Relation rows, List<Integer> key) {
    FusedSteps keys =
        new Relation(query, rows.feed(), List.of(), key.stream().map(rows.columns()::get).toList())
            .stage();
    Evaluation evaluation = Evaluation.of(rows);
    EventStream<Object[], Object> attempts =
        rows.feed().stream()
            .map(
                (k, value) ->
                    KeyValue.of(
                        requireNonNull(keys.apply(k, value, null)),
                        Objects.requireNonNullElse(evaluation.attempt(k, value, null), DELETED)));
    Staging.report(attempts);
    return attempts.mapValues(row -> row instanceof Object[] columns ? columns : DELETED);
  }

  /**
   * A change within a key is one upsert. If it is numbered, a row's last column is its key's alone.
   */
  private EventStream<Object[], Object[]> keyed(
      EventStream<Object, Change<Object[]>> changes,
      List<Integer> key,
      List<RelDataType> types,
      boolean numbered) {
    int[] picked = ints(key);
    ValueFormat keys =
        ValueFormat.ofRow(
            key.stream().map(column -> column < width ? types.get(column) : NUMBER).toList());
    return changes.flatMap(
        (unused, change) -> {
          Object[] oldKey = change.before() == null ? null : pick(change.before(), picked);
          if (change.after() == null) {
            return List.of(KeyValue.of(requireNonNull(oldKey), DELETED));
          }
          KeyValue<Object[], Object[]> row =
              KeyValue.of(
                  pick(change.after(), picked),
                  numbered ? Arrays.copyOf(change.after(), width) : change.after());
          return oldKey == null || keys.compare(oldKey, row.key()) == 0
              ? List.of(row)
              : List.of(KeyValue.of(oldKey, DELETED), row);
        });
  }

  /** Rows under their positions, from 1. In complete mode all come at each change, in order. */
  private Output ordered(Lowering lowering, Sort sort, OutputMode mode) {
    List<RexNode> columns =
        new ArrayList<>(
            plan instanceof Project project
                ? project.getProjects()
                : Types.REX.identityProjects(plan.getRowType()));
    Relation top = new Rankings(lowering).limit(sort, Plans.refs(columns), true);
    RexNode offset =
        Types.REX.makeBigintLiteral(
            BigDecimal.valueOf(sort.offset == null ? 0 : RexLiteral.intValue(sort.offset)));
    columns.add(
        Types.REX.makeCall(
            SqlStdOperatorTable.MINUS, top.column(sort.getRowType().getFieldCount()), offset));
    RowFeed feed = top.project(columns).select();
    EventStream<Object, Change<Object[]>> changes =
        mode == OutputMode.COMPLETE
            ? SinkUpserts.allInOrder(feed, query.name("result"))
            : feed.changes();
    return new Output(
        keyed(changes, List.of(width), feed.types(), true),
        Types.row(List.of("position"), List.of(NUMBER)),
        true,
        mode == OutputMode.COMPLETE);
  }

  private Relation typed(Relation rows) {
    return rows.project(
        IntStream.range(0, width)
            .mapToObj(i -> Lowering.cast(rows.column(i), rowType.getFieldList().get(i).getType()))
            .toList());
  }

  private ImmutableBitSet all() {
    return ImmutableBitSet.range(width);
  }

  private RelDataType keyType(List<Integer> columns) {
    return Types.FACTORY
        .builder()
        .addAll(columns.stream().map(rowType.getFieldList()::get).toList())
        .build();
  }

  private static int[] ints(List<Integer> columns) {
    return columns.stream().mapToInt(Integer::intValue).toArray();
  }

  private static Object[] pick(Object[] row, int[] columns) {
    Object[] key = new Object[columns.length];
    for (int i = 0; i < key.length; i++) {
      key[i] = row[columns[i]];
    }
    return key;
  }
}
