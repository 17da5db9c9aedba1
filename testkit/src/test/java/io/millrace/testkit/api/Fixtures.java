package io.millrace.testkit.api;

import static org.junit.jupiter.api.Named.named;

import io.millrace.EventStream;
import io.millrace.Topology;
import io.millrace.connect.Sink;
import io.millrace.connect.Source;
import io.millrace.state.Codec;
import io.millrace.testkit.TestOptions;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.Named;

/** What the tests of the API share. */
final class Fixtures {
  static final Source<String, String> TEXT = Source.kafka("in", Codec.string(), Codec.string());
  static final Source<String, Long> NUMBERS = Source.kafka("in", Codec.string(), Codec.longs());

  private Fixtures() {}

  static List<Named<TestOptions>> layouts() {
    TestOptions plain = TestOptions.defaults();
    return List.of(
        named("one worker", plain),
        named("one worker, many commits", plain.seed(1)),
        named("four instances", plain.instances(4)),
        named(
            "two instances of two workers, many commits",
            plain.instances(2).config(config -> config.withWorkers(2)).seed(2)));
  }

  /** A topology with one source. */
  static <K, V> Topology reading(Source<K, V> source, Consumer<EventStream<K, V>> stages) {
    var topology = Topology.builder();
    stages.accept(topology.stream(source));
    return topology.build();
  }

  /** Copies a source to the topic {@code out}. */
  static <K, V> Topology copying(Source<K, V> source) {
    return reading(source, stream -> stream.to(Sink.kafka("out")));
  }

  /** Throws a checked exception undeclared, as Kotlin and Scala do. */
  @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals", "DoNotCallSuggester"})
  static <T, E extends Throwable> T undeclared(Throwable failure) throws E {
    throw (E) failure;
  }
}
