package io.millrace.sql.internal.lower;

import static java.util.Objects.requireNonNull;

import io.millrace.EventStream;
import io.millrace.Table;
import io.millrace.process.Change;
import io.millrace.process.KeyValue;
import io.millrace.sql.internal.code.Field;
import io.millrace.sql.internal.row.KeyCodec;
import io.millrace.sql.internal.row.ValueFormat;
import io.millrace.state.Codec;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.calcite.rel.type.RelDataType;
import org.jspecify.annotations.Nullable;

/**
 * A stream of the engine that carries a relation's rows, and what is known of them.
 *
 * @param keying null unless the stream's key is made of fields
 * @param identity null unless some fields are known to tell the rows apart
 * @param updates why the rows change, with the place and the fix; empty for {@code APPEND}
 * @param selection the filters that changes have passed. A row must be retracted if it was added,
 *     so these are part of what later state means.
 * @param table the same rows as a table, in the forms that have one
 */
record RowFeed(
    Form form,
    EventStream<Object, Object> stream,
    List<Field> fields,
    @Nullable Keying keying,
    @Nullable Identity identity,
    String updates,
    String selection,
    @Nullable Supplier<Table<Object, Object>> table) {

  enum Form {
    /** Each value is a row that stays. */
    APPEND,
    /** Each value replaces the row of the same identity. None is deleted. */
    REPLACE,
    /** The rows of a table, which may be deleted. */
    TABLE,
    /**
     * Each value is a {@link Change} of arrays. A row's retraction takes the same way through the
     * tasks as its addition, so it never comes first.
     */
    CHANGES
  }

  /** The stream's key is {@link KeyCodec#keyOf} these fields. */
  record Keying(List<Integer> fields, Codec<Object> codec) {}

  /**
   * Fields in which no two rows agree.
   *
   * @param inOrder whether all changes of one identity come from one task, and never overlap
   */
  record Identity(List<Integer> fields, boolean inOrder) {}

  static RowFeed appending(EventStream<?, ?> rows, List<Field> fields) {
    return new RowFeed(Form.APPEND, erase(rows), fields, null, null, "", "", null);
  }

  static RowFeed changing(EventStream<?, ?> changes, List<Field> fields, String why) {
    return new RowFeed(Form.CHANGES, erase(changes), untimed(fields), null, null, why, "", null);
  }

  /** What a processor emits, which if it only ever adds rows needs no retractions. */
  static RowFeed of(EventStream<Object, Change<Object[]>> changes, List<Field> fields, String why) {
    return why.isEmpty()
        ? appending(changes.mapValues(change -> change.after()), fields)
        : changing(changes, fields, why);
  }

  static RowFeed ofTable(Form form, Table<?, ?> rows, List<Field> fields, String why) {
    @SuppressWarnings("unchecked")
    Table<Object, Object> table = (Table<Object, Object>) rows;
    return new RowFeed(form, table.toStream(), fields, null, null, why, "", () -> table);
  }

  RowFeed keyed(@Nullable Keying other) {
    return new RowFeed(form, stream, fields, other, identity, updates, selection, table);
  }

  RowFeed identified(@Nullable Identity other) {
    return new RowFeed(form, stream, fields, keying, other, updates, selection, table);
  }

  RowFeed selected(String other) {
    return new RowFeed(form, stream, fields, keying, identity, updates, other, table);
  }

  RowFeed with(EventStream<?, ?> other, List<Field> otherFields) {
    return new RowFeed(
        form, erase(other), otherFields, keying, identity, updates, selection, table);
  }

  boolean appends() {
    return form == Form.APPEND;
  }

  List<RelDataType> types() {
    return fields.stream().map(Field::type).toList();
  }

  /** The values of a feed in the form {@code APPEND} that {@link Relation#select} has made. */
  @SuppressWarnings("unchecked")
  EventStream<Object, Object[]> rows() {
    return ((EventStream<Object, Object[]>) (EventStream<Object, ?>) stream)
        .withValueCodec(Codecs.rows(this));
  }

  /** The same for either form. */
  @SuppressWarnings("unchecked")
  EventStream<Object, Change<Object[]>> changes() {
    EventStream<Object, Change<Object[]>> changes =
        appends()
            ? rows().mapValues(row -> new Change<>(null, row))
            : (EventStream<Object, Change<Object[]>>) (EventStream<Object, ?>) stream;
    return changes.withValueCodec(Codecs.changes(this));
  }

  /** Keyed by some fields. A change that moves a row to another key becomes two. */
  RowFeed keyBy(List<Integer> key) {
    return keyBy(
        key,
        keying != null && keying.fields().equals(key)
            ? keying.codec()
            : new KeyCodec(key.stream().map(types()::get).toList()));
  }

  RowFeed keyBy(List<Integer> key, Codec<Object> codec) {
    Keying wanted = new Keying(key, codec);
    if (wanted.equals(keying)) {
      return with(stream.withKeyCodec(codec), fields);
    }
    int[] columns = key.stream().mapToInt(Integer::intValue).toArray();
    if (appends()) {
      return with(rows().keyBy(row -> KeyCodec.keyOf(row, columns), codec), fields).keyed(wanted);
    }
    ValueFormat[] formats =
        key.stream().map(types()::get).map(ValueFormat::of).toArray(ValueFormat[]::new);
    EventStream<Object, Change<Object[]>> moved =
        changes()
            .flatMap(
                (unused, change) -> {
                  Object[] before = change.before();
                  Object[] after = change.after();
                  if (before == null || after == null || agree(before, after, columns, formats)) {
                    return List.of(
                        KeyValue.of(
                            KeyCodec.keyOf(after == null ? requireNonNull(before) : after, columns),
                            change));
                  }
                  // Adding first keeps a row that merely moves from being deleted on its way.
                  return List.of(
                      KeyValue.of(KeyCodec.keyOf(after, columns), new Change<>(null, after)),
                      KeyValue.of(KeyCodec.keyOf(before, columns), new Change<>(before, null)));
                });
    return with(moved.withKeyCodec(codec), fields).keyed(wanted);
  }

  /** With event times moved forward until a field has an exact lead. */
  RowFeed timedBy(int field) {
    Field.Lead lead = requireNonNull(fields.get(field).time());
    if (lead.isExact()) {
      return this;
    }
    List<Field> moved =
        new ArrayList<>(
            fields.stream().map(each -> each.afterDelay(lead.most() - lead.least())).toList());
    moved.set(field, fields.get(field).withTime(Field.Lead.exactly(lead.least(), lead.ofWindow())));
    return with(
        rows().postpone(row -> Instant.ofEpochMilli((Long) row[field] - lead.least())), moved);
  }

  /** The one of these fields, if any, that bounds a window and so makes its rows final. */
  Optional<Integer> closingField(List<Integer> among) {
    return among.stream()
        .filter(
            field ->
                appends()
                    && fields.get(field).time() != null
                    && requireNonNull(fields.get(field).time()).ofWindow())
        .min(
            Comparator.comparing(
                field ->
                    requireNonNull(fields.get(field).time()).most()
                        - requireNonNull(fields.get(field).time()).least()));
  }

  static List<Field> untimed(List<Field> fields) {
    return fields.stream().map(field -> field.withTime(null)).toList();
  }

  static List<Integer> first(int count) {
    return IntStream.range(0, count).boxed().toList();
  }

  @SuppressWarnings("unchecked") // The form and the fields say what a feed's keys and values are.
  static EventStream<Object, Object> erase(EventStream<?, ?> stream) {
    return (EventStream<Object, Object>) stream;
  }

  private static boolean agree(Object[] a, Object[] b, int[] columns, ValueFormat[] formats) {
    for (int i = 0; i < columns.length; i++) {
      if (formats[i].compare(a[columns[i]], b[columns[i]]) != 0) {
        return false;
      }
    }
    return true;
  }
}
