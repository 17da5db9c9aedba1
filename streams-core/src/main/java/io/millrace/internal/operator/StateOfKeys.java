package io.millrace.internal.operator;

import io.millrace.process.KeyedState;
import io.millrace.state.internal.Key;
import io.millrace.state.internal.StateMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** One of a processor's states in one task, for all keys. */
public interface StateOfKeys {
  /** How many map numbers each takes. */
  int MAPS = StateItems.MAPS + 1;

  /** The key of one call of user code. It throws once that call has returned. */
  @FunctionalInterface
  interface Scope {
    Key key();
  }

  static StateOfKeys open(
      OperatorContext context, int firstMap, KeyedState<?> declared, StateItems<?> items) {
    return switch (declared.kind()) {
      case VALUE -> new ValuesOfKeys<>(items);
      case LIST -> new ListsOfKeys<>(items, context, firstMap);
      case MAP -> new MapsOfKeys<>(items, declared.codecs().get(0));
    };
  }

  /** For the value states among those of a processor, which are in the order of their maps. */
  static Map<String, Readout<?>> readouts(List<KeyedState<?>> states) {
    Map<String, Readout<?>> readouts = new TreeMap<>();
    for (int i = 0; i < states.size(); i++) {
      KeyedState<?> state = states.get(i);
      if (state.kind() == KeyedState.Kind.VALUE) {
        readouts.put(
            state.name(),
            StateItems.readout(
                CustomLogic.FIRST_STATE + MAPS * i,
                state.codecs().get(0),
                state.timeToLive().isPresent()));
      }
    }
    return readouts;
  }

  /** What user code gets. */
  Object handle(Scope scope);

  /** Removes what has expired, and says whether it got through all of that. */
  boolean sweep();

  /** The map, if any, that most calls read by their record key. */
  @Nullable StateMap<?> byRecordKey();
}
