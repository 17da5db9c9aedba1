package io.millrace.sql.internal.lower;

import static java.util.Objects.requireNonNull;

import io.millrace.EventStream;
import io.millrace.Table;
import io.millrace.process.Change;
import io.millrace.sql.internal.code.Field;
import io.millrace.sql.internal.code.FusedSteps;
import io.millrace.sql.internal.row.ValueFormat;
import io.millrace.state.Codec;
import io.millrace.status.BadRecordException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Runs a relation's stage on its feed. A row on which an expression fails is a dead letter, and
 * counts as filtered out: its retraction fails in the same way, so the two still cancel.
 */
@SuppressWarnings("NullAway") // A mapper's null is a tombstone, which stands for no row.
final class Staging {
  /** A failure, and what goes on in spite of it. */
  record Failed(BadRecordException why, @Nullable Object instead) {}

  private final Relation relation;
  private final RowFeed feed;
  private final List<Field> fields;
  private final FusedSteps stage;
  private final Evaluation evaluation;

  Staging(Relation relation, List<Field> fields) {
    this.relation = relation;
    this.feed = relation.feed();
    this.fields = fields;
    evaluation = Evaluation.of(relation);
    this.stage = evaluation.stage();
  }

  RowFeed apply() {
    return switch (feed.form()) {
      case APPEND ->
          feed.with(
              stage.needsMetadata()
                  ? feed.stream().mapWithMetadata(evaluation::row)
                  : feed.stream()
                      .mapValuesWithKey((key, value) -> evaluation.row(key, value, null)),
              fields);
      case CHANGES -> {
        ValueFormat format = ValueFormat.ofRow(fields.stream().map(Field::type).toList());
        yield feed.with(
            recover(feed.changes().mapValues(change -> change(change, format))), fields);
      }
      case REPLACE, TABLE -> table();
    };
  }

  private EventStream<Object, Object> recover(EventStream<Object, Object> attempts) {
    if (!stage.mayFail()) {
      return attempts;
    }
    report(attempts);
    return attempts.mapValues(value -> instead(value));
  }

  /** Sends the failures to the dead-letter topic. */
  static void report(EventStream<?, ?> attempts) {
    attempts.peek(
        (key, value) -> {
          if (value instanceof Failed failed) {
            throw failed.why();
          }
        });
  }

  private RowFeed table() {
    Table<Object, Object> table = requireNonNull(feed.table()).get();
    @SuppressWarnings("unchecked")
    Codec<Object> rows =
        (Codec<Object>) (Codec<?>) Codecs.rows(RowFeed.appending(feed.stream(), fields));
    if (stage.needsMetadata()) {
      table =
          recover(table.toStream().mapWithMetadata(evaluation::attempt))
              .withValueCodec(rows)
              .toTable(relation.query().name("metadata"));
    } else {
      Table<Object, Object> attempts =
          table.mapValuesWithKey((key, value) -> evaluation.attempt(key, value, null));
      report(attempts.toStream());
      table = attempts.mapValues(value -> instead(value)).withValueCodec(rows);
    }
    return RowFeed.ofTable(RowFeed.Form.TABLE, table, fields, feed.updates());
  }

  private static @Nullable Object instead(Object value) {
    return value instanceof Failed failed ? failed.instead() : value;
  }

  private @Nullable Object change(Change<Object[]> change, ValueFormat format) {
    Object[] before =
        change.before() != null
                && evaluation.attempt(null, change.before(), null) instanceof Object[] row
            ? row
            : null;
    Object result = change.after() == null ? null : evaluation.attempt(null, change.after(), null);
    Object[] after = result instanceof Object[] row ? row : null;
    Change<Object[]> step = format.compare(before, after) == 0 ? null : new Change<>(before, after);
    return result instanceof Failed failed ? new Failed(failed.why(), step) : step;
  }
}
