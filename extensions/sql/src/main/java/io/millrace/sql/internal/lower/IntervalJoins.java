package io.millrace.sql.internal.lower;

import static java.util.Objects.requireNonNull;

import io.millrace.EventStream;
import io.millrace.joins.Within;
import io.millrace.process.KeyValue;
import io.millrace.sql.internal.code.Field;
import io.millrace.sql.internal.code.Reader;
import io.millrace.sql.internal.row.KeyCodec;
import io.millrace.state.Codec;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.jspecify.annotations.Nullable;

/**
 * Joins two streams whose condition bounds their event times against each other. Results are final,
 * and state expires.
 */
record IntervalJoins(Query query, Pairing pairing, Bounds bounds) {
  /**
   * How far a right row's event time may lie before and after a left one's.
   *
   * @param rest the conditions that the keys and these bounds do not imply
   */
  record Bounds(long before, long after, List<RexNode> rest) {}

  /** Null unless there is a bound each way. */
  static @Nullable Bounds bounds(
      JoinCondition condition, Relation left, Relation right, int leftWidth) {
    List<Gap> gaps = new ArrayList<>();
    for (int i = 0; i < condition.leftKeys().size(); i++) {
      gaps.add(
          Gap.of(
              null,
              new JoinCondition.Comparison(
                  condition.leftKeys().get(i), SqlKind.EQUALS, condition.rightKeys().get(i)),
              left,
              right));
    }
    condition
        .rest()
        .forEach(
            part ->
                gaps.add(Gap.of(part, JoinCondition.Comparison.of(part, leftWidth), left, right)));
    // The engine's bounds always include a gap of zero.
    long least = Math.min(0, gaps.stream().mapToLong(Gap::least).max().orElse(Long.MIN_VALUE));
    long most = Math.max(0, gaps.stream().mapToLong(Gap::most).min().orElse(Long.MAX_VALUE));
    if (least == Long.MIN_VALUE || most == Long.MAX_VALUE) {
      return null;
    }
    return new Bounds(
        -least,
        most,
        gaps.stream()
            .filter(gap -> !gap.exact() || gap.least() > least || gap.most() < most)
            .map(Gap::condition)
            .filter(Objects::nonNull)
            .toList());
  }

  /** What one condition allows for the right event time less the left; exact if it asks no more. */
  private record Gap(@Nullable RexNode condition, long least, long most, boolean exact) {
    static Gap of(
        @Nullable RexNode condition,
        JoinCondition.@Nullable Comparison compared,
        Relation left,
        Relation right) {
      Gap any = new Gap(condition, Long.MIN_VALUE, Long.MAX_VALUE, false);
      Field.Lead l = compared == null ? null : left.lead(compared.left());
      Field.Lead r = compared == null ? null : right.lead(compared.right());
      if (compared == null
          || l == null
          || r == null
          || compared.left().getType().getSqlTypeName()
              != compared.right().getType().getSqlTypeName()) {
        return any;
      }
      long least = l.least() - r.most();
      long most = l.most() - r.least();
      return switch (compared.kind()) {
        case EQUALS -> new Gap(condition, least, most, least == most);
        case LESS_THAN_OR_EQUAL -> new Gap(condition, least, Long.MAX_VALUE, least == most);
        case LESS_THAN -> new Gap(condition, least + 1, Long.MAX_VALUE, least == most);
        case GREATER_THAN_OR_EQUAL -> new Gap(condition, Long.MIN_VALUE, most, least == most);
        case GREATER_THAN -> new Gap(condition, Long.MIN_VALUE, most - 1, least == most);
        default -> any;
      };
    }
  }

  Relation join(RowFeed leftRows, RowFeed rightRows) {
    RowFeed left = leftRows.keyBy(pairing.key(), Joins.keyCodec(leftRows, pairing));
    RowFeed right = rightRows.keyBy(pairing.key(), requireNonNull(left.keying()).codec());
    List<Field> fields =
        pairing.fields(
            left.fields().stream().map(field -> field.afterDelay(bounds.after())).toList(),
            right.fields().stream().map(field -> field.afterDelay(bounds.before())).toList());
    String name = query.name("interval-join");
    RowFeed.Identity identity = pairing.identity(left.identity(), right.identity());
    if (pairing.kind == JoinRelType.INNER) {
      RowFeed results = inner(name, left, right, fields).keyed(left.keying());
      return pairing.relation(query, results.identified(identity), pairing.restOn(fields));
    }
    if (bounds.rest().isEmpty()) {
      RowFeed results =
          RowFeed.appending(direct(name, left, right), fields)
              .keyed(pairing.kind.generatesNullsOnLeft() ? null : left.keying());
      return pairing.relation(query, results.identified(identity), pairing.restOn(fields));
    }
    return pairing.relation(
        query,
        RowFeed.appending(tested(name, left, right), fields).identified(identity),
        List.of());
  }

  /** Both rows of a pair have the record's key, so neither stores it. */
  private RowFeed inner(String name, RowFeed left, RowFeed right, List<Field> fields) {
    int keys = pairing.key().size();
    List<Field> reading = new ArrayList<>(fields);
    for (int index : pairing.key()) {
      Reader reader = (key, value, about) -> KeyCodec.column(requireNonNull(key), index, keys);
      for (int field : List.of(index, left.fields().size() + index)) {
        reading.set(field, fields.get(field).withReader(reader));
      }
    }
    return RowFeed.appending(
        left.rows()
            .withValueCodec(Codecs.rowsWithout(keys, left))
            .join(
                name,
                right.rows().withValueCodec(Codecs.rowsWithout(keys, right)),
                within(),
                Pairing::concat),
        reading);
  }

  private EventStream<Object, Object[]> direct(String name, RowFeed left, RowFeed right) {
    EventStream<Object, Object[]> l = matchable(left, true);
    EventStream<Object, Object[]> r = matchable(right, false);
    Within within = within();
    EventStream<Object, Object[]> results =
        switch (pairing.kind) {
          case LEFT -> l.leftJoin(name, r, within, (a, b) -> pairing.pair(a, b.orElse(null)));
          case RIGHT -> l.rightJoin(name, r, within, (a, b) -> pairing.pair(a.orElse(null), b));
          case FULL ->
              l.outerJoin(name, r, within, (a, b) -> pairing.pair(a.orElse(null), b.orElse(null)));
          case SEMI -> l.semiJoin(name, r, within).mapValues(row -> pairing.pair(row, null));
          case ANTI -> l.antiJoin(name, r, within).mapValues(row -> pairing.pair(row, null));
          default -> throw new IllegalStateException("not an outer, semi or anti join");
        };
    Predicate<Object[]> hasNullKey = pairing.hasNullKey;
    if (pairing.showsAlone(true) && pairing.kind != JoinRelType.SEMI) {
      results =
          results.merge(
              left.rows().mapValues(row -> hasNullKey.test(row) ? pairing.pair(row, null) : null));
    }
    return pairing.showsAlone(false)
        ? results.merge(
            right.rows().mapValues(row -> hasNullKey.test(row) ? pairing.pair(null, row) : null))
        : results;
  }

  /**
   * The engine cannot tell which pairs pass the test, so a second join looks for each row among
   * those.
   */
  private EventStream<Object, Object[]> tested(String name, RowFeed left, RowFeed right) {
    PairTest test = requireNonNull(pairing.test(query));
    EventStream<Object, KeyValue<Object[], Object[]>> pairs =
        matchable(left, true)
            .join(name, matchable(right, false), within(), KeyValue::of)
            .mapValues(pair -> test.passes(pair.key(), pair.value()) ? pair : null);
    List<EventStream<Object, Object[]>> results = new ArrayList<>();
    if (pairing.kind.projectsRight()) {
      results.add(pairs.mapValues(pair -> Pairing.concat(pair.key(), pair.value())));
    }
    if (pairing.showsAlone(true)) {
      results.add(
          alone(name + "-left", left, pairs.mapValues(pair -> pair.key()), bounds.after())
              .mapValues(row -> pairing.pair(row, null)));
    }
    if (pairing.showsAlone(false)) {
      results.add(
          alone(name + "-right", right, pairs.mapValues(pair -> pair.value()), bounds.before())
              .mapValues(row -> pairing.pair(null, row)));
    }
    return results.stream().reduce(EventStream::merge).orElseThrow();
  }

  private EventStream<Object, Object[]> alone(
      String name, RowFeed side, EventStream<Object, Object[]> paired, long millis) {
    List<Integer> whole = RowFeed.first(side.fields().size());
    Codec<Object> keys = new KeyCodec(side.types());
    EventStream<Object, Object[]> rows = side.keyBy(whole, keys).rows();
    EventStream<Object, Object[]> found =
        RowFeed.appending(paired, side.fields()).keyBy(whole, keys).rows();
    Within within = Within.after(Duration.ofMillis(millis));
    return pairing.kind == JoinRelType.SEMI
        ? rows.semiJoin(name, found, within)
        : rows.antiJoin(name, found, within);
  }

  private EventStream<Object, Object[]> matchable(RowFeed side, boolean isLeft) {
    Predicate<Object[]> hasNullKey = pairing.hasNullKey;
    return pairing.showsAlone(isLeft)
        ? side.rows().filter((key, row) -> row != null && !hasNullKey.test(row))
        : side.rows();
  }

  private Within within() {
    return Within.before(Duration.ofMillis(bounds.before()))
        .andAfter(Duration.ofMillis(bounds.after()));
  }
}
