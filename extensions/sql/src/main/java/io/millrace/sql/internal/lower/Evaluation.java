package io.millrace.sql.internal.lower;

import io.millrace.process.Metadata;
import io.millrace.sql.internal.code.Field;
import io.millrace.sql.internal.code.FusedSteps;
import io.millrace.sql.internal.lower.Staging.Failed;
import io.millrace.sql.internal.plan.Plans;
import io.millrace.sql.internal.row.JavaValues;
import io.millrace.state.CodecException;
import io.millrace.state.CodecUnavailableException;
import io.millrace.status.BadRecordException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.util.ImmutableBitSet;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.json.JsonMapper;

/** A stage whose failures are fit to be dead letters. */
record Evaluation(Query query, List<Field> fields, ImmutableBitSet used, FusedSteps stage) {
  static Evaluation of(Relation relation) {
    return of(
        relation.query(), relation.feed().fields(), relation.conditions(), relation.columns());
  }

  static Evaluation of(
      Query query, List<Field> fields, List<RexNode> conditions, List<RexNode> columns) {
    return new Evaluation(
        query,
        fields,
        Plans.refs(conditions).union(Plans.refs(columns)),
        FusedSteps.of(fields, conditions, columns, query.zone()));
  }

  /** The row, null, or a {@link Failed}. */
  @Nullable Object attempt(@Nullable Object key, Object value, @Nullable Metadata about) {
    try {
      return row(key, value, about);
    } catch (BadRecordException e) {
      return new Failed(e, null);
    }
  }

  Object @Nullable [] row(@Nullable Object key, Object value, @Nullable Metadata about) {
    try {
      return stage.apply(key, value, about);
    } catch (CodecUnavailableException e) {
      throw e;
    } catch (RuntimeException e) {
      // Other exceptions' messages may quote the row.
      String why =
          e instanceof CodecException
              ? e.getMessage()
              : "an expression threw " + e.getClass().getName();
      throw new BadRecordException(
          "in the query '" + query.id() + "', " + why, contents(key, value, about));
    }
  }

  /** The fields that the stage uses, as JSON, for a row that is not a record of a topic. */
  private byte @Nullable [] contents(@Nullable Object key, Object value, @Nullable Metadata about) {
    Map<String, @Nullable Object> byMeaning = new LinkedHashMap<>();
    for (int index : used) {
      Field field = fields.get(index);
      try {
        Object held =
            field.reader() == null
                ? ((Object[]) value)[index]
                : field.reader().read(key, value, about);
        byMeaning.put(field.meaning(), JavaValues.toJava(field.type()).apply(held));
      } catch (CodecException e) {
        byMeaning.put(field.meaning(), e.getMessage());
      }
    }
    return JsonMapper.shared().writeValueAsBytes(byMeaning);
  }
}
