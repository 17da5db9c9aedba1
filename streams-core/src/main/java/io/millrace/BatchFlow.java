package io.millrace;

import static java.util.Objects.requireNonNull;

import io.millrace.internal.graph.Edge;
import io.millrace.internal.graph.Node;
import io.millrace.internal.graph.OperatorNode;
import io.millrace.internal.graph.StepNode;
import io.millrace.internal.operator.BatchClock;
import io.millrace.internal.operator.Input;
import io.millrace.internal.operator.OperatorSpec;
import io.millrace.internal.operator.Pair;
import io.millrace.internal.operator.PerBatch;
import io.millrace.internal.operator.Step;
import io.millrace.internal.wire.Stamp;
import io.millrace.process.Batch;
import io.millrace.process.KeyValue;
import io.millrace.state.Codec;
import io.millrace.windowing.Windows;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiPredicate;
import java.util.function.BinaryOperator;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A flow whose times say which batch a record is in. It adds the operators of {@link Batches}. */
record BatchFlow<K, V>(Flow<K, V> flow, long intervalMillis) {
  /** The key of a result for a whole batch. */
  static final String ALL = "all";

  private static final Duration LONGEST = Duration.ofDays(365);

  /** The most batches that a window may span. */
  private static final long MAX_WINDOW_BATCHES = 100_000;

  static <K, V> BatchFlow<K, V> of(Flow<K, V> flow, String name, Duration interval) {
    long millis = millis(interval, OperatorNode.label("batches", name), "interval");
    Input<Pair<K, V>> input = Input.startingTime();
    OperatorSpec<K, V> spec =
        new OperatorSpec<>(
            "batches",
            "every " + interval,
            List.of(),
            false,
            (context, out) -> new BatchClock<>(context, millis, input, out));
    Edge<String, Pair<K, V>> edge = new Edge<>(underOneKey(flow).node(), Codec.string(), input);
    Node<K, V> clock = flow.graph().add(new OperatorNode<>(name, spec, List.of(edge), null));
    return new BatchFlow<>(
        new Flow<>(flow.graph(), clock, flow.keyCodec(), flow.valueCodec()), millis);
  }

  static long millis(Duration length, String label, String what) {
    if (length.compareTo(Duration.ofMillis(1)) < 0
        || length.compareTo(LONGEST) > 0
        || length.toNanosPart() % 1_000_000 != 0) {
      throw new IllegalArgumentException(
          "The %s of %s must be whole milliseconds, from 1 ms to 365 days, but is %s"
              .formatted(what, label, length));
    }
    return length.toMillis();
  }

  <K2, R> BatchFlow<K2, R> with(Flow<K2, R> other) {
    return new BatchFlow<>(other, intervalMillis);
  }

  <K2, R> BatchFlow<K2, R> apply(Function<EventStream<K, V>, EventStream<K2, R>> steps) {
    return with(steps.apply(new EventStream<>(flow)).flow);
  }

  BatchFlow<K, V> union(String label, BatchFlow<K, V> other) {
    if (other.intervalMillis != intervalMillis) {
      flow.graph()
          .mistake(
              "%s takes batches of %d ms and of %d ms. Give both the same interval or slide"
                  .formatted(label, intervalMillis, other.intervalMillis));
    }
    return apply(stream -> stream.merge(new EventStream<>(other.flow)));
  }

  /** Runs the logic for each key of each batch, and for {@code always} in every batch. */
  <R> BatchFlow<K, R> perKey(
      String kind,
      String name,
      String parameters,
      List<Codec<?>> states,
      @Nullable K always,
      Consumer<PerBatch<K, V, R>.Visit> logic) {
    String label = OperatorNode.label(kind, name);
    Codec<K> keys = flow.requireKeyCodec(label);
    Codec<V> values = flow.requireValueCodec(label);
    Input<V> input = Input.stream(values, Input.Lateness.NEVER);
    PerBatch.Spec<K, V, R> spec = new PerBatch.Spec<>(intervalMillis, keys, input, always, logic);
    List<Codec<?>> stored = new ArrayList<>(states);
    stored.add(values);
    return with(
        flow.operator(
            name,
            keys,
            input,
            new OperatorSpec<K, R>(
                kind + " of batches",
                "every " + Duration.ofMillis(intervalMillis) + parameters,
                stored,
                true,
                (context, out) -> new PerBatch<>(context, spec, out)),
            null));
  }

  /** Gathers each batch, also an empty one, in one task. */
  BatchFlow<String, Batch<K, V>> whole(String kind, String name) {
    return with(underOneKey(flow).withValueCodec(records(OperatorNode.label(kind, name))))
        .perKey(
            kind,
            name,
            "",
            List.of(),
            ALL,
            visit ->
                visit.emit(
                    new Batch<>(
                        visit.batch(),
                        Instant.ofEpochMilli((visit.batch() + 1) * intervalMillis),
                        visit.values(BatchFlow::keyValue))));
  }

  /** A batch for each slide, which a window's records are then spread over. */
  Window<K, V> window(String label, Duration length, Duration slide) {
    long lengthMillis = millis(length, label, "window length");
    long slideMillis = millis(slide, label, "slide");
    if (lengthMillis % intervalMillis != 0
        || slideMillis % intervalMillis != 0
        || lengthMillis / slideMillis > MAX_WINDOW_BATCHES) {
      throw new IllegalArgumentException(
          "%s needs a window length and a slide that are multiples of the interval, %s, and at most %d slides in a window, but has %s and %s"
              .formatted(
                  label, Duration.ofMillis(intervalMillis), MAX_WINDOW_BATCHES, length, slide));
    }
    if (lengthMillis >= slideMillis) {
      return new Window<>(new BatchFlow<>(flow, slideMillis), lengthMillis);
    }
    Flow<K, V> outsideGaps =
        flow.select(
            "window of " + length,
            (key, value, stamp, next) -> {
              if (Math.floorMod(stamp.time(), slideMillis) >= slideMillis - lengthMillis) {
                next.accept(key, value, stamp);
              }
            });
    return new Window<>(new BatchFlow<>(outsideGaps, slideMillis), slideMillis);
  }

  /** Each batch as a window of its own. */
  Window<K, V> each() {
    return new Window<>(this, intervalMillis);
  }

  private Codec<Pair<K, V>> records(String label) {
    return Pair.codec(flow.requireKeyCodec(label), flow.requireValueCodec(label));
  }

  /** Whether a key can be null is up to the user's topic, and so to the user's type. */
  @SuppressWarnings("NullAway")
  private static <K, V> KeyValue<K, V> keyValue(Pair<K, V> pair) {
    return KeyValue.of(pair.first(), pair.second());
  }

  private static <K, V> Flow<String, Pair<K, V>> underOneKey(Flow<K, V> flow) {
    return new EventStream<>(flow)
        .map((key, value) -> KeyValue.of(ALL, new Pair<K, V>(key, value)))
        .withKeyCodec(Codec.string())
        .flow;
  }

  /** Windows of at least a slide, one of which ends with each batch of {@code slides}. */
  record Window<K, V>(BatchFlow<K, V> slides, long lengthMillis) {
    /** Aggregates each key's values with the operators of event time. */
    <R> BatchFlow<K, R> aggregate(
        Function<WindowedStream<K, V>, WindowedTable<K, R>> aggregate, @Nullable Codec<R> results) {
      Duration length = Duration.ofMillis(lengthMillis);
      long slide = slides.intervalMillis;
      Windows windows =
          lengthMillis == slide
              ? Windows.tumbling(length)
              : Windows.hopping(length, Duration.ofMillis(slide))
                  .withOffset(Duration.ofMillis(Math.floorMod(-lengthMillis, slide)));
      return slides.with(
          aggregate
              .apply(new WindowedStream<>(slides.flow, windows))
              .toStream(OutputMode.APPEND)
              .mapValues(result -> result.value())
              .flow
              .withValueCodec(results));
    }

    /** Each record, once in every window that holds it. A key may be null. */
    BatchFlow<K, V> records(String name) {
      String label = OperatorNode.label("window", name);
      Flow<K, V> flow = slides.flow;
      long slide = slides.intervalMillis;
      Step<K, V, Pair<K, K>, V> spread =
          (key, value, stamp, next) -> {
            long first = (Math.floorDiv(stamp.time(), slide) + 1) * slide;
            for (long end = first; end - lengthMillis <= stamp.time(); end += slide) {
              next.accept(new Pair<>(key, null), value, at(end - 1, stamp));
            }
          };
      Codec<K> keys = flow.requireKeyCodec(label);
      BatchFlow<Pair<K, K>, V> held =
          slides
              .with(
                  flow.step("window", StepNode.Keeps.VALUE, task -> spread)
                      .withKeyCodec(Pair.codec(keys, keys))
                      .withValueCodec(flow.valueCodec()))
              .perKey(
                  "window",
                  name,
                  length(),
                  List.of(),
                  null,
                  visit -> visit.values().forEach(visit::emit));
      Step<Pair<K, K>, V, K, V> unwrap =
          (key, value, stamp, next) -> next.accept(requireNonNull(key).first(), value, stamp);
      return slides.with(
          held.flow
              .step("window", StepNode.Keeps.VALUE, task -> unwrap)
              .withKeyCodec(keys)
              .withValueCodec(flow.valueCodec()));
    }

    /** Keeps each key's result, and takes out of it what has left the window. */
    BatchFlow<K, V> reduce(
        String name,
        BinaryOperator<V> reducer,
        BinaryOperator<V> inverse,
        BiPredicate<? super K, ? super V> keep) {
      String kind = "reduceByKeyAndWindow";
      Codec<V> values = slides.flow.requireValueCodec(OperatorNode.label(kind, name));
      Flow<K, Pair<V, V>> entersAndLeaves =
          slides.flow.changeValues(
              kind,
              (key, value, stamp, next) -> {
                if (value != null) {
                  next.accept(key, new Pair<>(value, null), stamp);
                  next.accept(key, new Pair<>(null, value), at(stamp.time() + lengthMillis, stamp));
                }
              });
      BatchFlow<K, V> reduced =
          slides
              .with(entersAndLeaves.withValueCodec(Pair.codec(values, values)))
              .perKey(
                  kind,
                  name,
                  length(),
                  List.of(values),
                  null,
                  visit -> {
                    Optional<V> rest =
                        visit
                            .state(values)
                            .map(
                                old -> visit.<V>values(Pair::second).stream().reduce(old, inverse));
                    Optional<V> result =
                        Stream.concat(rest.stream(), visit.<V>values(Pair::first).stream())
                            .reduce(reducer)
                            .filter(value -> keep.test(visit.key(), value));
                    keepAndEmit(visit, values, result);
                  });
      return reduced.with(reduced.flow.withValueCodec(values));
    }

    private String length() {
      return ", over " + Duration.ofMillis(lengthMillis);
    }

    private static Stamp at(long time, Stamp stamp) {
      return stamp.withTime(time);
    }
  }

  /** Stores a state that is emitted in every batch, and so has its key visited in the next. */
  static <K, V, S> void keepAndEmit(
      PerBatch<K, V, S>.Visit visit, Codec<S> codec, Optional<S> state) {
    visit.setState(codec, state);
    if (state.isPresent()) {
      visit.revisitAfter(1);
      visit.emit(codec.copy(state.get()));
    }
  }
}
