package io.millrace.sql.internal.code;

import io.millrace.process.Metadata;
import io.millrace.sql.SqlException;
import io.millrace.sql.internal.row.Types;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.apache.calcite.DataContext;
import org.apache.calcite.adapter.enumerable.EnumUtils;
import org.apache.calcite.adapter.enumerable.RexToLixTranslator;
import org.apache.calcite.linq4j.tree.BlockBuilder;
import org.apache.calcite.linq4j.tree.ClassDeclarationFinder;
import org.apache.calcite.linq4j.tree.Expression;
import org.apache.calcite.linq4j.tree.Expressions;
import org.apache.calcite.linq4j.tree.MemberDeclaration;
import org.apache.calcite.linq4j.tree.ParameterExpression;
import org.apache.calcite.linq4j.tree.Primitive;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexProgramBuilder;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.validate.SqlConformanceEnum;
import org.apache.calcite.util.Util;
import org.codehaus.commons.compiler.CompileException;
import org.codehaus.janino.SimpleCompiler;

/** Has Calcite translate one stage's expressions to Java, and Janino compile that. */
final class StageCompiler {
  /** Keeps methods small enough for the JIT to compile. */
  private static final int COLUMNS_PER_METHOD = 8;

  private static final String CLASS_NAME = "GeneratedStage";
  private static final ParameterExpression KEY = Expressions.parameter(Object.class, "key");
  private static final ParameterExpression VALUE = Expressions.parameter(Object.class, "value");
  private static final ParameterExpression ABOUT = Expressions.parameter(Metadata.class, "about");
  private static final ParameterExpression ROW = Expressions.parameter(Object[].class, "row");
  private static final Method READ =
      org.apache.calcite.linq4j.tree.Types.lookupMethod(
          Reader.class, "read", Object.class, Object.class, Metadata.class);

  private final List<Field> fields;
  private final ZoneId zone;
  private final JavaCalls calls = new JavaCalls();
  private final List<MemberDeclaration> methods = new ArrayList<>();

  StageCompiler(List<Field> fields, ZoneId zone) {
    this.fields = fields;
    this.zone = zone;
  }

  FusedSteps compile(List<RexNode> conditions, List<RexNode> columns) {
    try {
      StringBuilder apply =
          new StringBuilder(
              "public Object[] apply(Object key, Object value, "
                  + Metadata.class.getName()
                  + " about) {\n");
      conditions.forEach(
          condition ->
              apply.append("if (!" + test(condition) + "(key, value, about)) return null;\n"));
      apply.append("Object[] row = new Object[" + columns.size() + "];\n");
      for (int from = 0; from < columns.size(); from += COLUMNS_PER_METHOD) {
        apply.append(fill(columns, from) + "(key, value, about, row);\n");
      }
      FusedSteps stage = load(apply + "return row;\n}\n");
      stage.readers = fields.stream().map(Field::reader).toArray(Reader[]::new);
      stage.bodies = calls.bodies();
      stage.context = new Surroundings(zone);
      return stage;
    } catch (ExceptionInInitializerError e) {
      throw new SqlException("An expression of constants fails: " + e.getCause(), e);
    } catch (CompileException
        | ReflectiveOperationException
        | RuntimeException
        | AssertionError e) {
      if (e instanceof SqlException refusal) {
        throw refusal;
      }
      throw new SqlException(
          "An expression is too large, or uses a function that is not supported with those types: "
              + Util.first(e.getMessage(), "").lines().findFirst().orElse(""),
          e);
    }
  }

  private String test(RexNode condition) {
    BlockBuilder block = new BlockBuilder();
    RexNode isTrue = Types.REX.makeCall(SqlStdOperatorTable.IS_TRUE, condition);
    block.add(Expressions.return_(null, translate(List.of(isTrue), block).get(0)));
    return method(boolean.class, List.of(KEY, VALUE, ABOUT), block);
  }

  private String fill(List<RexNode> columns, int from) {
    BlockBuilder block = new BlockBuilder();
    List<RexNode> some = columns.subList(from, Math.min(columns.size(), from + COLUMNS_PER_METHOD));
    List<RexNode> computed =
        some.stream().filter(column -> !(column instanceof RexInputRef)).toList();
    Iterator<Expression> values = translate(computed, block).iterator();
    for (int i = 0; i < some.size(); i++) {
      // A column that is passed on keeps its box.
      Expression value =
          some.get(i) instanceof RexInputRef ref
              ? read(ref.getIndex())
              : Expressions.box(asDeclared(values.next(), some.get(i).getType()));
      block.add(
          Expressions.statement(
              Expressions.assign(
                  Expressions.arrayIndex(ROW, Expressions.constant(from + i)), value)));
    }
    return method(void.class, List.of(KEY, VALUE, ABOUT, ROW), block);
  }

  private static Expression asDeclared(Expression value, RelDataType type) {
    Type declared = Types.FACTORY.getJavaClass(type);
    return declared == Void.class ? Expressions.constant(null) : EnumUtils.convert(value, declared);
  }

  private List<Expression> translate(List<RexNode> expressions, BlockBuilder block) {
    RelDataTypeFactory.Builder rowType = Types.FACTORY.builder();
    fields.forEach(field -> rowType.add("f" + rowType.getFieldCount(), field.type()));
    RexProgramBuilder program = new RexProgramBuilder(rowType.build(), Types.REX);
    expressions.forEach(
        expression ->
            program.addProject(expression.accept(new Strictness(zone)).accept(calls), null));
    block.add(
        Expressions.declare(
            Modifier.FINAL, DataContext.ROOT, Expressions.parameter(DataContext.class, "context")));
    return RexToLixTranslator.translateProjects(
        program.getProgram(false),
        Types.FACTORY,
        SqlConformanceEnum.LENIENT,
        block,
        null,
        null,
        DataContext.ROOT,
        (unused, index, storage) -> {
          Type type = Types.FACTORY.getJavaClass(fields.get(index).type());
          Expression boxed = Expressions.convert_(read(index), Primitive.box(type));
          return EnumUtils.convert(boxed, storage == null ? type : storage);
        },
        null);
  }

  private Expression read(int index) {
    return fields.get(index).reader() == null
        ? Expressions.arrayIndex(
            Expressions.convert_(VALUE, Object[].class), Expressions.constant(index))
        : Expressions.call(
            Expressions.arrayIndex(
                Expressions.parameter(Reader[].class, "readers"), Expressions.constant(index)),
            READ,
            KEY,
            VALUE,
            ABOUT);
  }

  private String method(Class<?> result, List<ParameterExpression> parameters, BlockBuilder body) {
    String name = "part" + methods.size();
    methods.add(
        Expressions.methodDecl(
            Modifier.PUBLIC | Modifier.FINAL, result, name, parameters, body.toBlock()));
    return name;
  }

  private FusedSteps load(String apply) throws CompileException, ReflectiveOperationException {
    // This moves constants, such as decimals and compiled patterns, into static fields.
    List<MemberDeclaration> members =
        Expressions.classDecl(Modifier.PUBLIC, CLASS_NAME, FusedSteps.class, List.of(), methods)
            .accept(ClassDeclarationFinder.create())
            .memberDeclarations;
    SimpleCompiler compiler = new SimpleCompiler();
    compiler.setParentClassLoader(FusedSteps.class.getClassLoader());
    compiler.cook(
        "public final class %s extends %s {\n%s%s}"
            .formatted(
                CLASS_NAME,
                FusedSteps.class.getName(),
                apply,
                Expressions.toString(members, "\n", false)));
    return compiler
        .getClassLoader()
        .loadClass(CLASS_NAME)
        .asSubclass(FusedSteps.class)
        .getConstructor()
        .newInstance();
  }
}
