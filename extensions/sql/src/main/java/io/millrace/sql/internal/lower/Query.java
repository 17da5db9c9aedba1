package io.millrace.sql.internal.lower;

import io.millrace.Topology;
import io.millrace.connect.CollectionSource;
import io.millrace.connect.Source;
import io.millrace.sql.SqlException;
import io.millrace.sql.internal.code.Field;
import io.millrace.sql.internal.plan.Zones;
import io.millrace.sql.internal.row.Packed;
import io.millrace.sql.internal.row.ValueFormat;
import io.millrace.state.Codec;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.calcite.util.Util;
import org.jspecify.annotations.Nullable;

/** One query that is being added to a topology. It names that query's operators. */
final class Query {
  private static final Pattern NAME = Pattern.compile("[a-zA-Z0-9._-]{1,60}");

  private final String id;
  private final Topology.Builder topology;
  private final boolean pretends;
  private final ZoneId zone;
  private final Map<String, Integer> counts = new HashMap<>();
  private final List<String> names = new ArrayList<>();
  private boolean usesZone;

  /** How many of the operators are known to depend on the zone, or not to. */
  private int settled;

  /** Without a topology, the query is only looked at. */
  Query(String id, Topology.@Nullable Builder topology, ZoneId zone) {
    if (!NAME.matcher(id).matches()) {
      throw new SqlException(
          "A query's name names its topics, so it must be 1 to 60 letters, digits, '.', '_' and '-'");
    }
    this.id = id;
    this.topology = topology == null ? Topology.builder() : topology;
    this.pretends = topology == null;
    this.zone = zone;
  }

  String id() {
    return id;
  }

  ZoneId zone() {
    return zone;
  }

  BaseTable.Opened open(BaseTable table, ImmutableBitSet columns) {
    return pretends ? table.pretend(topology) : table.open(columns);
  }

  /** The stateful operators so far. */
  List<String> names() {
    return names;
  }

  /** Operators are counted by kind, so filters and projections move no name. */
  String name(String kind) {
    int number = counts.merge(kind, 1, Integer::sum);
    names.add(id + "-" + kind + (number == 1 ? "" : "-" + number));
    return Util.last(names);
  }

  /** From the first step that uses the zone on, an upgrade must not change it under the state. */
  void settleZone(boolean isUsed) {
    usesZone |= isUsed;
    for (; settled < names.size(); settled++) {
      if (usesZone) {
        topology.assuming(names.get(settled), Zones.assumption(zone));
      }
    }
  }

  /** Rows that are known now, as a stream that gives them once in the application's life. */
  RowFeed constant(String kind, List<Object[]> rows, List<Field> fields) {
    ValueFormat format = ValueFormat.ofRow(fields.stream().map(Field::type).toList());
    Codec<Object[]> codec = Packed.immutable("SQL rows", format::writeColumns, format::readColumns);
    return RowFeed.appending(
        topology.stream(Source.from(name(kind), CollectionSource.of(rows, codec))), fields);
  }
}
