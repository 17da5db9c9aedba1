package io.millrace.sql;

import static io.millrace.sql.Functions.col;

import io.millrace.sql.Column.Role;
import io.millrace.sql.internal.plan.LocalWindows;
import io.millrace.sql.internal.plan.WindowScan;
import io.millrace.sql.internal.row.Types;
import io.millrace.windowing.Windows;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.calcite.rel.RelCollations;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rel.logical.LogicalSort;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.sql.validate.SqlValidatorUtil;
import org.apache.calcite.tools.RelBuilder;

/** The steps of {@link DataFrame}, each as a query over the frame before it. */
final class Steps {
  private static final String THIS = Scope.INPUTS.get(0);
  private static final String OTHER = Scope.INPUTS.get(1);

  private final SqlSession session;
  private final DataFrame frame;
  private final String method;

  Steps(SqlSession session, DataFrame frame, String method) {
    this.session = session;
    this.frame = frame;
    this.method = method;
  }

  DataFrame select(List<Column> wanted) {
    Scope scope = scope(frame);
    List<Column> columns = new ArrayList<>(scope.expand(wanted));
    if (columns.isEmpty()) {
      throw scope.refuse("No column is left");
    }
    List<Attribute> attributes = columns.stream().map(scope::attributeOf).toList();
    StringBuilder template =
        new StringBuilder("SELECT " + Scope.marks(columns.size()) + " FROM " + THIS);
    for (int i = 0; i < attributes.size(); i++) {
      if (columns.get(i).role instanceof Role.Explode explode) {
        template.append(" CROSS JOIN UNNEST(?) AS list%d (item)".formatted(i));
        columns.set(i, Column.of("", "list%d.item".formatted(i)));
        columns.add(explode.list());
      }
    }
    return frame(scope.query(template.toString(), columns), attributes);
  }

  DataFrame withColumn(String name, Column column) {
    List<Column> columns = new ArrayList<>(all(frame));
    if (columns.stream().noneMatch(each -> each.name.equalsIgnoreCase(name))) {
      columns.add(column.as(name));
    }
    columns.replaceAll(each -> each.name.equalsIgnoreCase(name) ? column.as(name) : each);
    return select(columns);
  }

  DataFrame filter(Column condition) {
    return frame(
        scope(frame).query("SELECT * FROM " + THIS + " WHERE ?", List.of(condition)),
        frame.attributes());
  }

  DataFrame distinct() {
    return frame(
        scope(frame).query("SELECT DISTINCT * FROM " + THIS, List.of()), frame.attributes());
  }

  /** Keeps the earliest row of each key, or without an event time the least. */
  DataFrame firstOfEach(List<Column> keys) {
    List<Column> operands = new ArrayList<>(keys);
    Column order = EventTimes.columnOf(frame).orElse(keys.get(0));
    operands.add(order);
    String template =
        "SELECT * FROM %s QUALIFY ROW_NUMBER() OVER (PARTITION BY %s ORDER BY ?) = 1"
            .formatted(THIS, Scope.marks(keys.size()));
    return frame(scope(frame).query(template, operands), frame.attributes());
  }

  DataFrame union(DataFrame other) {
    String template = "SELECT * FROM " + THIS + " UNION ALL SELECT * FROM " + OTHER;
    return frame(scope(frame, other).query(template, List.of()), frame.attributes());
  }

  DataFrame orderBy(List<Column> columns) {
    Scope scope = scope(frame);
    List<Column> keys = scope.expand(columns);
    String order =
        keys.stream()
            .map(
                key -> key.role instanceof Role.Ordering own ? own : new Role.Ordering(false, true))
            .map(
                way ->
                    (way.descending() ? "? DESC" : "?")
                        + (way.nullsFirst() ? " NULLS FIRST" : " NULLS LAST"))
            .collect(Collectors.joining(", "));
    return frame(
        scope.query("SELECT * FROM " + THIS + " ORDER BY " + order, keys), frame.attributes());
  }

  DataFrame limit(int rows) {
    if (rows < 0) {
      throw scope(frame).refuse("The limit cannot be negative");
    }
    return frame(limited(frame.plan(), rows), frame.attributes());
  }

  DataFrame aggregate(List<Column> grouping, List<Column> aggregates) {
    Scope scope = scope(frame);
    List<Column> keys = scope.expand(grouping);
    List<Column> windows = keys.stream().filter(key -> key.role instanceof Role.Window).toList();
    if (windows.size() > 1) {
      throw scope.refuse("Only one key can be a window");
    }
    if (!windows.isEmpty()) {
      return aggregateWindows(keys, windows.get(0), aggregates);
    }
    List<Column> columns = both(keys, aggregates);
    String template =
        "SELECT %s FROM %s GROUP BY (%s)"
            .formatted(Scope.marks(columns.size()), THIS, Scope.marks(keys.size()));
    return frame(
        scope.query(template, both(columns, keys)),
        columns.stream().map(scope::attributeOf).toList());
  }

  DataFrame join(DataFrame other, Column condition, String type) {
    Scope scope = scope(frame, other);
    JoinRelType kind = kindOf(type);
    if (!kind.projectsRight()) {
      String template =
          "SELECT * FROM %s WHERE %s (SELECT 1 FROM %s WHERE ?)"
              .formatted(THIS, kind == JoinRelType.SEMI ? "EXISTS" : "NOT EXISTS", OTHER);
      return frame(scope.query(template, List.of(condition)), frame.attributes());
    }
    String template = "SELECT * FROM %s %s JOIN %s ON ?".formatted(THIS, kind, OTHER);
    return frame(
        scope.query(template, List.of(condition)), both(frame.attributes(), other.attributes()));
  }

  /** The key comes once and first, then the other columns of each side. */
  DataFrame joinUsing(DataFrame given, List<String> names, String type) {
    if (names.isEmpty()) {
      throw scope(frame).refuse("Name at least one column to join by");
    }
    // In a join of a frame with itself, the sides need identities of their own.
    boolean shares = !Collections.disjoint(frame.attributes(), given.attributes());
    DataFrame other = shares ? given.as("") : given;
    List<Column> left =
        names.stream().map(name -> scope(frame).attributeOf(col(name)).column()).toList();
    List<Column> right =
        names.stream().map(name -> scope(other).attributeOf(col(name)).column()).toList();
    Column condition =
        IntStream.range(0, names.size())
            .mapToObj(i -> left.get(i).equalTo(right.get(i)))
            .reduce(Column::and)
            .orElseThrow();
    DataFrame joined = join(other, condition, type);
    List<Column> columns = new ArrayList<>();
    for (int i = 0; i < names.size(); i++) {
      columns.add(
          switch (kindOf(type)) {
            case FULL -> Functions.coalesce(left.get(i), right.get(i)).as(left.get(i).name);
            case RIGHT -> right.get(i);
            default -> left.get(i);
          });
    }
    Set<Role> keys = both(left, right).stream().map(key -> key.role).collect(Collectors.toSet());
    all(joined).stream().filter(column -> !keys.contains(column.role)).forEach(columns::add);
    return new Steps(session, joined, method).select(columns);
  }

  static List<Column> all(DataFrame frame) {
    return frame.attributes().stream().map(Attribute::column).toList();
  }

  private DataFrame aggregateWindows(List<Column> keys, Column window, List<Column> aggregates) {
    Scope scope = scope(frame);
    Role.Window spec = (Role.Window) window.role;
    Column time =
        scope.isWindow(spec.time()) ? col("window_end").minus(Duration.ofMillis(1)) : spec.time();
    if (!SqlTypeUtil.isTimestamp(scope.typeOf(time))) {
      throw scope.refuse(
          "A window needs a timestamp, and '" + time + "' is none. See timestamp_seconds(...)");
    }
    Windows windows;
    try {
      windows =
          LocalWindows.of(spec.windows(), LocalWindows.zoneOf(scope.typeOf(time), session.zone()));
    } catch (IllegalArgumentException e) {
      throw scope.refuse(String.valueOf(e.getMessage()));
    }
    // Sessions need their keys as columns. These have no names, so that they hide none.
    List<Column> others = keys.stream().filter(key -> !key.equals(window)).toList();
    int width = frame.attributes().size();
    DataFrame wide =
        select(
            both(all(frame), both(List.of(time), others).stream().map(key -> key.as("")).toList()));
    List<Integer> sessionKeys =
        spec.windows() instanceof Windows.Session
            ? IntStream.range(0, others.size()).mapToObj(i -> width + 1 + i).toList()
            : List.of();
    List<Attribute> bounds = Stream.generate(() -> Attribute.named("")).limit(3).toList();
    DataFrame windowed =
        new DataFrame(
            session,
            WindowScan.of(wide.plan(), width, windows, sessionKeys),
            both(wide.attributes(), bounds));
    List<Column> grouping = new ArrayList<>();
    for (int i = 0; i < others.size(); i++) {
      grouping.add(wide.attributes().get(width + 1 + i).column().as(others.get(i).name));
    }
    grouping.addAll(
        keys.indexOf(window),
        List.of(
            bounds.get(0).column().as(window.name + "_start"),
            bounds.get(1).column().as(window.name + "_end")));
    return new Steps(session, windowed, method).aggregate(grouping, aggregates);
  }

  private JoinRelType kindOf(String type) {
    return switch (type.toLowerCase(Locale.ROOT).replace("_", "")) {
      case "inner", "cross" -> JoinRelType.INNER;
      case "left", "leftouter" -> JoinRelType.LEFT;
      case "right", "rightouter" -> JoinRelType.RIGHT;
      case "outer", "full", "fullouter" -> JoinRelType.FULL;
      case "semi", "leftsemi" -> JoinRelType.SEMI;
      case "anti", "leftanti" -> JoinRelType.ANTI;
      default ->
          throw scope(frame)
              .refuse(
                  "There is no join type '"
                      + type
                      + "', only inner, cross, left, right, full, semi and anti");
    };
  }

  /** A limit belongs to the order below it, whatever has been selected since. */
  private static RelNode limited(RelNode plan, int rows) {
    RexNode fetch = Types.REX.makeExactLiteral(BigDecimal.valueOf(rows));
    if (plan instanceof Project project && !project.containsOver()) {
      return project.copy(project.getTraitSet(), List.of(limited(project.getInput(), rows)));
    }
    if (plan instanceof Sort sort) {
      boolean fewer = sort.fetch != null && RexLiteral.intValue(sort.fetch) < rows;
      return fewer
          ? sort
          : sort.copy(sort.getTraitSet(), sort.getInput(), sort.getCollation(), sort.offset, fetch);
    }
    return LogicalSort.create(plan, RelCollations.EMPTY, null, fetch);
  }

  private DataFrame frame(RelNode plan, List<Attribute> attributes) {
    List<String> names =
        SqlValidatorUtil.uniquify(attributes.stream().map(Attribute::name).toList(), false);
    RelBuilder builder = session.relBuilder().push(plan);
    return new DataFrame(
        session, builder.project(builder.fields(), names, true).build(), attributes);
  }

  private Scope scope(DataFrame... frames) {
    return new Scope(session, method, frames);
  }

  private static <T> List<T> both(List<T> first, List<T> second) {
    return Stream.concat(first.stream(), second.stream()).toList();
  }
}
