package io.millrace.internal.upgrade;

import io.millrace.connect.internal.SourceSpec;
import io.millrace.internal.graph.OperatorNode;
import io.millrace.internal.graph.SourceNode;
import io.millrace.internal.plan.Manifest;
import io.millrace.internal.plan.Plan;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Finds the {@link TableCopies} of a plan that would differ from their tables.
 *
 * @param earlier the manifests that have processed, in that order
 * @param hasRead whether the application has read records of a Kafka source, as far as is known
 */
record MissedRows(List<Manifest> earlier, Plan plan, Predicate<SourceSpec<?, ?>> hasRead) {
  private static final String ANEW =
      "run this version under a new application id or after Maintenance.reset, which reads the inputs again";

  /** At most one for each operator. */
  List<String> conflicts() {
    Map<String, String> byKeeper = new LinkedHashMap<>();
    for (TableCopies.Copy copy : TableCopies.in(plan)) {
      byKeeper.computeIfAbsent(copy.keeper().name(), name -> conflict(copy));
    }
    return List.copyOf(byKeeper.values());
  }

  private @Nullable String conflict(TableCopies.Copy copy) {
    String keeper = copy.keeper().name();
    int lastRun = earlier.size() - 1;
    while (lastRun >= 0 && !earlier.get(lastRun).operators().containsKey(keeper)) {
      lastRun--;
    }
    if (lastRun >= 0
        && !copy.isAtDestination()
        && copy.origin() instanceof OperatorNode<?, ?> table
        && TableCopies.makesRows(table)
        && !earlier.get(lastRun).operators().containsKey(table.name())) {
      return "'%s' holds the rows of another table than %s, which now feeds it, and would mix the two. Give it a new name too, and add dropState(\"%s\")"
          .formatted(keeper, table.label(), keeper);
    }
    List<Manifest> since = earlier.subList(Math.max(0, lastRun), earlier.size());
    if (since.stream().noneMatch(manifest -> ranWithout(copy, manifest))
        && !(lastRun < 0
            && copy.origin() instanceof SourceNode<?, ?> source
            && source.spec().connected() == null
            && hasRead.test(source.spec()))) {
      return null;
    }
    String cause =
        lastRun < 0
            ? "'%s' is new, and would miss the rows that %s has already given"
            : lastRun < earlier.size() - 1
                ? "'%s' is back, and has missed the changes that %s gave in between"
                : "'%s' has another table than before, and would miss the rows that %s has already given";
    return cause.formatted(keeper, copy.origin().label()) + ". " + wayOn(copy);
  }

  /** Whether the origin gave records under this manifest that did not reach the keeper. */
  private boolean ranWithout(TableCopies.Copy copy, Manifest manifest) {
    String keeper = copy.keeper().name();
    boolean absent = !manifest.operators().containsKey(keeper);
    if (copy.origin() instanceof OperatorNode<?, ?> origin) {
      Manifest.Stored stored = manifest.operators().get(origin.name());
      return stored != null
          && (copy.keeper().refolds() != null ? absent : !stored.feeds().contains(keeper));
    }
    return absent
        && signsOf((SourceNode<?, ?>) copy.origin()).stream()
            .anyMatch(manifest.operators()::containsKey);
  }

  /** A manifest names no sources. These operators show that one was being read. */
  private List<String> signsOf(SourceNode<?, ?> source) {
    if (source.spec().connected() != null) {
      return List.of(source.spec().connected().name());
    }
    return plan.operators().stream()
        .filter(
            operator ->
                operator.inputs().stream()
                    .flatMap(input -> input.sources().stream())
                    .anyMatch(index -> plan.sources().get(index).node().equals(source)))
        .map(Plan.PlannedOperator::name)
        .toList();
  }

  private static String wayOn(TableCopies.Copy copy) {
    String other = "read the rows from a topic or connector that this application has not read";
    if (copy.origin() instanceof OperatorNode<?, ?> table && TableCopies.makesRows(table)) {
      other = "give it a table of its own under new names, which starts empty";
    }
    return "Leave it out, or " + other + ", or " + ANEW;
  }
}
