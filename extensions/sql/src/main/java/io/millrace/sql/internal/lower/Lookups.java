package io.millrace.sql.internal.lower;

import static java.util.Objects.requireNonNull;

import io.millrace.EventStream;
import io.millrace.Table;
import io.millrace.sql.internal.code.Field;
import io.millrace.sql.internal.code.FusedSteps;
import io.millrace.sql.internal.plan.AsOfJoin;
import io.millrace.sql.internal.plan.Plans;
import io.millrace.sql.internal.plan.Positions;
import io.millrace.sql.internal.row.KeyCodec;
import io.millrace.sql.internal.row.Packed;
import io.millrace.sql.internal.row.Packer;
import io.millrace.sql.internal.row.ValueFormat;
import io.millrace.state.Codec;
import io.millrace.windowing.Aggregator;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.util.ImmutableBitSet;
import org.jspecify.annotations.Nullable;

/**
 * Lowers the joins in which rows look their partners up: in static data, as of their time, or by a
 * foreign key.
 */
record Lookups(Lowering lowering) {
  /** Null unless one side is static, and its rows are never shown alone. */
  @Nullable Relation ofStaticSide(Join join, Pairing pairing) {
    for (boolean isLeft : new boolean[] {false, true}) {
      RelNode node = isLeft ? join.getLeft() : join.getRight();
      List<Object[]> rows = pairing.showsAlone(isLeft) ? null : lowering.constantRows(node);
      if (rows != null) {
        return inMemory(join, pairing, isLeft, rows);
      }
    }
    for (boolean isLeft : new boolean[] {false, true}) {
      if (!pairing.showsAlone(isLeft)
          && isPlainScan(join.getInput(isLeft ? 0 : 1))
          && !Lowering.isBounded(join.getInput(isLeft ? 1 : 0))) {
        return loaded(join, pairing, isLeft);
      }
    }
    return null;
  }

  Relation asOf(AsOfJoin join, ImmutableBitSet needed) {
    Query query = lowering.query;
    JoinCondition condition =
        JoinCondition.of(join.condition(), join.getLeft().getRowType().getFieldCount());
    Pairing pairing = new Pairing(join, join.kind(), condition, needed);
    Relation events =
        lowering.lower(
            join.getLeft(),
            Plans.refs(pairing.left.stored()).union(Plans.refs(List.of(join.time()))));
    Field.Lead lead = events.lead(join.time());
    if (!events.feed().appends() || lead == null || !lead.isExact() || lead.least() != 0) {
      throw Positions.refuse(
          join,
          "FOR SYSTEM_TIME AS OF takes the column that has the watermark, of a stream that is only appended to");
    }
    Relation versions =
        lowering
            .lower(join.getRight(), Plans.refs(pairing.right.stored()))
            .project(pairing.right.stored());
    RowFeed.Keying keying = keyingOf(versions, pairing);
    if (keying == null || versions.feed().form() != RowFeed.Form.TABLE) {
      throw Positions.refuse(
          join,
          "FOR SYSTEM_TIME AS OF needs a table with upsert(...) and a watermark, joined by = on all its key's columns, with their types");
    }
    RowFeed table = versions.apply();
    RowFeed rows = events.project(pairing.left.stored()).select();
    PairTest test = pairing.test(lowering.query);
    BiFunction<Object[], @Nullable Object, Object @Nullable []> joiner =
        joiner(pairing, test, table);
    int[] key = keying.fields().stream().mapToInt(Integer::intValue).toArray();
    EventStream.Branches<Object, Object[]> byKey =
        rows.rows().branch((unused, row) -> row != null && !pairing.hasNullKey.test(row));
    EventStream<Object, Object[]> results =
        byKey
            .matched()
            .keyBy(row -> KeyCodec.keyOf(row, key), keying.codec())
            .leftJoinAsOf(
                query.name("as-of"),
                requireNonNull(table.table()).get(),
                (row, found) -> joiner.apply(row, found.orElse(null)))
            .merge(byKey.rest().mapValues(row -> joiner.apply(row, null)));
    return pairing.relation(
        query,
        RowFeed.appending(
            PairTest.recover(test, results),
            pairing.fields(rows.fields(), RowFeed.untimed(table.fields()))),
        List.of());
  }

  /**
   * Null unless both sides are tables, joined on the right one's key. Then the engine sees to it
   * that a row which has changed its reference never shows the former partner again.
   */
  @Nullable Relation byForeignKey(Pairing pairing, Relation leftSide, Relation rightSide) {
    if (leftSide.feed().form() != RowFeed.Form.TABLE
        || rightSide.feed().form() != RowFeed.Form.TABLE
        || (pairing.kind != JoinRelType.INNER && pairing.kind != JoinRelType.LEFT)) {
      return null;
    }
    Relation rightRows =
        new Relation(
            rightSide.query(),
            rightSide.feed(),
            rightSide.conditions(),
            pairing.right.stored().stream().map(rightSide::onFields).toList());
    RowFeed.Keying keying = keyingOf(rightRows, pairing);
    if (keying == null) {
      return null;
    }
    RowFeed left =
        new Relation(
                leftSide.query(),
                leftSide.feed(),
                leftSide.conditions(),
                pairing.left.stored().stream().map(leftSide::onFields).toList())
            .apply();
    RowFeed right = rightRows.apply();
    PairTest test = pairing.test(lowering.query);
    BiFunction<Object[], @Nullable Object, Object @Nullable []> joiner =
        joiner(pairing, test, right);
    int[] key = keying.fields().stream().mapToInt(Integer::intValue).toArray();
    Table<Object, Object[]> results =
        requireNonNull(left.table())
            .get()
            .leftJoin(
                lowering.query.name("foreign-key"),
                requireNonNull(right.table()).get(),
                (unused, row) ->
                    pairing.hasNullKey.test((Object[]) row)
                        ? null
                        : KeyCodec.keyOf((Object[]) row, key),
                (row, found) -> joiner.apply((Object[]) row, found.orElse(null)));
    RowFeed feed =
        RowFeed.ofTable(
            RowFeed.Form.TABLE,
            PairTest.recoverTable(test, results),
            RowFeed.untimed(pairing.fields(left.fields(), right.fields())),
            left.updates());
    return pairing.relation(
        lowering.query, feed.keyed(left.keying()).identified(left.identity()), List.of());
  }

  /** Which of the join's keys make the table's own key, if they do. */
  private static RowFeed.@Nullable Keying keyingOf(Relation table, Pairing pairing) {
    RowFeed.Keying own = table.feed().keying();
    List<Integer> columns = own == null ? null : table.columnsOf(own.fields());
    return own == null
            || columns == null
            || !pairing.key().containsAll(columns)
            || pairing.condition.nullsMatch().contains(true)
        ? null
        : new RowFeed.Keying(columns, own.codec());
  }

  /** For a row that was found by some of the keys. It gives null for no result. */
  private BiFunction<Object[], @Nullable Object, Object @Nullable []> joiner(
      Pairing pairing, @Nullable PairTest test, RowFeed table) {
    ValueFormat keys = ValueFormat.ofRow(table.types().subList(0, pairing.key().size()));
    return (row, found) -> {
      List<Object[]> failures = new ArrayList<>(0);
      if (found instanceof Object[] partner
          && keys.compare(row, partner) == 0
          && (test == null || test.passes(row, partner, failures::add))) {
        return pairing.pair(row, partner);
      }
      Object[] alone = pairing.kind == JoinRelType.LEFT ? pairing.pair(row, null) : null;
      return failures.isEmpty() ? alone : PairTest.with(failures.get(0), alone);
    };
  }

  private Relation inMemory(Join join, Pairing pairing, boolean isLeft, List<Object[]> constants) {
    List<RexNode> stored = (isLeft ? pairing.left : pairing.right).stored();
    List<Field> given = Lowering.fieldsOf(join.getInput(isLeft ? 0 : 1), "static.");
    FusedSteps stage = FusedSteps.of(given, List.of(), stored, lowering.query.zone());
    ValueFormat keys = ValueFormat.ofRow(RexUtil.types(stored.subList(0, pairing.key().size())));
    Map<ByteBuffer, List<Object[]>> index = new HashMap<>();
    Packer contents = new Packer();
    ValueFormat whole = ValueFormat.ofRow(RexUtil.types(stored));
    for (Object[] constant : constants) {
      Object[] row = requireNonNull(stage.apply(null, constant, null));
      whole.write(contents, row);
      if (!pairing.hasNullKey.test(row)) {
        index
            .computeIfAbsent(ByteBuffer.wrap(keys.bytesOf(row)), unused -> new ArrayList<>())
            .add(row);
      }
    }
    RowFeed rows = probing(join, pairing, isLeft);
    PairTest test = pairing.test(lowering.query);
    BiFunction<Object[], List<Object[]>, List<Object[]>> matcher = matcher(pairing, test, isLeft);
    Function<Object @Nullable [], List<Object[]>> results =
        row ->
            row == null
                ? List.of()
                : matcher.apply(
                    row, index.getOrDefault(ByteBuffer.wrap(keys.bytesOf(row)), List.of()));
    List<Field> found =
        stored.stream()
            .map(column -> new Field(column.getType(), Codecs.meaning(column, given), null, null))
            .toList();
    List<Field> fields =
        isLeft ? pairing.fields(found, rows.fields()) : pairing.fields(rows.fields(), found);
    boolean unique =
        !isLeft
            && (!pairing.kind.projectsRight()
                || index.values().stream().allMatch(partners -> partners.size() == 1));
    RowFeed feed =
        rows.appends()
            ? rows.with(PairTest.recover(test, rows.rows().flatMapValues(results)), fields)
            : rows.with(
                    PairTest.recoverChanges(
                        test,
                        rows.changes()
                            .flatMapValues(
                                change ->
                                    PairTest.paired(
                                        results.apply(change.before()),
                                        results.apply(change.after())))),
                    fields)
                .selected(
                    Codecs.shorten(
                        rows.selection()
                            + " with static rows "
                            + UUID.nameUUIDFromBytes(contents.toArray())
                            + pairing.meaning(fields)));
    return pairing.relation(
        lowering.query,
        feed.keyed(isLeft ? null : rows.keying()).identified(unique ? rows.identity() : null),
        List.of());
  }

  /** A bounded source is read into state first, and the stream waits for that. */
  private Relation loaded(Join join, Pairing pairing, boolean isLeft) {
    List<RexNode> stored = (isLeft ? pairing.left : pairing.right).stored();
    RowFeed table =
        lowering.lower(join.getInput(isLeft ? 0 : 1), Plans.refs(stored)).project(stored).select();
    RowFeed rows = probing(join, pairing, isLeft);
    if (!table.appends() || !rows.appends()) {
      return new Joins(lowering)
          .regular(join, pairing, isLeft ? table : rows, isLeft ? rows : table);
    }
    Codec<Object> keys = Joins.keyCodec(rows, pairing);
    Codec<List<Object[]>> lists = Codecs.lists(table, "static rows");
    Codec<List<Object[]>> growing =
        new Packed<>(
            lists.format(),
            (out, list) -> out.putBytes(lists.encode(list)),
            in -> new ArrayList<>(lists.decode(in.getBytes())),
            ArrayList::new);
    String name = lowering.query.name("static-join");
    Table<Object, List<Object[]>> partners =
        table
            .keyBy(pairing.key(), keys)
            .rows()
            .filter((key, row) -> row != null && !pairing.hasNullKey.test(row))
            .aggregate(
                name + "-rows",
                Aggregator.<Object[], List<Object[]>>of(
                    growing,
                    ArrayList::new,
                    (list, row) -> {
                      list.add(row);
                      return list;
                    }))
            .withValueCodec(lists);
    PairTest test = pairing.test(lowering.query);
    BiFunction<Object[], List<Object[]>, List<Object[]>> matcher = matcher(pairing, test, isLeft);
    EventStream<Object, Object[]> results =
        rows.keyBy(pairing.key(), keys)
            .rows()
            .leftJoinLatest(
                name, partners, (row, found) -> matcher.apply(row, found.orElse(List.of())))
            .flatMapValues(all -> all);
    List<Field> found = RowFeed.untimed(table.fields());
    return pairing.relation(
        lowering.query,
        RowFeed.appending(
            PairTest.recover(test, results),
            isLeft ? pairing.fields(found, rows.fields()) : pairing.fields(rows.fields(), found)),
        List.of());
  }

  /** The rows of the side that is not static. */
  private RowFeed probing(Join join, Pairing pairing, boolean staticIsLeft) {
    List<RexNode> stored = (staticIsLeft ? pairing.right : pairing.left).stored();
    return lowering
        .lower(join.getInput(staticIsLeft ? 1 : 0), Plans.refs(stored))
        .project(stored)
        .select();
  }

  /** A row's results, given the static rows that have its key. */
  private BiFunction<Object[], List<Object[]>, List<Object[]>> matcher(
      Pairing pairing, @Nullable PairTest test, boolean staticIsLeft) {
    boolean showsAlone = pairing.showsAlone(!staticIsLeft);
    return (row, candidates) -> {
      List<Object[]> results = new ArrayList<>(1);
      boolean matched = false;
      for (Object[] candidate : candidates) {
        Object[] left = staticIsLeft ? candidate : row;
        Object[] right = staticIsLeft ? row : candidate;
        if (test == null || test.passes(left, right, results::add)) {
          matched = true;
          if (!pairing.kind.projectsRight()) {
            break;
          }
          results.add(pairing.pair(left, right));
        }
      }
      if (showsAlone && matched == (pairing.kind == JoinRelType.SEMI)) {
        results.add(staticIsLeft ? pairing.pair(null, row) : pairing.pair(row, null));
      }
      return results;
    };
  }

  private static boolean isPlainScan(RelNode node) {
    return node instanceof TableScan
        ? Lowering.isBounded(node)
        : (node instanceof Filter || node instanceof Project) && isPlainScan(node.getInput(0));
  }
}
