package io.millrace.sql.internal.lower;

import static java.util.Objects.requireNonNull;

import io.millrace.EventStream;
import io.millrace.OutputMode;
import io.millrace.Table;
import io.millrace.process.KeyValue;
import io.millrace.sql.internal.code.Field;
import io.millrace.sql.internal.plan.Positions;
import io.millrace.sql.internal.row.KeyCodec;
import io.millrace.sql.internal.row.Packed;
import io.millrace.sql.internal.row.Packer;
import io.millrace.sql.internal.row.Types;
import io.millrace.state.Codec;
import io.millrace.windowing.WindowResult;
import io.millrace.windowing.Windows;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.calcite.rel.RelNode;

/**
 * Aggregates in the engine's windows, so that groups close and leave the state.
 *
 * @param early whether rows are shown before they are final
 */
record WindowedGroups(Query query, RelNode node, boolean early) {
  /** One for each time, which is all that a key with a window's bound in it needs. */
  static final Windows INSTANTS = Windows.tumbling(Duration.ofMillis(1));

  /**
   * The results, followed by the window's three columns and by whether any row counted.
   *
   * @param lead how far the windows' time column lies ahead of event time
   */
  RowFeed aggregate(
      RowFeed rows,
      Folds folds,
      List<Field> results,
      Windows windows,
      long lead,
      List<Field> bounds) {
    Windows shifted =
        windows instanceof Windows.Hopping hopping
            ? hopping.withOffset(
                Duration.ofMillis(
                    Math.floorMod(hopping.offsetMillis() - lead, hopping.slideMillis())))
            : windows;
    Field.Lead end = Field.Lead.exactly(lead + 1, true);
    Field.Lead start =
        windows instanceof Windows.Fixed fixed
            ? end.plus(
                -Expansions.longestMillis(fixed),
                windows instanceof Windows.Hopping hopping ? -hopping.sizeMillis() : 0)
            : null;
    List<Field> fields =
        new ArrayList<>(readers(RowFeed.untimed(results), folds, WindowedGroups::totals));
    fields.add(
        bounds
            .get(0)
            .withTime(start)
            .withReader((key, value, about) -> window(value).start().toEpochMilli() + lead));
    fields.add(
        bounds
            .get(1)
            .withTime(end)
            .withReader((key, value, about) -> window(value).end().toEpochMilli() + lead));
    fields.add(
        bounds
            .get(2)
            .withTime(end.plus(-1, -1))
            .withReader((key, value, about) -> window(value).end().toEpochMilli() + lead - 1));
    fields.add(
        new Field(
            Types.of(boolean.class),
            "live",
            (key, value, about) -> totals(value).rows() > 0,
            null));
    int keys = results.size() - folds.calls.size();
    return run(
        rows,
        folds,
        shifted,
        fields,
        Stream.concat(RowFeed.first(keys).stream(), Stream.of(results.size())).toList());
  }

  /** For rows whose key holds a field with an exact lead. */
  RowFeed byClosingKey(RowFeed rows, Folds folds, List<Field> results) {
    int keys = results.size() - folds.calls.size();
    List<Field> timed =
        Stream.concat(rows.fields().subList(0, keys).stream(), results.stream().skip(keys))
            .toList();
    return run(
        rows, folds, INSTANTS, readers(timed, folds, WindowedGroups::totals), RowFeed.first(keys));
  }

  /** Fields that read the keys from a record's key, and finish the calls from its value. */
  static List<Field> readers(List<Field> results, Folds folds, Function<Object, Totals> totals) {
    int keys = results.size() - folds.calls.size();
    return IntStream.range(0, results.size())
        .mapToObj(
            i ->
                results
                    .get(i)
                    .withReader(
                        i < keys
                            ? (key, value, about) -> KeyCodec.column(requireNonNull(key), i, keys)
                            : (key, value, about) ->
                                Folds.defined(folds.result(totals.apply(value), i - keys))))
        .toList();
  }

  private RowFeed run(
      RowFeed rows, Folds folds, Windows windows, List<Field> fields, List<Integer> identity) {
    EventStream<Object, WindowResult<Totals>> results =
        rows.rows()
            .window(windows)
            .aggregate(query.name("windows"), folds.aggregator())
            .toStream(early ? OutputMode.UPDATE : OutputMode.APPEND);
    RowFeed.Identity unique = new RowFeed.Identity(identity, true);
    if (!early) {
      return RowFeed.appending(results, fields).keyed(rows.keying()).identified(unique);
    }
    String why = Positions.place(node, "These windows show their rows early");
    RowFeed.Form form =
        windows instanceof Windows.Fixed ? RowFeed.Form.REPLACE : RowFeed.Form.TABLE;
    // A table needs the window in its key, so its values carry the group's key along.
    List<Field> carried =
        RowFeed.untimed(fields).stream()
            .map(
                field ->
                    field.withReader(
                        (key, value, about) ->
                            requireNonNull(field.reader())
                                .read(
                                    ((KeyValue<?, ?>) value).key(),
                                    ((KeyValue<?, ?>) value).value(),
                                    about)))
            .toList();
    EventStream<Object, KeyValue<Object, WindowResult<Totals>>> rowsByWindow =
        results.mapValuesWithKey((key, result) -> KeyValue.of(key, result));
    Codec<Object> keys = requireNonNull(rows.keying()).codec();
    return new RowFeed(
        form,
        RowFeed.erase(rowsByWindow),
        carried,
        null,
        unique,
        why,
        "",
        () -> table(rowsByWindow, keys, folds));
  }

  @SuppressWarnings("unchecked")
  private Table<Object, Object> table(
      EventStream<Object, KeyValue<Object, WindowResult<Totals>>> results,
      Codec<Object> keys,
      Folds folds) {
    Codec<WindowResult<Totals>> windows = WindowResult.codec(folds.codec);
    Codec<KeyValue<Object, WindowResult<Totals>>> values =
        Packed.immutable(
            windows.format(),
            (out, row) ->
                out.putBytes(keys.encode(row.key())).putBytes(windows.encode(row.value())),
            in -> KeyValue.of(keys.decode(in.getBytes()), windows.decode(in.getBytes())));
    Table<byte[], ?> table =
        results
            .keyBy(
                row ->
                    new Packer()
                        .putBytes(keys.encode(row.key()))
                        .putLong(row.value().start().toEpochMilli())
                        .toArray(),
                Codec.bytes())
            .mapValues(row -> row.value().retracted() ? null : row)
            .withValueCodec(values)
            .toTable(query.name("window-rows"));
    return (Table<Object, Object>) (Table<?, ?>) table;
  }

  private static WindowResult<?> window(Object value) {
    return (WindowResult<?>) value;
  }

  private static Totals totals(Object value) {
    return (Totals) window(value).value();
  }
}
