package io.millrace.sql.internal.lower;

import static java.util.Objects.requireNonNull;

import io.millrace.process.Change;
import io.millrace.process.KeyedState;
import io.millrace.process.ProcessContext;
import io.millrace.process.Processor;
import io.millrace.process.ValueState;
import io.millrace.sql.internal.row.Packed;
import io.millrace.sql.internal.row.ValueFormat;
import io.millrace.state.Codec;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.calcite.rel.core.JoinRelType;
import org.jspecify.annotations.Nullable;

/**
 * A join without bounds in time, which keeps both sides. A row costs as much as the other side has
 * rows with its key; in a semi or anti join on keys alone, only when it is its key's first or last.
 */
final class RegularJoin implements Processor<Object, RegularJoin.Sided, Change<Object[]>> {
  record Sided(boolean isLeft, Change<Object[]> change) {}

  /** How many rows each side has with one key. */
  private record Sizes(long left, long right) {}

  private final Pairing pairing;
  private final @Nullable PairTest test;
  private final Bag left;
  private final Bag right;
  private final Codec<Sided> inputCodec;
  private final Consumer<ProcessContext<Change<Object[]>>> settle;

  /** Without a test, all rows of a side have as many partners as the other side has rows. */
  private final @Nullable KeyedState<ValueState<Sizes>> sizes;

  /** The rest describes the test, on which stored counts of partners depend. */
  RegularJoin(
      Pairing pairing, RowFeed leftRows, RowFeed rightRows, @Nullable PairTest test, String rest) {
    this.pairing = pairing;
    this.test = test;
    boolean inner = pairing.kind == JoinRelType.INNER;
    String meaning =
        pairing.kind.lowerName + " join on " + pairing.condition.nullsMatch() + (inner ? "" : rest);
    this.left = Bag.of("left", leftRows, meaning, test != null && pairing.showsAlone(true));
    this.right = Bag.of("right", rightRows, meaning, test != null && pairing.showsAlone(false));
    this.settle =
        context -> {
          left.settle(context);
          right.settle(context);
        };
    this.sizes =
        test != null || inner
            ? null
            : KeyedState.value(
                "sizes",
                Packed.<Sizes>immutable(
                    "SQL sizes",
                    (out, both) -> out.putLong(both.left()).putLong(both.right()),
                    in -> new Sizes(in.getLong(), in.getLong())));
    ValueFormat lefts = ValueFormat.ofRow(leftRows.types());
    ValueFormat rights = ValueFormat.ofRow(rightRows.types());
    this.inputCodec =
        Packed.immutable(
            "SQL changes " + Codecs.describe(leftRows) + " or " + Codecs.describe(rightRows),
            (out, sided) ->
                Codecs.write(
                    out.put(sided.isLeft() ? 0 : 1),
                    sided.isLeft() ? lefts : rights,
                    sided.change()),
            in ->
                in.get() == 0
                    ? new Sided(true, Codecs.read(in, lefts))
                    : new Sided(false, Codecs.read(in, rights)));
  }

  Codec<Sided> inputCodec() {
    return inputCodec;
  }

  KeyedState<?>[] states() {
    return Stream.of(left.states().stream(), right.states().stream(), Stream.ofNullable(sizes))
        .flatMap(each -> each)
        .toArray(KeyedState<?>[]::new);
  }

  @Override
  public void onRecord(Object key, Sided record, ProcessContext<Change<Object[]>> context) {
    new Step(record.isLeft(), record.change(), context).run();
  }

  /**
   * One change of one side. Its two rows go through together, so that a result changes in one step
   * too.
   */
  private final class Step implements Bag.Visitor {
    private final boolean isLeft;
    private final ProcessContext<Change<Object[]>> context;
    private final Object @Nullable [] after;
    private Object @Nullable [] before;
    private long ownSize;
    private long partnersBefore;
    private long partnersAfter;

    Step(boolean isLeft, Change<Object[]> change, ProcessContext<Change<Object[]>> context) {
      this.isLeft = isLeft;
      this.context = context;
      this.before = change.before();
      this.after = change.after();
    }

    void run() {
      if (!pairing.hasNullKey.test(after == null ? requireNonNull(before) : after)) {
        Bag own = isLeft ? left : right;
        boolean stores = isLeft || test != null || pairing.kind.projectsRight();
        // An operator that is added to a running application hears of rows that it never had.
        if (before != null && stores && !own.remove(context, before)) {
          before = null;
        }
        if (sizes == null || resize(context.state(sizes))) {
          (isLeft ? right : left).visit(context, this);
        }
        if (after != null && stores) {
          own.add(context, after, partnersAfter);
          context.defer(settle);
        }
      }
      if (pairing.showsAlone(isLeft)) {
        emit(
            before != null && isAlone(partnersBefore) ? pair(before, null) : null,
            after != null && isAlone(partnersAfter) ? pair(after, null) : null,
            1);
      }
    }

    /** Says whether the other side's rows have to be visited. */
    private boolean resize(ValueState<Sizes> state) {
      Sizes both = state.get().orElse(new Sizes(0, 0));
      ownSize = isLeft ? both.left() : both.right();
      long otherSize = isLeft ? both.right() : both.left();
      long size = Math.max(0, ownSize + (after == null ? 0 : 1) - (before == null ? 0 : 1));
      if (size + otherSize == 0) {
        state.clear();
      } else if (size != ownSize) {
        state.set(isLeft ? new Sizes(size, otherSize) : new Sizes(otherSize, size));
      }
      partnersBefore = otherSize;
      partnersAfter = otherSize;
      return otherSize > 0
          && (pairing.kind.projectsRight() || (!isLeft && (ownSize == 0) != (size == 0)));
    }

    @Override
    public long visit(Object[] other, long copies, long partners) {
      Object[] lost = matches(before, other, PairTest.UNREPORTED) ? before : null;
      Object[] gained = matches(after, other, this::report) ? after : null;
      if (test != null) {
        partnersBefore += lost == null ? 0 : copies;
        partnersAfter += gained == null ? 0 : copies;
      }
      long had = test == null ? ownSize : partners;
      long has = had + (gained == null ? 0 : 1) - (lost == null ? 0 : 1);
      Object[] gone = lost != null && pairing.kind.projectsRight() ? pair(lost, other) : null;
      Object[] come = gained != null && pairing.kind.projectsRight() ? pair(gained, other) : null;
      if (pairing.showsAlone(!isLeft) && isAlone(had) != isAlone(has)) {
        gone = isAlone(had) ? pair(null, other) : gone;
        come = isAlone(has) ? pair(null, other) : come;
      }
      emit(gone, come, copies);
      return test != null && pairing.showsAlone(!isLeft) ? has : partners;
    }

    private boolean matches(Object @Nullable [] own, Object[] other, Consumer<Object[]> failed) {
      return own != null
          && (test == null
              || (isLeft ? test.passes(own, other, failed) : test.passes(other, own, failed)));
    }

    private void report(Object[] failure) {
      emit(null, failure, 1);
    }

    /** Whether a row with so many partners is in the result by itself. */
    private boolean isAlone(long partners) {
      return (partners > 0) == (pairing.kind == JoinRelType.SEMI);
    }

    private Object[] pair(Object @Nullable [] own, Object @Nullable [] other) {
      return isLeft ? pairing.pair(own, other) : pairing.pair(other, own);
    }

    private void emit(Object @Nullable [] gone, Object @Nullable [] come, long copies) {
      for (long i = 0; i < copies && (gone != null || come != null); i++) {
        context.emit(new Change<>(gone, come));
      }
    }
  }
}
