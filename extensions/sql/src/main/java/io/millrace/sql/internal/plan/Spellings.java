package io.millrace.sql.internal.plan;

import static java.util.Objects.requireNonNull;

import io.millrace.sql.SqlException;
import io.millrace.sql.internal.function.Library;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.calcite.avatica.util.TimeUnit;
import org.apache.calcite.sql.SqlBasicTypeNameSpec;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlCharStringLiteral;
import org.apache.calcite.sql.SqlDataTypeSpec;
import org.apache.calcite.sql.SqlDescriptorOperator;
import org.apache.calcite.sql.SqlFunction;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlIntervalLiteral;
import org.apache.calcite.sql.SqlIntervalQualifier;
import org.apache.calcite.sql.SqlJoin;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlNumericLiteral;
import org.apache.calcite.sql.SqlOrderBy;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.SqlUnknownLiteral;
import org.apache.calcite.sql.SqlUtil;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.util.SqlShuttle;
import org.apache.calcite.util.Util;
import org.jspecify.annotations.Nullable;

/** Rewrites other dialects' spellings as Calcite's. */
final class Spellings extends SqlShuttle {
  private static final int INTERVAL_DIGITS = 9;
  private static final Set<TimeUnit> MULTIPLES =
      Set.of(TimeUnit.YEAR, TimeUnit.QUARTER, TimeUnit.WEEK);
  private static final Set<String> ROUNDINGS =
      Set.of("FLOOR", "CEIL", "DATE_TRUNC", "TIMESTAMP_TRUNC");

  private final Predicate<String> isDeclared;

  /** A function that the session has declared is left as it is. */
  Spellings(Predicate<String> isDeclared) {
    this.isDeclared = isDeclared;
  }

  static String nameOf(SqlIntervalQualifier unit) {
    return Objects.requireNonNullElse(unit.timeFrameName, unit.timeUnitRange.name());
  }

  @Override
  public @Nullable SqlNode visit(SqlCall original) {
    SqlCall call = (SqlCall) requireNonNull(super.visit(original));
    List<SqlNode> operands = call.getOperandList();
    String name = call.getOperator().getName().toUpperCase(Locale.ROOT);
    SqlParserPos at = call.getParserPosition();
    if (isDeclared.test(name)) {
      return call;
    }
    if ((call.isA(SqlKind.ORDER_COMPARISON)
            || call.getKind() == SqlKind.BETWEEN
            || Set.of("GREATEST", "LEAST").contains(name))
        && operands.stream().anyMatch(Spellings::hasSurrogates)) {
      // Calcite would order two constants by their UTF-16 units, so these are kept from its sight.
      return call.getOperator()
          .createCall(
              at,
              operands.stream()
                  .map(
                      part ->
                          hasSurrogates(part)
                              ? SqlStdOperatorTable.CONCAT.createCall(
                                  at, part, SqlLiteral.createCharString("", at))
                              : part)
                  .toList());
    }
    if (call.getKind() == SqlKind.MOD) {
      return Operators.MOD.createCall(at, operands);
    }
    if (name.equals("TIMESTAMPDIFF") && operands.get(0) instanceof SqlIntervalQualifier unit) {
      // Calcite's is an INT, and counts milliseconds by whole seconds.
      return Library.added(name)
          .createCall(
              at, SqlLiteral.createCharString(nameOf(unit), at), operands.get(1), operands.get(2));
    }
    if (ROUNDINGS.contains(name)
        && operands.size() == 2
        && operands.get(1).toString().matches("(?i)\\W*week\\W*")) {
      // State that is labelled with Calcite's plain week has weeks from Sunday.
      return call.getOperator()
          .createCall(at, operands.get(0), new SqlIntervalQualifier("ISOWEEK", at));
    }
    if ((call.getKind() == SqlKind.WITHIN_GROUP || Set.of("ARRAY_AGG", "STRING_AGG").contains(name))
        && !operands.isEmpty()
        && Util.last(operands) instanceof SqlNodeList order) {
      // Within an aggregate, Calcite ignores the validator's order of nulls.
      for (int i = 0; i < order.size(); i++) {
        if (order.get(i).getKind() == SqlKind.DESCENDING) {
          order.set(i, SqlStdOperatorTable.NULLS_LAST.createCall(at, order.get(i)));
        }
      }
    }
    if (name.equals("SESSION")
        && operands.size() == 3
        && operands.get(0) instanceof SqlCall table
        && table.getKind() == SqlKind.SET_SEMANTICS_TABLE) {
      SqlNode keys =
          new SqlDescriptorOperator().createCall(at, table.<SqlNodeList>operand(1).getList());
      return call.getOperator()
          .createCall(at, table.operand(0), operands.get(1), keys, operands.get(2));
    }
    if (name.equals("DATE_TRUNC")
        && operands.size() == 2
        && operands.get(0) instanceof SqlCharStringLiteral unit) {
      String upper =
          unit.getValueAs(String.class)
              .toUpperCase(Locale.ROOT)
              .replaceFirst("S$", "")
              .replaceFirst("^WEEK$", "ISOWEEK");
      SqlNode to =
          Stream.of(TimeUnit.values())
              .filter(known -> known.name().equals(upper))
              .findFirst()
              .map(known -> new SqlIntervalQualifier(known, null, at))
              .orElseGet(() -> new SqlIntervalQualifier(upper, at));
      return SqlStdOperatorTable.FLOOR.createCall(at, operands.get(1), to);
    }
    if (call.getKind() == SqlKind.INTERVAL
        && operands.get(0) instanceof SqlNumericLiteral count
        && count.isInteger()
        && operands.get(1) instanceof SqlIntervalQualifier unit
        && unit.getStartUnit().compareTo(TimeUnit.SECOND) <= 0) {
      // As a product, it would be no constant to a window or an interval join.
      return interval(1, count.toValue(), unit, at);
    }
    if (call instanceof SqlSelect select && isAll(select.getGroup())) {
      select.setGroupBy(
          ordinals(
              select, item -> !aggregates(item) && !(SqlUtil.stripAs(item) instanceof SqlLiteral)));
    }
    if (call instanceof SqlSelect select && select.getGroup() != null) {
      spellOutSharedColumns(select, select.getGroup());
    }
    if (call instanceof SqlOrderBy sorted
        && isAll(sorted.orderList)
        && sorted.query instanceof SqlSelect select) {
      return new SqlOrderBy(
          at, select, ordinals(select, item -> true), sorted.offset, sorted.fetch);
    }
    if (Set.of("EXTRACT", "DATE_PART").contains(name)
        && operands.get(0).toString().matches("(?i)\\W*dow\\W*")) {
      return Synonyms.of("DAYOFWEEK", Util.skip(operands), at);
    }
    return call.getOperator() instanceof SqlFunction && call.getFunctionQuantifier() == null
        ? unrounded(Objects.requireNonNullElse(Synonyms.of(name, operands, at), call))
        : unrounded(call);
  }

  private static boolean hasSurrogates(SqlNode node) {
    return node instanceof SqlCharStringLiteral text
        && text.getValueAs(String.class).codePoints().anyMatch(Character::isSupplementaryCodePoint);
  }

  /** The parser picks Calcite's own percentile, and validation does not look it up again. */
  private static SqlNode unrounded(SqlNode node) {
    if (node instanceof SqlCall within
        && within.getKind() == SqlKind.WITHIN_GROUP
        && within.getOperandList().get(0) instanceof SqlCall function
        && function.getKind() == SqlKind.PERCENTILE_CONT) {
      SqlParserPos at = within.getParserPosition();
      return within
          .getOperator()
          .createCall(
              at,
              Operators.PERCENTILE_CONT.createCall(at, function.getOperandList()),
              within.operand(1));
    }
    return node;
  }

  @Override
  public @Nullable SqlNode visit(SqlLiteral literal) {
    if (literal instanceof SqlUnknownLiteral tagged && tagged.tag.contains("ZONE")) {
      return instant(tagged);
    }
    return literal.getValue() instanceof SqlIntervalLiteral.IntervalValue length
            && length.getIntervalQualifier().useDefaultStartPrecision()
        ? interval(
            length.getSign(),
            length.getIntervalLiteral(),
            length.getIntervalQualifier(),
            literal.getParserPosition())
        : literal;
  }

  /** Calcite would take the local time for one in UTC. */
  private static SqlNode instant(SqlUnknownLiteral literal) {
    SqlParserPos at = literal.getParserPosition();
    if (!literal.tag.equals("TIMESTAMP WITH LOCAL TIME ZONE")) {
      throw new SqlException(
          literal.tag
              + " is not supported. Write TIMESTAMP WITH LOCAL TIME ZONE, which may have an offset");
    }
    return SqlStdOperatorTable.CAST.createCall(
        at,
        SqlLiteral.createCharString(literal.getValue(), at),
        new SqlDataTypeSpec(
            new SqlBasicTypeNameSpec(SqlTypeName.TIMESTAMP_WITH_LOCAL_TIME_ZONE, at), at));
  }

  /** By the standard, a length has only two digits unless it declares more. */
  private static SqlNode interval(
      int sign, String length, SqlIntervalQualifier unit, SqlParserPos at) {
    // Calcite counts their months and days in an int.
    if (MULTIPLES.contains(unit.getStartUnit()) && length.matches("\\D*\\d{9}.*")) {
      throw new SqlException("An interval of years, quarters or weeks may have at most 8 digits");
    }
    return SqlLiteral.createInterval(
        sign,
        length,
        new SqlIntervalQualifier(
            unit.getStartUnit(),
            INTERVAL_DIGITS,
            unit.getEndUnit(),
            unit.getFractionalSecondPrecisionPreservingDefault(),
            at),
        at);
  }

  /** Calcite finds a column of USING ambiguous if GROUP BY reaches it by its position. */
  private static void spellOutSharedColumns(SqlSelect select, SqlNodeList keys) {
    Set<String> shared = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    for (SqlNode from = select.getFrom(); from instanceof SqlJoin join; from = join.getLeft()) {
      if (join.getCondition() instanceof SqlNodeList using) {
        using.forEach(column -> shared.add(((SqlIdentifier) column).getSimple()));
      }
    }
    SqlNodeList items = select.getSelectList();
    for (int i = 0; i < keys.size() && !shared.isEmpty(); i++) {
      if (keys.get(i) instanceof SqlNumericLiteral position && position.isInteger()) {
        long index = position.longValue(false) - 1;
        SqlNode item =
            index >= 0 && index < items.size() ? SqlUtil.stripAs(items.get((int) index)) : null;
        if (item != null && mentions(item, shared)) {
          keys.set(i, item);
        }
      }
    }
  }

  private static boolean mentions(@Nullable SqlNode node, Set<String> columns) {
    if (node instanceof SqlIdentifier name) {
      return name.isSimple() && columns.contains(name.getSimple());
    }
    return Syntax.parts(node).stream().anyMatch(part -> mentions(part, columns));
  }

  private static boolean isAll(@Nullable SqlNodeList keys) {
    return keys != null
        && keys.size() == 1
        && keys.get(0) instanceof SqlIdentifier name
        && name.names.equals(List.of("*"));
  }

  private static SqlNodeList ordinals(SqlSelect select, Predicate<SqlNode> wanted) {
    SqlNodeList ordinals = new SqlNodeList(select.getParserPosition());
    for (int i = 0; i < select.getSelectList().size(); i++) {
      SqlNode item = select.getSelectList().get(i);
      if (item instanceof SqlIdentifier name && name.isStar()) {
        throw new SqlException(
            "GROUP BY ALL and ORDER BY ALL need the columns named, in place of *");
      }
      if (wanted.test(item)) {
        ordinals.add(
            SqlLiteral.createExactNumeric(String.valueOf(i + 1), item.getParserPosition()));
      }
    }
    return ordinals;
  }

  private static boolean aggregates(@Nullable SqlNode node) {
    if (node instanceof SqlNodeList list) {
      return list.stream().anyMatch(Spellings::aggregates);
    }
    return node instanceof SqlCall call
        && !call.isA(SqlKind.QUERY)
        && (Operators.isAggregate(call.getOperator().getName())
            || call.getOperandList().stream().anyMatch(Spellings::aggregates));
  }
}
