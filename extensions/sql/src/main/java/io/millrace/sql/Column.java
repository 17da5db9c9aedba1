package io.millrace.sql;

import static java.util.Objects.requireNonNull;

import io.millrace.windowing.Windows;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.jspecify.annotations.Nullable;

/**
 * An expression on the columns of a {@link DataFrame}, begun with {@link Functions}. Immutable. An
 * argument of type {@code Object} is a column or a value, and a value is never read as SQL.
 *
 * <pre>{@code
 * col("price").multiply(col("quantity")).as("total")
 * col("region").isin("north", "south").and(col("note").isNotNull())
 * }</pre>
 */
public final class Column {
  /** What the step that takes a column must know of it, beyond its expression. */
  sealed interface Role {
    record Plain() implements Role {}

    /** A column by its dotted name, which may end in a star. */
    record Path(List<String> names) implements Role {}

    /** A column of one particular frame. */
    record Bound(Attribute attribute) implements Role {}

    /** Conditions and values in turn. */
    record Case(List<Object> branches) implements Role {}

    record Ordering(boolean descending, boolean nullsFirst) implements Role {}

    record Window(Column time, Windows windows) implements Role {}

    record Explode(Column list) implements Role {}
  }

  final String name;
  final Role role;
  final Function<Scope, SqlNode> node;

  Column(String name, Role role, Function<Scope, SqlNode> node) {
    this.name = name;
    this.role = role;
    this.node = node;
  }

  /** An expression in which each question mark stands for an operand, also in its name. */
  static Column of(String name, String template, @Nullable Object... operands) {
    List<Column> columns = Stream.of(operands).map(Functions::lit).toList();
    return new Column(
        name.replace("?", "%s").formatted(columns.toArray()),
        new Role.Plain(),
        scope -> scope.expression(template, columns));
  }

  /** The same where the expression depends on the operands' types. */
  static Column typed(String name, Function<Scope, Column> choice) {
    return new Column(name, new Role.Plain(), scope -> choice.apply(scope).node.apply(scope));
  }

  public Column as(String alias) {
    boolean refers = role instanceof Role.Path || role instanceof Role.Bound;
    return new Column(requireNonNull(alias, "alias"), refers ? new Role.Plain() : role, node);
  }

  public Column alias(String alias) {
    return as(alias);
  }

  public Column equalTo(@Nullable Object other) {
    return infix("=", other);
  }

  public Column notEqual(@Nullable Object other) {
    return infix("<>", other);
  }

  /** Equality under which null equals null. */
  public Column eqNullSafe(@Nullable Object other) {
    return infix("IS NOT DISTINCT FROM", other);
  }

  public Column gt(Object other) {
    return infix(">", other);
  }

  public Column geq(Object other) {
    return infix(">=", other);
  }

  public Column lt(Object other) {
    return infix("<", other);
  }

  public Column leq(Object other) {
    return infix("<=", other);
  }

  /** Both ends are included. */
  public Column between(Object low, Object high) {
    return geq(low).and(leq(high));
  }

  public Column isin(@Nullable Object... values) {
    if (values.length == 0) {
      return Functions.lit(false);
    }
    Object[] operands = Stream.concat(Stream.of(this), Stream.of(values)).toArray();
    return of("(? IN ...)", "? IN (" + Scope.marks(values.length) + ")", operands);
  }

  public Column isNull() {
    return of("(? IS NULL)", "? IS NULL", this);
  }

  public Column isNotNull() {
    return of("(? IS NOT NULL)", "? IS NOT NULL", this);
  }

  public Column and(Column other) {
    return infix("AND", other);
  }

  public Column or(Column other) {
    return infix("OR", other);
  }

  /** Adds a number, or a {@code Duration} to a time. */
  public Column plus(Object other) {
    return infix("+", other);
  }

  public Column minus(Object other) {
    return infix("-", other);
  }

  public Column multiply(Object other) {
    return infix("*", other);
  }

  /** Two whole numbers give a {@code DOUBLE}. */
  public Column divide(Object other) {
    Column divisor = Functions.lit(other);
    return typed(
        "(" + this + " / " + divisor + ")",
        scope ->
            SqlTypeUtil.isIntType(scope.typeOf(this))
                    && SqlTypeUtil.isIntType(scope.typeOf(divisor))
                ? cast("double").infix("/", divisor)
                : infix("/", divisor));
  }

  public Column mod(Object other) {
    return of("mod(?, ?)", "MOD(?, ?)", this, other);
  }

  /** In the pattern, {@code %} is any text and {@code _} any character. */
  public Column like(String pattern) {
    return of("(? LIKE ?)", "? LIKE ? ESCAPE '\\'", this, pattern);
  }

  /** Whether a Java regular expression is found in the text. */
  public Column rlike(String regex) {
    return Functions.call_function("regexp_matches", this, Functions.lit(regex));
  }

  public Column contains(Object text) {
    return of("contains(?, ?)", "CONTAINS(?, ?)", this, text);
  }

  public Column startsWith(Object text) {
    return of("startswith(?, ?)", "STARTS_WITH(?, ?)", this, text);
  }

  public Column endsWith(Object text) {
    return of("endswith(?, ?)", "ENDS_WITH(?, ?)", this, text);
  }

  /** Characters are counted from 1. */
  public Column substr(int start, int length) {
    return of("substring(?, ?, ?)", "SUBSTRING(?, ?, ?)", this, start, length);
  }

  /**
   * To a type of {@link Schema#parse}, or {@code string} or {@code long}. As in Spark, a fraction
   * is cut off, and a timestamp as a number is its seconds since 1970.
   */
  public Column cast(String type) {
    return Casts.of(this, type);
  }

  /** A field of a nested row. */
  public Column getField(String field) {
    return new Column(field, new Role.Plain(), scope -> Scope.field(node.apply(scope), field));
  }

  /** A map's value, or a list's element counted from 0. */
  public Column getItem(Object key) {
    return typed(
        this + "[" + key + "]",
        scope ->
            of("", SqlTypeUtil.isArray(scope.typeOf(this)) ? "(?)[? + 1]" : "(?)[?]", this, key));
  }

  /** A further branch of {@link Functions#when}. */
  public Column when(Column condition, @Nullable Object value) {
    return cases(branches("when", condition, Functions.lit(value)));
  }

  /** The value where no branch of {@link Functions#when} applies, in place of null. */
  public Column otherwise(@Nullable Object value) {
    return cases(branches("otherwise", Functions.lit(value)));
  }

  /** For {@code orderBy}, with nulls first. */
  public Column asc() {
    return new Column(name, new Role.Ordering(false, true), node);
  }

  public Column asc_nulls_last() {
    return new Column(name, new Role.Ordering(false, false), node);
  }

  /** For {@code orderBy}, with nulls last. */
  public Column desc() {
    return new Column(name, new Role.Ordering(true, false), node);
  }

  public Column desc_nulls_first() {
    return new Column(name, new Role.Ordering(true, true), node);
  }

  /** The name that it has in a result. */
  @Override
  public String toString() {
    return name;
  }

  static Column cases(List<Object> branches) {
    boolean ended = branches.size() % 2 == 1;
    String template =
        "CASE" + " WHEN ? THEN ?".repeat(branches.size() / 2) + (ended ? " ELSE ?" : "") + " END";
    Column column = of(template, template, branches.toArray());
    return ended ? column : new Column(column.name, new Role.Case(branches), column.node);
  }

  private List<Object> branches(String method, Column... more) {
    if (!(role instanceof Role.Case earlier)) {
      throw new SqlException(method + "(...) must follow when(...), and not " + name);
    }
    return Stream.concat(earlier.branches().stream(), Stream.of(more)).toList();
  }

  private Column infix(String operator, @Nullable Object other) {
    return of("(? " + operator + " ?)", "? " + operator + " ?", this, other);
  }
}
