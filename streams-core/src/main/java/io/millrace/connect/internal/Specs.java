package io.millrace.connect.internal;

import static java.util.Objects.requireNonNull;

import io.millrace.connect.Sink;
import io.millrace.connect.Source;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Lets the engine see into sources and sinks, which thus need no public method for it. Each of the
 * two classes hands over its reader when it is initialised, and so before it has an instance.
 */
public final class Specs {
  private static volatile @Nullable Function<Source<?, ?>, SourceSpec<?, ?>> ofSource;
  private static volatile @Nullable Function<Sink<?, ?>, SinkSpec<?, ?>> ofSink;

  private Specs() {}

  public static void readSourcesWith(Function<Source<?, ?>, SourceSpec<?, ?>> reader) {
    ofSource = reader;
  }

  public static void readSinksWith(Function<Sink<?, ?>, SinkSpec<?, ?>> reader) {
    ofSink = reader;
  }

  @SuppressWarnings("unchecked") // A spec has the types of its source.
  public static <K, V> SourceSpec<K, V> of(Source<K, V> source) {
    return (SourceSpec<K, V>) requireNonNull(ofSource).apply(source);
  }

  @SuppressWarnings("unchecked") // A spec has the types of its sink.
  public static <K, V> SinkSpec<K, V> of(Sink<K, V> sink) {
    return (SinkSpec<K, V>) requireNonNull(ofSink).apply(sink);
  }
}
