package io.millrace.sql;

import static java.util.Objects.requireNonNull;

import io.millrace.Topology;
import io.millrace.sql.internal.function.JavaFunction;
import io.millrace.sql.internal.lower.Results;
import io.millrace.sql.internal.plan.QueryPlanner;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.tools.RelBuilder;

/**
 * Tables, views and functions, and the queries over them, for one topology. A query becomes
 * ordinary operators of that topology. One thread owns it, and it is done with once the topology is
 * built.
 *
 * <pre>{@code
 * var topology = Topology.builder();
 * SqlSession.on(topology)
 *     .table("orders", SqlTable.json("orders", Schema.parse("customer VARCHAR, cents BIGINT")))
 *     .query("SELECT customer, SUM(cents) AS total FROM orders GROUP BY customer")
 *     .writeTo("totals", OutputMode.UPDATE, Sink.kafka("customer-totals"));
 * }</pre>
 */
public final class SqlSession {
  private final Topology.Builder topology;
  private final ZoneId zone;
  private final QueryPlanner planner;
  private final Set<String> queries = new HashSet<>();

  private SqlSession(Topology.Builder topology, ZoneId zone) {
    this.topology = requireNonNull(topology, "topology");
    this.zone = zone;
    this.planner = new QueryPlanner(zone);
  }

  /** A session in UTC, whatever the machine's zone. */
  public static SqlSession on(Topology.Builder topology) {
    return on(topology, ZoneOffset.UTC);
  }

  /** The zone gives a {@code TIMESTAMP_LTZ} its date, its hour and its windows. */
  public static SqlSession on(Topology.Builder topology, ZoneId zone) {
    return new SqlSession(topology, zone);
  }

  /** Declares a table. Its source is read only if a query uses it. */
  public SqlSession table(String name, SqlTable table) {
    planner.addTable(name, new DeclaredTable(name, table, topology, zone));
    return this;
  }

  /** Names a query. Each query that uses the view computes it for itself. */
  public SqlSession view(String name, String query) {
    return view(name, query(query));
  }

  public SqlSession view(String name, DataFrame rows) {
    planner.addView(name, rows.planIn(this));
    return this;
  }

  /**
   * Declares a function, which is null if its argument is. It must be thread-safe, and always give
   * the same result for the same argument. A row on which it throws is a dead letter. It hides a
   * built-in function of its name.
   */
  public <A, R> SqlSession function(
      String name, Class<R> result, Class<A> parameter, Function<? super A, ? extends R> body) {
    return function(
        name,
        result,
        List.of(parameter),
        arguments -> body.apply(parameter.cast(arguments.get(0))));
  }

  /** The same with two parameters. */
  public <A, B, R> SqlSession function(
      String name,
      Class<R> result,
      Class<A> first,
      Class<B> second,
      BiFunction<? super A, ? super B, ? extends R> body) {
    return function(
        name,
        result,
        List.of(first, second),
        arguments -> body.apply(first.cast(arguments.get(0)), second.cast(arguments.get(1))));
  }

  /** The same with any number. */
  public <R> SqlSession function(
      String name,
      Class<R> result,
      List<Class<?>> parameters,
      Function<List<Object>, ? extends R> body) {
    if (parameters.stream().anyMatch(Class::isPrimitive)) {
      throw new SqlException(
          "The function '" + name + "' has a primitive parameter. Use its boxed class");
    }
    planner.addFunction(
        JavaFunction.of(
            name, result, parameters, arguments -> body.apply(Arrays.asList(arguments))));
    return this;
  }

  /**
   * Parses and checks a query. Nothing is added to the topology until its result is written or
   * converted.
   */
  public DataFrame query(String query) {
    return new DataFrame(this, planner.plan(query));
  }

  /** All the rows of a table or a view. */
  public DataFrame read(String name) {
    return query("SELECT * FROM \"" + name.replace("\"", "\"\"") + '"');
  }

  /** Declares a table whose rows are static or come to an end, and gives them. */
  public DataFrame read(String name, SqlTable table) {
    if (!new DeclaredTable(name, table, topology, zone).isBounded()) {
      throw new SqlException("The table '" + name + "' never ends. Use readStream(...)");
    }
    return readStream(name, table);
  }

  /** Declares a table, and gives its rows as they come. */
  public DataFrame readStream(String name, SqlTable table) {
    return table(name, table).read(name);
  }

  RelBuilder relBuilder() {
    return planner.relBuilder();
  }

  /** A step of a data frame, over frames that it knows by these names. */
  RelNode plan(SqlNode query, Map<String, RelNode> inputs, String step) {
    return planner.plan(query, inputs, step);
  }

  /** The type of the first column of such a step. */
  RelDataType typeOf(SqlNode query, Map<String, RelNode> inputs, String step) {
    return planner.rowType(query, inputs, step).getFieldList().get(0).getType();
  }

  /** A table that queries in text do not see. */
  RelNode scan(DeclaredTable table) {
    return planner.scan(table.name(), table);
  }

  Topology build() {
    return topology.build();
  }

  ZoneId zone() {
    return zone;
  }

  RelNode optimize(RelNode plan) {
    return planner.optimize(plan);
  }

  /** Lowers a query that will never run, to see what it comes to. */
  Results pretend(RelNode optimized, Schema schema) {
    return new Results("query", null, zone, optimized, schema.rowType());
  }

  /** Adds a query to the topology. One that is refused leaves the topology as it was. */
  <T> T add(String name, RelNode plan, Schema schema, Function<Results, T> lower) {
    RelNode optimized = optimize(plan);
    Results results = new Results(name, topology, zone, optimized, schema.rowType());
    if (queries.contains(name)) {
      throw new SqlException(
          "There is a query called '"
              + name
              + "' already. Give each its own name: it names the state");
    }
    T unused = lower.apply(pretend(optimized, schema));
    queries.add(name);
    T added = lower.apply(results);
    results.finish();
    return added;
  }
}
