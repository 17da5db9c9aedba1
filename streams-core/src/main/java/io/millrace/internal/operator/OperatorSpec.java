package io.millrace.internal.operator;

import io.millrace.state.Codec;
import java.util.List;
import java.util.Map;

/**
 * A stateful operator, apart from its name and its place in the topology. The manifest records its
 * kind, parameters and formats, and refuses a change to any of them.
 *
 * @param parameters whatever gives its stored state a meaning, such as a window's size
 * @param stored the codecs of what it stores, apart from its inputs' keys
 * @param usesTime whether it reads watermarks, which otherwise are not worked out at all
 * @param usesClock whether it reads write time, of which the same holds
 * @param readouts for the states that can be queried, by their names
 */
public record OperatorSpec<K, R>(
    String kind,
    String parameters,
    List<Codec<?>> stored,
    boolean usesTime,
    boolean usesClock,
    Factory<K, R> factory,
    Map<String, Readout<?>> readouts) {

  /** One that uses no write time, and cannot be queried. */
  public OperatorSpec(
      String kind,
      String parameters,
      List<Codec<?>> stored,
      boolean usesTime,
      Factory<K, R> factory) {
    this(kind, parameters, stored, usesTime, false, factory, Map.of());
  }

  public OperatorSpec<K, R> usingClock() {
    return new OperatorSpec<>(kind, parameters, stored, usesTime, true, factory, readouts);
  }

  /** The same operator, whose only state queries read in this way. */
  public OperatorSpec<K, R> readBy(Readout<?> readout) {
    return readBy(Map.of(Readout.ONLY, readout));
  }

  public OperatorSpec<K, R> readBy(Map<String, Readout<?>> byState) {
    return new OperatorSpec<>(kind, parameters, stored, usesTime, usesClock, factory, byState);
  }

  /** Whether it emits in the complete output mode, which the manifest records in these words. */
  public boolean isComplete() {
    return kind.equals("complete output") || parameters.contains(", COMPLETE");
  }

  /** Makes one task's instance. */
  @FunctionalInterface
  public interface Factory<K, R> {
    Operator create(OperatorContext context, Receiver<K, R> out);
  }
}
