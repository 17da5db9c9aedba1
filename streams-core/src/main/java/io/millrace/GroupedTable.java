package io.millrace;

import io.millrace.internal.graph.OperatorNode;
import io.millrace.state.Codec;
import io.millrace.windowing.Aggregator;
import java.util.function.BiFunction;
import java.util.function.BinaryOperator;

/**
 * A table's rows, grouped by another key. When a row changes, its old value is retracted and its
 * new one added in one step. A group that loses its last row is deleted.
 *
 * <pre>{@code
 * Table<String, Long> customersByCity =
 *     customers.groupBy(Customer::city, Codec.string()).count("customers-by-city");
 * }</pre>
 */
public final class GroupedTable<G, V> {
  /** Hides the table's own key type, which no result has. */
  interface Aggregating<G, V> {
    <A, R> Table<G, R> by(String name, Aggregator<? super V, A, R> aggregator);
  }

  private final Flow<?, V> rows;
  private final Aggregating<G, V> aggregating;

  <K> GroupedTable(
      Flow<K, V> rows,
      BiFunction<? super K, ? super V, ? extends G> groupOf,
      String accessor,
      Codec<G> codec) {
    this.rows = rows;
    this.aggregating =
        new Aggregating<>() {
          @Override
          public <A, R> Table<G, R> by(String name, Aggregator<? super V, A, R> aggregator) {
            return Tables.regroup(name, rows, groupOf, accessor, codec, aggregator);
          }
        };
  }

  public Table<G, Long> count(String name) {
    return aggregate(name, Aggregator.count());
  }

  /** Combines each group's rows. {@code retract} must undo {@code add}. */
  public Table<G, V> reduce(String name, BinaryOperator<V> add, BinaryOperator<V> retract) {
    Codec<V> values = rows.requireValueCodec(OperatorNode.label("groupBy", name));
    return aggregate(name, Aggregator.reducing(values, add).withRetract(retract));
  }

  /** Folds each group's rows. The aggregator needs {@link Aggregator#withRetract}. */
  public <A, R> Table<G, R> aggregate(String name, Aggregator<? super V, A, R> aggregator) {
    return aggregating.by(name, aggregator);
  }
}
