package io.millrace.state.internal;

import io.millrace.state.Codec;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A codec that knows from its type what it cannot be used for. A wrapper asks what it wraps. */
public interface Vetted {
  /** Each use asks for all that the one before it does. */
  enum Use {
    READ,
    STORED,
    KEY
  }

  /** Why the codec cannot be used so, and what to do, to follow "has a codec that". */
  Optional<String> objection(Use use);

  static Optional<String> objection(@Nullable Codec<?> codec, Use use) {
    return codec instanceof Vetted vetted ? vetted.objection(use) : Optional.empty();
  }
}
