package io.millrace.sql.internal.lower;

import io.millrace.process.KeyValue;
import io.millrace.process.KeyedState;
import io.millrace.process.MapState;
import io.millrace.process.ProcessContext;
import io.millrace.sql.internal.row.Packed;
import io.millrace.sql.internal.row.ValueFormat;
import io.millrace.state.Codec;
import java.util.List;

/** The rows that one side of a regular join has with the key at hand. */
interface Bag {
  @FunctionalInterface
  interface Visitor {
    /** Returns the row's new number of partners. */
    long visit(Object[] row, long copies, long partners);
  }

  /** A list if nothing in it ever changes, since that needs no sorted index. */
  static Bag of(String name, RowFeed rows, String meaning, boolean countsPartners) {
    ValueFormat format = ValueFormat.ofRow(rows.types());
    String described = "SQL rows " + Codecs.describe(rows) + " in a " + meaning;
    Codec<Object[]> codec = Packed.immutable(described, format::writeColumns, format::readColumns);
    return rows.appends() && !countsPartners
        ? new GrowingBag(name, described, format)
        : new Counted(KeyedState.map(name, codec, Counts.CODEC));
  }

  List<KeyedState<?>> states();

  /** Must be called between an addition and the next commit. */
  default void settle(ProcessContext<?> context) {}

  void add(ProcessContext<?> context, Object[] row, long partners);

  /** Says whether it had the row. */
  boolean remove(ProcessContext<?> context, Object[] row);

  void visit(ProcessContext<?> context, Visitor visitor);

  record Counts(long copies, long partners) {
    static final Codec<Counts> CODEC =
        Packed.immutable(
            "SQL copies and partners",
            (out, counts) -> out.putLong(counts.copies).putLong(counts.partners),
            in -> new Counts(in.getLong(), in.getLong()));
  }

  record Counted(KeyedState<MapState<Object[], Counts>> state) implements Bag {
    @Override
    public List<KeyedState<?>> states() {
      return List.of(state);
    }

    @Override
    public void add(ProcessContext<?> context, Object[] row, long partners) {
      MapState<Object[], Counts> rows = context.state(state);
      rows.put(row, new Counts(rows.get(row).map(Counts::copies).orElse(0L) + 1, partners));
    }

    @Override
    public boolean remove(ProcessContext<?> context, Object[] row) {
      MapState<Object[], Counts> rows = context.state(state);
      Counts counts = rows.get(row).orElse(null);
      if (counts != null && counts.copies() > 1) {
        rows.put(row, new Counts(counts.copies() - 1, counts.partners()));
      } else if (counts != null) {
        rows.remove(row);
      }
      return counts != null;
    }

    @Override
    public void visit(ProcessContext<?> context, Visitor visitor) {
      MapState<Object[], Counts> rows = context.state(state);
      for (KeyValue<Object[], Counts> entry : rows) {
        Counts counts = entry.value();
        long partners = visitor.visit(entry.key(), counts.copies(), counts.partners());
        if (partners != counts.partners()) {
          rows.put(entry.key(), new Counts(counts.copies(), partners));
        }
      }
    }
  }
}
