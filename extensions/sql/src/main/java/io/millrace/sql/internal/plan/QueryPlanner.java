package io.millrace.sql.internal.plan;

import io.millrace.sql.SqlException;
import io.millrace.sql.internal.row.Types;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.calcite.config.CalciteConnectionConfig;
import org.apache.calcite.config.CalciteConnectionProperty;
import org.apache.calcite.config.NullCollation;
import org.apache.calcite.jdbc.CalciteSchema;
import org.apache.calcite.plan.RelOptCluster;
import org.apache.calcite.plan.RelOptTable;
import org.apache.calcite.plan.hep.HepPlanner;
import org.apache.calcite.plan.hep.HepProgram;
import org.apache.calcite.prepare.CalciteCatalogReader;
import org.apache.calcite.prepare.RelOptTableImpl;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.RelRoot;
import org.apache.calcite.rel.core.RelFactories;
import org.apache.calcite.rel.hint.HintStrategyTable;
import org.apache.calcite.rel.logical.LogicalProject;
import org.apache.calcite.rel.logical.LogicalTableScan;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.runtime.CalciteContextException;
import org.apache.calcite.schema.TemporalTable;
import org.apache.calcite.schema.TranslatableTable;
import org.apache.calcite.schema.impl.AbstractTable;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlFunction;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlUtil;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.type.SqlTypeCoercionRule;
import org.apache.calcite.sql.validate.SqlValidator;
import org.apache.calcite.sql.validate.SqlValidatorImpl;
import org.apache.calcite.sql.validate.SqlValidatorUtil;
import org.apache.calcite.sql2rel.SqlToRelConverter;
import org.apache.calcite.tools.RelBuilder;
import org.apache.calcite.util.Util;
import org.jspecify.annotations.Nullable;

/** One session's names, and Calcite set up to plan with them. One thread owns it. */
public final class QueryPlanner {
  private static final SqlValidator.Config VALIDATION =
      SqlValidator.Config.DEFAULT
          .withIdentifierExpansion(true)
          .withTypeCoercionRules(SqlTypeCoercionRule.lenientInstance())
          .withConformance(Syntax.CONFORMANCE)
          .withDefaultNullCollation(NullCollation.LAST);

  private static final HintStrategyTable HINTS =
      HintStrategyTable.builder()
          .hintStrategy(Positions.HINT, (hint, node) -> hint.inheritPath.isEmpty())
          .build();

  private static final SqlToRelConverter.Config CONVERSION =
      SqlToRelConverter.config()
          .withExpand(false)
          .withTrimUnusedFields(false)
          .withInSubQueryThreshold(Integer.MAX_VALUE)
          .withHintStrategyTable(HINTS);

  private final ZoneId zone;
  private final CalciteSchema names = CalciteSchema.createRootSchema(false, false);
  private final Operators operators;
  private final CalciteCatalogReader catalog;
  private final RelOptCluster cluster;

  public QueryPlanner(ZoneId zone) {
    this.zone = zone;
    operators = new Operators();
    catalog =
        new CalciteCatalogReader(
            names,
            List.of(),
            Types.FACTORY,
            CalciteConnectionConfig.DEFAULT.set(CalciteConnectionProperty.CASE_SENSITIVE, "false"));
    HepPlanner unused = new HepPlanner(HepProgram.builder().build());
    // Constants are computed at run time, where zones and failures are dealt with once.
    unused.setExecutor((rex, constants, reduced) -> reduced.addAll(constants));
    cluster = RelOptCluster.create(unused, Types.REX);
    cluster.setHintStrategies(HINTS);
  }

  /** Names a table. Its scans give it back by {@code unwrap}. */
  public void addTable(String name, Named table) {
    if (names.getTable(name, false) != null) {
      throw new SqlException(
          "There is a table or view called '" + name + "' already. Choose another name");
    }
    names.add(name, table);
  }

  public void addView(String name, RelNode plan) {
    addTable(name, new View(plan));
  }

  public void addFunction(SqlFunction function) {
    operators.add(function);
  }

  public RelBuilder relBuilder() {
    return RelFactories.LOGICAL_BUILDER.create(cluster, catalog);
  }

  public RelNode plan(String query) {
    Positions positions = Positions.inText(query);
    return guarded(
        positions,
        () -> {
          SqlNode parsed = Syntax.query(query);
          // A column without a name is called what the query calls it.
          Iterator<String> texts = Syntax.unnamed(parsed, query).iterator();
          RelNode plan = plan(parsed, positions);
          List<String> names = new ArrayList<>(plan.getRowType().getFieldNames());
          names.replaceAll(
              name -> SqlUtil.isGeneratedAlias(name) && texts.hasNext() ? texts.next() : name);
          return relBuilder().push(plan).rename(SqlValidatorUtil.uniquify(names, false)).build();
        });
  }

  /** A step of a data frame: a query that has no text, over plans that it knows by these names. */
  public RelNode plan(SqlNode query, Map<String, RelNode> inputs, String step) {
    Positions positions = Positions.inStep(step);
    return over(inputs, () -> guarded(positions, () -> positions.markRest(plan(query, positions))));
  }

  /** The columns that such a step would have. */
  public RelDataType rowType(SqlNode query, Map<String, RelNode> inputs, String step) {
    SqlValidator validator = validator();
    Positions positions = Positions.inStep(step);
    return over(
        inputs,
        () ->
            guarded(
                positions,
                () ->
                    validator.getValidatedNodeType(
                        validator.validate(
                            Syntax.finished(query, operators::isDeclared, positions)))));
  }

  public RelNode scan(String name, Named table) {
    return LogicalTableScan.create(
        cluster,
        RelOptTableImpl.create(
            catalog, table.getRowType(Types.FACTORY), List.of(name), table, unused -> null),
        List.of());
  }

  public RelNode optimize(RelNode plan) {
    return guarded(
        Positions.inText(""),
        () -> Shields.remove(Optimizer.optimize(Optimizer.flatten(plan, relBuilder(), zone))));
  }

  private RelNode plan(SqlNode query, Positions positions) {
    SqlValidator validator = validator();
    SqlNode valid = validator.validate(Syntax.finished(query, operators::isDeclared, positions));
    Syntax.calls(valid)
        .filter(call -> call.getKind() == SqlKind.TUMBLE_END)
        .forEach(end -> WindowFunction.checkEnd(end, validator.getValidatedNodeType(end), zone));
    RelRoot root = converter(validator, positions).convertQuery(valid, false, true);
    RelNode plan = Optimizer.flatten(root.project(), relBuilder(), zone);
    return relBuilder().push(plan).rename(root.validatedRowType.getFieldNames()).build();
  }

  private <T> T over(Map<String, RelNode> inputs, Supplier<T> planning) {
    inputs.forEach(this::addView);
    try {
      return planning.get();
    } finally {
      inputs.keySet().forEach(names::removeTable);
    }
  }

  private SqlValidator validator() {
    return new SqlValidatorImpl(operators, catalog, Types.FACTORY, VALIDATION) {
      /** Calcite would also take columns called pi or user for functions. */
      @Override
      public @Nullable SqlCall makeNullaryCall(SqlIdentifier name) {
        return Vocabulary.needsNoParentheses(name) ? super.makeNullaryCall(name) : null;
      }
    };
  }

  private SqlToRelConverter converter(SqlValidator validator, Positions positions) {
    return new SqlToRelConverter(
        null, validator, catalog, cluster, new Convertlets(zone), CONVERSION) {
      @Override
      protected RelRoot convertQueryRecursive(
          SqlNode query, boolean top, @Nullable RelDataType target) {
        RelRoot root = super.convertQueryRecursive(query, top, target);
        positions.claim(root.rel, query.getParserPosition());
        // What follows copies the nodes.
        return top ? root.withRel(positions.mark(root.rel)) : root;
      }

      @Override
      protected void convertFrom(
          Blackboard board, @Nullable SqlNode from, @Nullable List<String> columns) {
        super.convertFrom(board, from, columns);
        if (from != null) {
          positions.claim(board.root, from.getParserPosition());
        }
      }
    };
  }

  private static <T> T guarded(Positions positions, Supplier<T> planning) {
    try {
      return planning.get();
    } catch (SqlException e) {
      throw e;
    } catch (CalciteContextException e) {
      throw new SqlException(
          positions.describe(new SqlParserPos(e.getPosLine(), e.getPosColumn()))
              + ": "
              + Util.first(e.getCause(), e).getMessage(),
          e);
    } catch (StackOverflowError e) {
      throw Syntax.tooDeep();
    } catch (RuntimeException | AssertionError e) {
      throw new SqlException(
          "The query cannot be planned: " + e.toString().lines().findFirst().orElse(""), e);
    }
  }

  /** A table or a view. Whether it can be read as of a time is decided when it is lowered. */
  public abstract static class Named extends AbstractTable implements TemporalTable {
    @Override
    public String getSysStartFieldName() {
      return "";
    }

    @Override
    public String getSysEndFieldName() {
      return "";
    }
  }

  private static final class View extends Named implements TranslatableTable {
    private final RelNode plan;

    View(RelNode plan) {
      this.plan = plan;
    }

    @Override
    public RelDataType getRowType(RelDataTypeFactory types) {
      return plan.getRowType();
    }

    /** Each use needs a node of its own. */
    @Override
    public RelNode toRel(RelOptTable.ToRelContext context, RelOptTable table) {
      return LogicalProject.create(
          plan,
          List.of(),
          Types.REX.identityProjects(plan.getRowType()),
          plan.getRowType(),
          Set.of());
    }
  }
}
