package io.millrace.internal.upgrade;

import static java.util.Objects.requireNonNull;

import io.millrace.connect.internal.SourceSpec;
import io.millrace.internal.plan.Manifest;
import io.millrace.internal.plan.Plan;
import io.millrace.internal.plan.Shapes;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * What it takes to run a plan on the data that earlier manifests have left.
 *
 * @param conflicts why it cannot, each with its fix
 * @param toDrain the operators whose exchanges or waiting records it would not read, which must be
 *     gone first
 * @param toStop the operators for which no instance of the version before may run beside it
 * @param notes what it does to stored data, for people
 */
public record UpgradeCheck(
    List<String> conflicts, List<String> toDrain, List<String> toStop, List<String> notes) {
  /**
   * Compares.
   *
   * @param earlier the manifests that have processed, in that order
   * @param hasRead whether the application has read records of a Kafka source, as far as is known
   */
  public static UpgradeCheck of(
      List<Manifest> earlier, Manifest wanted, Plan plan, Predicate<SourceSpec<?, ?>> hasRead) {
    UpgradeCheck change =
        new UpgradeCheck(
            new ArrayList<>(), new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
    if (earlier.isEmpty()) {
      return change;
    }
    // An operator that the last manifest lacks still has the state that an earlier one left.
    Map<String, Manifest> known = new TreeMap<>();
    earlier.forEach(
        manifest -> manifest.operators().keySet().forEach(name -> known.put(name, manifest)));
    Map<String, Manifest.Stored> last = earlier.get(earlier.size() - 1).operators();
    for (String name : wanted.operators().keySet()) {
      change.compare(name, known.get(name), wanted, last.containsKey(name));
      if (known.containsKey(name) && plan.operator(name).node().spec().usesClock()) {
        change.compareWaiting(name, known.get(name).shapes().get(name), wanted.shapes().get(name));
      }
    }

    boolean rollsBack =
        earlier.stream()
            .anyMatch(
                manifest -> manifest.operators().keySet().equals(wanted.operators().keySet()));
    last.forEach(
        (name, before) -> {
          if (!wanted.operators().containsKey(name)) {
            change.vanish(name, before, plan, rollsBack);
          }
        });
    change.conflicts.addAll(new MissedRows(earlier, plan, hasRead).conflicts());
    return change;
  }

  private void compare(
      String name, @Nullable Manifest earlier, Manifest wanted, boolean wasRunning) {
    if (earlier == null) {
      notes.add("'" + name + "' is new, and starts empty");
      return;
    }
    Manifest.Stored before = requireNonNull(earlier.operators().get(name));
    Manifest.Stored now = requireNonNull(wanted.operators().get(name));
    String rename = rename(name);
    boolean converts =
        now.readsValuesOf(before) && !now.stateFormats().equals(before.stateFormats());
    boolean aggregates = before.aggregates() && now.aggregates();
    String convert =
        now.hasQueryCodecs() ? "" : "give its state a codec with convertedFrom(...), or ";
    if (!now.parameters().equals(before.parameters())
        || (!now.kind().equals(before.kind()) && !(aggregates && converts))) {
      boolean convertible = aggregates && now.parameters().equals(before.parameters());
      conflicts.add(
          "'%s' was %s, and is now %s. Undo the change, or %s%s"
              .formatted(name, summary(before), summary(now), convertible ? convert : "", rename));
    } else if (!now.keyFormats().equals(before.keyFormats())) {
      conflicts.add(
          "'%s' had the keys %s, and now has %s. Undo the change, or %s"
              .formatted(name, before.keyFormats(), now.keyFormats(), rename));
    } else if (!now.readsValuesOf(before) && before.readsValuesOf(now)) {
      conflicts.add(
          "'%s' has stored %s, which this version cannot read. Keep that conversion; to go back, convert from it again"
              .formatted(name, before.stateFormats()));
    } else if (!now.readsValuesOf(before)) {
      conflicts.add(
          "'%s' has stored %s, and would read it as %s. Undo the change, or %s%s"
              .formatted(name, before.stateFormats(), now.stateFormats(), convert, rename));
    } else {
      if (converts) {
        notes.add("'" + name + "' converts its state, which the earlier version then cannot read");
      }
      if (!wasRunning) {
        notes.add(
            "'" + name + "' is back with its old state, and has missed the records in between");
      }
      if (!now.readsExchangeOf(before)) {
        drain(name);
      }
      Shapes stored = earlier.shapes().get(name);
      Shapes read = wanted.shapes().get(name);
      if (stored != null && read != null) {
        compareKeyAccessors(name, stored.keyAccessors(), read.keyAccessors());
        compareAssumptions(name, stored.assumption(), read.assumption());
        compareShapes(name, stored, read, wanted.matches(earlier));
      }
    }
  }

  /** Records that wait for write time are stored as they came, and no drain lets them go. */
  private void compareWaiting(String name, @Nullable Shapes before, @Nullable Shapes now) {
    if (before != null && now != null) {
      Misreading.OF_VALUES
          .between(before.exchanges(), now.exchanges())
          .ifPresent(
              cause ->
                  conflicts.add(
                      "'%s' may hold records that wait for their turn, and would misread their JSON: %s. Keep a field's stored name with @JsonProperty or @JsonAlias, and box a new field; or %s"
                          .formatted(name, cause, rename(name))));
    }
  }

  private void compareAssumptions(String name, String was, String is) {
    if (!was.isEmpty() && !is.isEmpty() && !was.equals(is)) {
      conflicts.add(
          "'%s' has state that depends on %s, and would go on with %s. Undo the change, or %s"
              .formatted(name, was, is, rename(name)));
    }
  }

  private void compareKeyAccessors(String name, List<String> before, List<String> now) {
    for (int input = 0; input < Math.min(before.size(), now.size()); input++) {
      String was = before.get(input);
      String is = now.get(input);
      if (!was.isEmpty() && !is.isEmpty() && !was.equals(is)) {
        conflicts.add(
            "'%s' was keyed by %s(), and is now keyed by %s(), which would mix the two kinds of key. Undo the change, or %s. If that method has only been renamed, call it in a lambda for one version"
                .formatted(name, was, is, rename(name)));
      }
    }
  }

  /** Versions whose manifests match share the tasks, and nothing makes one wait for the other. */
  private void compareShapes(String name, Shapes before, Shapes now, boolean sideBySide) {
    Misreading.OF_KEYS
        .between(before.keys(), now.keys())
        .ifPresent(
            cause ->
                conflicts.add(
                    "'%s' would not find its stored keys, in whose JSON %s. Undo the change, or %s"
                        .formatted(name, cause, rename(name))));
    Optional<String> ofState = Misreading.OF_VALUES.between(before.values(), now.values());
    ofState.ifPresent(
        cause ->
            conflicts.add(
                "'%s' would misread its stored JSON: %s. Keep a field's stored name with @JsonProperty, box a new field, and remove one field and add another in two versions; or give its state a codec with convertedFrom(...), or %s"
                    .formatted(name, cause, rename(name))));
    if (misreadsExchange(before, now) && !toDrain.contains(name)) {
      drain(name);
    }
    if (sideBySide && ofState.isEmpty()) {
      Misreading.OF_SHARED_VALUES
          .between(before.values(), now.values())
          .or(() -> Misreading.OF_SHARED_VALUES.between(before.exchanges(), now.exchanges()))
          .ifPresent(
              cause -> {
                toStop.add(name);
                notes.add(
                    "All instances of the earlier version must stop first, since in the JSON of '%s' %s"
                        .formatted(name, cause));
              });
    }
  }

  private static boolean misreadsExchange(@Nullable Shapes before, @Nullable Shapes now) {
    return before != null
        && now != null
        && Misreading.OF_VALUES.between(before.exchanges(), now.exchanges()).isPresent();
  }

  /** The earlier manifest's operators whose records on their way the later would not read. */
  static Set<String> unread(Manifest earlier, Manifest later) {
    Set<String> unread = new HashSet<>();
    earlier
        .operators()
        .forEach(
            (name, before) -> {
              Manifest.Stored now = later.operators().get(name);
              if (now == null
                  || !now.readsExchangeOf(before)
                  || misreadsExchange(earlier.shapes().get(name), later.shapes().get(name))) {
                unread.add(name);
              }
            });
    return unread;
  }

  private static String rename(String name) {
    return "give it a new name and add dropState(\"" + name + "\"), which starts it empty";
  }

  private void vanish(String name, Manifest.Stored before, Plan plan, boolean rollsBack) {
    boolean declared = plan.dropped().contains(name);
    if (!declared && !rollsBack) {
      conflicts.add(
          "The stateful operator '%s' is gone, and its state would be lost. Put it back, or add dropState(\"%s\")"
              .formatted(name, name));
      return;
    }
    notes.add(
        "'"
            + name
            + (declared ? "' is dropped" : "' is rolled back")
            + ". Its topics stay until a clean-up");
    // A rollback must work when the newer code cannot run, so records that only it wants may wait.
    boolean othersWait =
        plan.nodes().stream()
            .flatMap(node -> Manifest.nameOf(node).stream())
            .anyMatch(before.feeds()::contains);
    if (before.hasExchange() && (declared || othersWait)) {
      drain(name);
    } else if (declared || othersWait) {
      // Records may still wait in its state.
      toDrain.add(name);
    }
  }

  private void drain(String name) {
    toDrain.add(name);
    notes.add("The earlier version must first drain the exchange of '" + name + "'");
  }

  private static String summary(Manifest.Stored stored) {
    return stored.kind() + (stored.parameters().isEmpty() ? "" : " (" + stored.parameters() + ")");
  }
}
