package io.millrace.joins.internal;

import io.millrace.state.internal.Key;
import io.millrace.state.internal.StateMap;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Gathers the keys that a batch will need, to load them in one read for each map. */
public final class BatchedReads {
  private final IdentityHashMap<StateMap<?>, List<Key>> wanted = new IdentityHashMap<>();

  public void add(@Nullable StateMap<?> map, Key key) {
    if (map != null && map.wantsPrefetch()) {
      wanted.computeIfAbsent(map, unused -> new ArrayList<>()).add(key);
    }
  }

  public void load() {
    wanted.forEach(StateMap::prefetch);
    wanted.clear();
  }
}
