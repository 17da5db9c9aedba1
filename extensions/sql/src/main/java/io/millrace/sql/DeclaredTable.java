package io.millrace.sql;

import static java.util.Objects.requireNonNull;

import io.millrace.EventStream;
import io.millrace.Topology;
import io.millrace.connect.Source;
import io.millrace.sql.internal.code.Field;
import io.millrace.sql.internal.code.Reader;
import io.millrace.sql.internal.lower.BaseTable;
import io.millrace.sql.internal.plan.Plans;
import io.millrace.sql.internal.plan.Zones;
import io.millrace.sql.internal.row.JsonRows;
import io.millrace.sql.internal.row.KeyCodec;
import io.millrace.sql.internal.row.SourceKeys;
import io.millrace.sql.internal.row.Types;
import io.millrace.state.Codec;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.util.ImmutableBitSet;
import org.jspecify.annotations.Nullable;

/**
 * A table in one topology. Its source is added when the first query reads it, and all queries share
 * that.
 */
final class DeclaredTable extends BaseTable {
  private final String name;
  private final Topology.Builder topology;
  private final ZoneId zone;
  private SqlTable table;
  private @Nullable Opened opened;

  // These grow with each query, until the topology is built.
  private volatile ImmutableBitSet used = ImmutableBitSet.of();
  private volatile @Nullable JsonRows usedOfJson;

  DeclaredTable(String name, SqlTable table, Topology.Builder topology, ZoneId zone) {
    this.name = name;
    this.table = table;
    this.topology = topology;
    this.zone = zone;
  }

  String name() {
    return name;
  }

  SqlTable table() {
    return table;
  }

  /** Another table under this name. */
  DeclaredTable with(SqlTable other) {
    return new DeclaredTable(name, other, topology, zone);
  }

  /** An expression on the columns, spelled with their names. */
  String meaning(RexNode expression) {
    return Plans.substitute(expression, i -> Types.REX.makeLiteral(table.columns.get(i).name()))
        .toString();
  }

  void redefine(UnaryOperator<SqlTable> change) {
    SqlTable changed = change.apply(table);
    if (opened != null && !Objects.equals(changed.watermark, table.watermark)) {
      throw new SqlException(
          "A query reads the table '" + name + "' already. Give it its watermark before that");
    }
    table = changed;
  }

  @Override
  public RelDataType getRowType(RelDataTypeFactory types) {
    return table.schema().rowType();
  }

  @Override
  public @Nullable List<Object[]> constantRows() {
    return table.origin instanceof SqlTable.Origin.Constant constant ? constant.rows() : null;
  }

  @Override
  public boolean isBounded() {
    Source<?, ?> source = source();
    return source == null ? constantRows() != null : source.isBounded();
  }

  @Override
  public Opened open(ImmutableBitSet columns) {
    SqlTable.Watermark watermark = table.watermark;
    used =
        used.union(columns)
            .union(ImmutableBitSet.of(Objects.requireNonNullElse(table.upsertKey, List.of())));
    used = watermark == null ? used : used.union(watermark.inputs());
    if (table.origin instanceof SqlTable.Origin.Json json) {
      usedOfJson = json.schema().jsonRows(zone, used::get);
    }
    if (opened == null) {
      opened = read();
    }
    return opened;
  }

  /** As {@link #open}, but on a stream that leads nowhere, for a query that is only looked at. */
  @Override
  public Opened pretend(Topology.Builder scratch) {
    Source<String, String> nothing = Source.kafka("nothing", Codec.string(), Codec.string());
    boolean updates = table.upsertKey != null || table.origin instanceof SqlTable.Origin.Updates;
    List<Integer> key =
        table.upsertKey == null || table.upsertKey.isEmpty() ? ownKey() : table.upsertKey;
    return new Opened(
        updates ? null : scratch.stream(nothing),
        updates ? scratch.table("nothing", nothing) : null,
        fields(),
        key,
        updates && !key.isEmpty() ? keyCodec(key) : null);
  }

  private Opened read() {
    List<Integer> upsertKey = table.upsertKey;
    Source<?, ?> source = source();
    List<Integer> ownKey = ownKey();
    Codec<?> ownCodec =
        ownKey.isEmpty() ? null : source != null ? source.keyCodec() : keyCodec(ownKey);
    if (table.origin instanceof SqlTable.Origin.Updates updates) {
      return new Opened(null, updates.table(), fields(), ownKey, ownCodec);
    }
    if (source != null && upsertKey != null && upsertKey.isEmpty()) {
      return new Opened(null, topology.table(stateName(), source), fields(), ownKey, ownCodec);
    }
    EventStream<?, ?> stream =
        source == null ? ((SqlTable.Origin.Events) table.origin).stream() : topology.stream(source);
    if (upsertKey == null) {
      // Only then is the source's own key worth more than one that may be null.
      return new Opened(
          stream,
          null,
          fields(),
          ownKey,
          source != null && source.isAlreadyPartitioned() ? ownCodec : null);
    }
    return upsertKey.isEmpty()
        ? new Opened(null, stream.toTable(stateName()), fields(), ownKey, ownCodec)
        : byColumns(stream, upsertKey);
  }

  /** The key is made of the value's columns, so the record's own is no longer at hand. */
  private <K, V> Opened byColumns(EventStream<K, V> stream, List<Integer> key) {
    List<Field> fields = fields();
    if (table.columns.stream().anyMatch(column -> column.role().isKey())
        || key.stream().anyMatch(i -> table.columns.get(i).role() != SqlTable.Role.VALUE)) {
      throw new SqlException(
          "The table '"
              + name
              + "' is upserted by columns, which must be the value's, and cannot have withKey(...). Use upsert() for the records' own key");
    }
    Reader[] readers = key.stream().map(i -> table.columns.get(i).reader()).toArray(Reader[]::new);
    int[] all = IntStream.range(0, readers.length).toArray();
    Codec<Object> keys =
        new KeyCodec(
            key.stream().map(i -> fields.get(i).type()).toList(),
            " of " + key.stream().map(i -> fields.get(i).meaning()).toList());
    EventStream<Object, V> keyed =
        stream.keyBy(
            value ->
                KeyCodec.keyOf(
                    Stream.of(readers).map(reader -> reader.read(null, value, null)).toArray(),
                    all),
            keys);
    if (key.stream().anyMatch(i -> Zones.matterTo(fields.get(i).type()))) {
      topology.assuming(stateName(), Zones.assumption(zone));
    }
    return new Opened(null, keyed.toTable(stateName()), fields, key, keys);
  }

  private @Nullable Source<?, ?> source() {
    if (table.origin instanceof SqlTable.Origin.Json json) {
      JsonRows all = json.schema().jsonRows(zone, column -> true);
      return prepared(
          json.source()
              .apply(
                  json.schema()
                      .codec(
                          "JSON rows",
                          row -> all.encode(row.held()),
                          bytes -> Objects.requireNonNullElse(usedOfJson, all).decode(bytes))));
    }
    return table.origin instanceof SqlTable.Origin.Decoded decoded
        ? prepared(decoded.source().apply(column -> used.get(column)))
        : null;
  }

  private <K, V> Source<K, V> prepared(Source<K, V> given) {
    boolean showsKey = table.columns.stream().anyMatch(column -> column.role().isKey());
    Source<K, V> source = given.withKeyCodec(SourceKeys.of(given.keyCodec(), !showsKey));
    SqlTable.Watermark watermark = table.watermark;
    if (watermark == null) {
      return source;
    }
    SqlTable.Column time = table.columns.get(watermark.column());
    Reader reader = time.reader();
    return time.role() == SqlTable.Role.TIMESTAMP
        ? source.eventTime(watermark.delay())
        : source.eventTime(
            value -> Instant.ofEpochMilli((Long) requireNonNull(reader.read(null, value, null))),
            watermark.delay());
  }

  List<Field> fields() {
    List<Field> fields = new ArrayList<>();
    for (SqlTable.Column column : table.columns) {
      boolean isTime =
          column.role() == SqlTable.Role.EVENT_TIME
              || (table.watermark != null && table.watermark.column() == fields.size());
      fields.add(
          new Field(
              column.type(),
              (name + "." + column.name()).toLowerCase(Locale.ROOT) + place(column),
              column.reader(),
              isTime ? Field.Lead.exactly(0, false) : null));
    }
    return fields;
  }

  /**
   * The column of the records' key, if queries hold it as the very object that the source gives.
   */
  private List<Integer> ownKey() {
    return IntStream.range(0, table.columns.size())
        .filter(i -> table.columns.get(i).role() == SqlTable.Role.PLAIN_KEY)
        .limit(1)
        .boxed()
        .toList();
  }

  private Codec<Object> keyCodec(List<Integer> key) {
    return new KeyCodec(key.stream().map(i -> table.columns.get(i).type()).toList());
  }

  /** A column that is read from elsewhere is another column to the state. */
  private String place(SqlTable.Column column) {
    String path =
        table.origin instanceof SqlTable.Origin.Json json
            ? json.schema().pathOf(column.name())
            : null;
    return path == null ? "" : " at " + path;
  }

  private String stateName() {
    return "table-" + name.toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9_-]", "-");
  }
}
