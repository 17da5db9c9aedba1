package io.millrace.internal.operator;

import io.millrace.state.Codec;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * A stateful operator, apart from its name and its place in the topology. The manifest records its
 * kind, parameters and formats, and refuses a change to any of them. Those texts are only compared
 * and shown: behaviour goes by the traits.
 *
 * @param parameters whatever gives its stored state a meaning, such as a window's size
 * @param stored the codecs of what it stores, apart from its inputs' keys
 * @param usesTime whether it reads watermarks, which otherwise are not worked out at all
 * @param readouts for the states that can be queried, by their names
 * @param storedKeys the places in {@code stored} of the codecs whose bytes are compared
 */
public record OperatorSpec<K, R>(
    String kind,
    String parameters,
    List<Codec<?>> stored,
    boolean usesTime,
    Factory<K, R> factory,
    Map<String, Readout<?>> readouts,
    Set<Trait> traits,
    Set<Integer> storedKeys) {

  /** One that has no traits, and cannot be queried. */
  public OperatorSpec(
      String kind,
      String parameters,
      List<Codec<?>> stored,
      boolean usesTime,
      Factory<K, R> factory) {
    this(kind, parameters, stored, usesTime, factory, Map.of(), Set.of(), Set.of());
  }

  public boolean has(Trait trait) {
    return traits.contains(trait);
  }

  public boolean usesClock() {
    return has(Trait.USES_CLOCK);
  }

  public boolean isComplete() {
    return has(Trait.COMPLETE);
  }

  public OperatorSpec<K, R> with(Trait... more) {
    Set<Trait> all = new HashSet<>(traits);
    all.addAll(List.of(more));
    return new OperatorSpec<>(
        kind, parameters, stored, usesTime, factory, readouts, Set.copyOf(all), storedKeys);
  }

  public OperatorSpec<K, R> withIf(boolean applies, Trait trait) {
    return applies ? with(trait) : this;
  }

  public OperatorSpec<K, R> withStoredKeys(Set<Integer> places) {
    return new OperatorSpec<>(
        kind, parameters, stored, usesTime, factory, readouts, traits, places);
  }

  /** The same operator, whose only state queries read in this way. */
  public OperatorSpec<K, R> readBy(Readout<?> readout) {
    return readBy(Map.of(Readout.ONLY, readout));
  }

  public OperatorSpec<K, R> readBy(Map<String, Readout<?>> byState) {
    return new OperatorSpec<>(
        kind, parameters, stored, usesTime, factory, byState, traits, storedKeys);
  }

  /** Makes one task's instance. */
  @FunctionalInterface
  public interface Factory<K, R> {
    Operator create(OperatorContext context, Receiver<K, R> out);
  }
}
