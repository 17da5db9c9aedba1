package io.millrace.connectors.format;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.io.api.Converter;
import org.apache.parquet.io.api.GroupConverter;
import org.jspecify.annotations.Nullable;

/** Collects the fields of a Parquet group into a row, a map of names, or a list. */
final class ParquetGroup extends GroupConverter {
  private final List<ParquetSchema> children;
  private final Converter[] converters;
  private final Consumer<@Nullable Object[]> target;
  private final Map<Integer, List<@Nullable Object>> repeats = new HashMap<>();
  private final int[] repeated;
  private final RowBudget budget;
  private @Nullable Object[] fields = {};

  ParquetGroup(ParquetSchema group, RowBudget budget, Consumer<@Nullable Object[]> target) {
    this.target = target;
    this.budget = budget;
    children = group.children();
    repeated =
        IntStream.range(0, children.size()).filter(i -> children.get(i).isRepeated()).toArray();
    converters = new Converter[children.size()];
    for (int i = 0; i < converters.length; i++) {
      int field = i;
      ParquetSchema child = children.get(i);
      converters[i] =
          converter(
              child,
              isList(group) && wrapsElement(child, group),
              child.isRepeated()
                  ? value -> {
                    budget.addValues(child.children().isEmpty() ? 1 : 0);
                    requireNonNull(repeats.get(field)).add(value);
                  }
                  : value -> fields[field] = value);
    }
  }

  private Converter converter(
      ParquetSchema node, boolean wrapper, Consumer<@Nullable Object> target) {
    if (node.children().isEmpty()) {
      return new ParquetLeaf(
          node.element(),
          value -> {
            budget.addContent(value);
            target.accept(value);
          });
    } else if (wrapper || isList(node)) {
      return new ParquetGroup(node, budget, fields -> target.accept(fields[0]));
    }
    return new ParquetGroup(
        node,
        budget,
        fields -> {
          Map<String, @Nullable Object> named = new HashMap<>();
          for (int i = 0; i < fields.length; i++) {
            named.put(node.children().get(i).name(), fields[i]);
          }
          target.accept(named);
        });
  }

  /** A map is read as a list of its keys and values. */
  private static boolean isList(ParquetSchema node) {
    ConvertedType converted = node.element().getConverted_type();
    boolean logical =
        node.element().isSetLogicalType()
            && (node.element().getLogicalType().isSetLIST()
                || node.element().getLogicalType().isSetMAP());
    return node.children().size() == 1
        && node.children().get(0).isRepeated()
        && (logical || converted == ConvertedType.LIST || converted == ConvertedType.MAP);
  }

  /** In lists of old writers, the repeated group is the element itself. */
  private static boolean wrapsElement(ParquetSchema repeated, ParquetSchema list) {
    return repeated.children().size() == 1
        && !repeated.name().equals("array")
        && !repeated.name().equals(list.name() + "_tuple");
  }

  @Override
  public Converter getConverter(int field) {
    return converters[field];
  }

  @Override
  public void start() {
    budget.addValues(converters.length);
    fields = new Object[converters.length];
    for (int field : repeated) {
      List<@Nullable Object> elements = new ArrayList<>();
      repeats.put(field, elements);
      fields[field] = elements;
    }
  }

  @Override
  public void end() {
    target.accept(fields);
  }
}
