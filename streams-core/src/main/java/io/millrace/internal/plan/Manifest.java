package io.millrace.internal.plan;

import io.millrace.internal.operator.OperatorSpec;
import io.millrace.state.Codec;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * What an application's stored data means. It is kept, as JSON, in the meta topic.
 *
 * @param revision counts the changes to it; only instances with the latest are given tasks
 * @param exchanges the operator inputs that go through an exchange
 */
public record Manifest(
    int revision, int width, Map<String, Stored> operators, List<String> exchanges) {
  /** What decides how one operator's bytes are read. */
  public record Stored(
      String kind, String parameters, List<String> keyFormats, List<String> stateFormats) {
    String summary() {
      return kind
          + (parameters.isEmpty() ? "" : " (" + parameters + ")")
          + " with keys "
          + keyFormats
          + " and state "
          + stateFormats;
    }
  }

  /** The manifest of an application that starts for the first time. */
  public static Manifest first(Plan plan, int width) {
    Map<String, Stored> operators = new TreeMap<>();
    Set<String> exchanges = new TreeSet<>();
    for (Plan.PlannedOperator operator : plan.operators()) {
      OperatorSpec<?, ?> spec = operator.node().spec();
      operators.put(
          operator.name(),
          new Stored(
              spec.kind(),
              spec.parameters(),
              operator.node().inputs().stream().map(edge -> edge.keyCodec().format()).toList(),
              spec.stored().stream().map(Codec::format).toList()));
      operator.inputs().stream()
          .filter(Plan.PlannedInput::exchanged)
          .forEach(input -> exchanges.add(input.name()));
    }
    return new Manifest(1, width, operators, List.copyOf(exchanges));
  }

  public boolean hasExchange(String operator) {
    return exchanges.stream().anyMatch(input -> input.startsWith(operator + "/"));
  }

  /** Why the plan cannot run on the data that this manifest describes; empty if it can. */
  public List<String> conflictsWith(Plan plan, OptionalInt configuredWidth) {
    List<String> conflicts = new ArrayList<>();
    if (configuredWidth.orElse(width) != width) {
      conflicts.add(
          "The width is set to %d, but the state is divided %d ways. Remove the setting, or use a new application id"
              .formatted(configuredWidth.getAsInt(), width));
    }
    Map<String, Stored> wanted = first(plan, width).operators;
    operators.forEach(
        (name, stored) -> {
          Stored now = wanted.get(name);
          if (now == null) {
            conflicts.add(
                "The stateful operator '%s' is gone, and its state would be lost. Put it back, or use a new application id"
                    .formatted(name));
          } else if (!now.equals(stored)) {
            conflicts.add(
                "'%s' was %s, and is now %s. Undo the change, or use a new application id"
                    .formatted(name, stored.summary(), now.summary()));
          }
        });
    return conflicts;
  }

  /** This manifest if it covers the plan, else its next revision. An exchange is never dropped. */
  public Manifest covering(Plan plan) {
    Manifest wanted = first(plan, width);
    List<String> allExchanges =
        Stream.concat(exchanges.stream(), wanted.exchanges.stream()).distinct().sorted().toList();
    return wanted.operators.equals(operators) && allExchanges.equals(exchanges)
        ? this
        : new Manifest(revision + 1, width, wanted.operators, allExchanges);
  }
}
