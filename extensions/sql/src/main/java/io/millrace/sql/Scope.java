package io.millrace.sql;

import static java.util.Objects.requireNonNull;
import static org.apache.calcite.sql.parser.SqlParserPos.ZERO;

import io.millrace.sql.Column.Role;
import io.millrace.sql.internal.plan.Syntax;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlDynamicParam;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlUtil;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.util.SqlShuttle;
import org.apache.calcite.sql.validate.SqlValidatorUtil;
import org.apache.calcite.util.Util;
import org.jspecify.annotations.Nullable;

/**
 * One step on a frame, or on two. The step is a query over them, put together from templates and
 * columns as a syntax tree, so that it meets the same checks and functions as a query in text.
 */
final class Scope {
  /** What templates call the frames. */
  static final List<String> INPUTS = List.of("\"this frame\"", "\"other frame\"");

  private static final Set<String> WINDOWS = Set.of("window", "session_window");

  private final SqlSession session;
  private final String step;
  private final Map<String, RelNode> plans = new LinkedHashMap<>();
  private final List<Attribute> attributes = new ArrayList<>();
  private final List<SqlIdentifier> places = new ArrayList<>();

  /** The step is named for errors, with the line of the user's code that asks for it. */
  Scope(SqlSession session, String method, DataFrame... frames) {
    this.session = session;
    this.step = method + "(...)" + caller();
    for (DataFrame frame : frames) {
      String table = INPUTS.get(plans.size()).replace("\"", "");
      List<String> unique =
          SqlValidatorUtil.uniquify(frame.plan().getRowType().getFieldNames(), false);
      plans.put(table, session.relBuilder().push(frame.planIn(session)).rename(unique).build());
      attributes.addAll(frame.attributes());
      unique.forEach(name -> places.add(new SqlIdentifier(List.of(table, name), ZERO)));
    }
  }

  static String marks(int count) {
    return String.join(", ", Collections.nCopies(count, "?"));
  }

  static SqlNode field(SqlNode row, String name) {
    return SqlStdOperatorTable.DOT.createCall(ZERO, row, new SqlIdentifier(name, ZERO));
  }

  /** A user's expression, whose names are looked up in whichever step takes it. */
  static Column parsed(String sql, List<Column> values) {
    SqlNode item = Syntax.selectItem(sql);
    if (item instanceof SqlIdentifier name) {
      List<String> names = SqlIdentifier.toStar(name.names);
      return new Column(Util.last(names), new Role.Path(names), scope -> scope.column(names));
    }
    boolean named = item.getKind() == SqlKind.AS;
    return new Column(
        named ? ((SqlCall) item).operand(1).toString() : sql.strip(),
        new Role.Plain(),
        scope -> scope.fill(SqlUtil.stripAs(Syntax.selectItem(sql)), values, true));
  }

  SqlNode expression(String template, List<Column> operands) {
    return fill(Syntax.selectItem(template), operands, false);
  }

  RelNode query(String template, List<Column> operands) {
    return session.plan(fill(Syntax.template(template), operands, false), plans, step);
  }

  /** Grouping by all columns lets the expression mix them with aggregates. */
  RelDataType typeOf(Column column) {
    List<Column> operands = new ArrayList<>(List.of(column));
    places.forEach(
        place -> operands.add(new Column("", new Role.Plain(), scope -> place.clone(ZERO))));
    String from = String.join(", ", INPUTS.subList(0, plans.size()));
    String template = "SELECT ? FROM " + from + " GROUP BY " + marks(places.size());
    return session.typeOf(fill(Syntax.template(template), operands, false), plans, step);
  }

  SqlException refuse(String problem) {
    return new SqlException("In " + step + ": " + problem);
  }

  SqlNode column(Attribute wanted) {
    int index = only(wanted.name(), each -> each.identity().equals(wanted.identity()));
    if (index < 0) {
      throw refuse(
          "The column '"
              + wanted.name()
              + "' is of another frame, or has been dropped or replaced");
    }
    return places.get(index).clone(ZERO);
  }

  SqlNode column(List<String> path) {
    SqlNode found = find(path);
    if (found == null) {
      throw refuse(
          "There is no column '%s', only %s"
              .formatted(
                  String.join(".", path), attributes.stream().map(Attribute::name).toList()));
    }
    return found;
  }

  /** The columns, with those that stand for several written out. */
  List<Column> expand(List<Column> columns) {
    return columns.stream().flatMap(column -> expand(column).stream()).toList();
  }

  /** The column's attribute if it is passed on as it is, or else a new one. */
  Attribute attributeOf(Column column) {
    int index =
        column.role instanceof Role.Path || column.role instanceof Role.Bound
            ? indexOf(column.node.apply(this))
            : -1;
    return index < 0 ? Attribute.named(column.name) : attributes.get(index);
  }

  /** Whether this stands for the two bounds of a window. */
  boolean isWindow(Column column) {
    return column.role instanceof Role.Path path
        && path.names().size() == 1
        && WINDOWS.contains(column.name)
        && find(path.names()) == null;
  }

  private List<Column> expand(Column column) {
    if (isWindow(column)) {
      return List.of(Functions.col("window_start"), Functions.col("window_end"));
    }
    if (!(column.role instanceof Role.Path path && column.name.equals("*"))) {
      return List.of(column);
    }
    List<String> owner = Util.skipLast(path.names());
    List<Column> ofFrame =
        attributes.stream()
            .filter(
                each ->
                    owner.isEmpty()
                        || (owner.size() == 1 && each.frame().equalsIgnoreCase(owner.get(0))))
            .map(Attribute::column)
            .toList();
    if (!ofFrame.isEmpty()) {
      return ofFrame;
    }
    Column row = new Column("", new Role.Plain(), scope -> scope.column(owner));
    RelDataType type = typeOf(row);
    if (!type.isStruct()) {
      throw refuse("'" + String.join(".", owner) + "' has no fields");
    }
    return type.getFieldNames().stream().map(row::getField).toList();
  }

  private @Nullable SqlNode find(List<String> path) {
    String whole = String.join(".", path);
    String first = path.get(0);
    int used = 2;
    int index = -1;
    if (path.size() > 1) {
      String name = path.get(1);
      index =
          only(
              whole,
              each -> each.frame().equalsIgnoreCase(first) && each.name().equalsIgnoreCase(name));
      if (index < 0 && WINDOWS.contains(first)) {
        index = only(whole, each -> each.name().equalsIgnoreCase("window_" + name));
      }
    }
    if (index < 0) {
      used = 1;
      index = only(whole, each -> each.name().equalsIgnoreCase(first));
    }
    if (index < 0) {
      return null;
    }
    List<String> names = new ArrayList<>(places.get(index).names);
    names.addAll(path.subList(used, path.size()));
    return new SqlIdentifier(names, ZERO);
  }

  private int only(String name, Predicate<Attribute> matches) {
    int[] found =
        IntStream.range(0, attributes.size())
            .filter(i -> matches.test(attributes.get(i)))
            .toArray();
    if (found.length > 1) {
      throw refuse(
          "Two columns are called '%s'. Give each frame an alias with as(\"a\"), and write col(\"a.%s\")"
              .formatted(name, name));
    }
    return found.length == 0 ? -1 : found[0];
  }

  private int indexOf(SqlNode node) {
    return IntStream.range(0, places.size())
        .filter(i -> node instanceof SqlIdentifier name && name.names.equals(places.get(i).names))
        .findFirst()
        .orElse(-1);
  }

  private SqlNode fill(SqlNode template, List<Column> operands, boolean findsNames) {
    Set<Integer> filled = new HashSet<>();
    SqlNode result =
        template.accept(
            new SqlShuttle() {
              private boolean inSubquery;

              @Override
              public SqlNode visit(SqlDynamicParam mark) {
                filled.add(mark.getIndex());
                return mark.getIndex() < operands.size()
                    ? operands.get(mark.getIndex()).node.apply(Scope.this)
                    : mark;
              }

              @Override
              public @Nullable SqlNode visit(SqlCall call) {
                boolean outside = inSubquery;
                inSubquery |= call.isA(SqlKind.QUERY);
                SqlNode visited = super.visit(call);
                inSubquery = outside;
                return visited;
              }

              @Override
              public SqlNode visit(SqlIdentifier name) {
                return findsNames && !inSubquery
                    ? Objects.requireNonNullElse(find(name.names), name)
                    : name;
              }
            });
    if (filled.size() != operands.size()) {
      throw refuse(
          "An expression has %d question marks for %d values"
              .formatted(filled.size(), operands.size()));
    }
    return requireNonNull(result);
  }

  private static String caller() {
    Set<Class<?>> ours = Set.of(Scope.class, Steps.class, DataFrame.class, GroupedFrame.class);
    return StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE)
        .walk(
            frames -> frames.filter(frame -> !ours.contains(frame.getDeclaringClass())).findFirst())
        .map(frame -> " at " + frame.getFileName() + ":" + frame.getLineNumber())
        .orElse("");
  }
}
