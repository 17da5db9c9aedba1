package io.millrace;

import io.millrace.internal.graph.OperatorNode;
import io.millrace.internal.operator.Deduplicate;
import io.millrace.internal.operator.Expiring;
import io.millrace.internal.operator.Input;
import io.millrace.internal.operator.OperatorFailure;
import io.millrace.internal.operator.OperatorSpec;
import io.millrace.internal.operator.Readout;
import io.millrace.internal.operator.Trait;
import io.millrace.state.Codec;
import io.millrace.state.internal.ConvertingCodec;
import io.millrace.state.internal.Vetted;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/** Adds to a topology what forgets with time: deduplication, and a table's time to live. */
final class Expiration {
  /**
   * For the manifest. The length is left out, since it may change: entries keep their deadlines.
   */
  private static final String WITH_TTL = "with a time to live";

  private static final Duration LONGEST = Duration.ofDays(365_000);

  private Expiration() {}

  static <K, V, I> EventStream<K, V> deduplicate(
      Flow<K, V> flow,
      String name,
      Function<? super V, ? extends I> idOf,
      Codec<I> ids,
      Duration keep,
      boolean inEventTime) {
    String label = OperatorNode.label("deduplicate", name);
    Codec<K> keys = flow.requireKeyCodec(label);
    Codec<V> values = flow.requireValueCodec(label);
    Input<V> input =
        Input.stream(values, inEventTime ? Input.Lateness.IF_OLDER : Input.Lateness.NEVER);
    if (inEventTime) {
      TimeOperators.requireEventTime(flow, label + " runs in event time", ", or use deduplicate");
    }
    if (ConvertingCodec.isIn(ids)) {
      flow.graph()
          .mistake(
              label
                  + " has an id codec with convertedFrom(...), but ids cannot be converted. Give it a new name");
    }
    // A gap includes its end, so that one of zero still catches a copy with the same time.
    long keepMillis =
        inEventTime
            ? millis(flow, label + " has a gap", keep, 0) + 1
            : ttlMillis(flow, label, keep);
    Vetted.objection(ids, Vetted.Use.KEY)
        .ifPresent(why -> flow.graph().mistake(label + " has a codec that " + why));
    Function<V, byte[]> encodedId =
        value -> {
          I id = idOf.apply(value);
          if (id == null) {
            throw new OperatorFailure.Refused("its id is null. Filter out records that have none");
          }
          return ids.encode(id);
        };
    Deduplicate.Clock clock =
        inEventTime
            ? Deduplicate.Clock.EVENT_TIME
            : flow.mixesPartitions() ? Deduplicate.Clock.WRITE_ORDER : Deduplicate.Clock.WRITE_TIME;
    OperatorSpec<K, V> spec =
        new OperatorSpec<K, V>(
                "deduplicate",
                inEventTime ? "within the watermark" : WITH_TTL,
                List.of(ids),
                inEventTime,
                (context, out) ->
                    new Deduplicate<>(context, keys, input, encodedId, clock, keepMillis, out))
            .with(Trait.PASSES_RECORDS)
            .withIf(!inEventTime, Trait.USES_CLOCK)
            .withStoredKeys(Set.of(0));
    return new EventStream<>(flow.operator(name, keys, input, spec, values));
  }

  /** Changes the operator that has made these rows. */
  static <K, V> Table<K, V> withTimeToLive(Flow<K, V> rows, Duration timeToLive) {
    rows.graph().requireUnbuilt("a time to live");
    String label = rows.node().label();
    if (!(rows.node() instanceof OperatorNode<K, V> node) || !node.spec().has(Trait.CAN_EXPIRE)) {
      rows.graph()
          .mistake(
              label
                  + " cannot have a time to live. Call withTimeToLive(...) straight after the table or aggregate that its rows come from");
    } else if (node.spec().has(Trait.EXPIRES)) {
      rows.graph().mistake(label + " is given a time to live twice. Keep one");
    } else {
      node.replaceSpec(expiring(node.spec(), ttlMillis(rows, label, timeToLive)));
    }
    return new Table<>(
        rows,
        (join, place) -> {
          rows.graph()
              .mistake(
                  place
                      + " needs every past version of its table, which one with a time to live does not keep. Use joinLatest");
          return rows;
        });
  }

  static long ttlMillis(Flow<?, ?> flow, String owner, Duration timeToLive) {
    return millis(flow, owner + " has a time to live", timeToLive, 1);
  }

  private static <K, V> OperatorSpec<K, V> expiring(OperatorSpec<K, V> spec, long millis) {
    return new OperatorSpec<K, V>(
            spec.kind(),
            (spec.parameters() + " " + WITH_TTL).strip(),
            spec.stored(),
            spec.usesTime(),
            (context, out) -> {
              Expiring operator = (Expiring) spec.factory().create(context, out);
              operator.expireAfter(millis);
              return operator;
            },
            spec.readouts().get(Readout.ONLY) instanceof Readout.Rows<?> rows
                ? Map.of(Readout.ONLY, rows.expiring())
                : Map.of(),
            spec.traits(),
            spec.storedKeys())
        .with(Trait.EXPIRES, Trait.USES_CLOCK);
  }

  private static long millis(Flow<?, ?> flow, String what, Duration length, long leastMillis) {
    if (length.compareTo(Duration.ofMillis(leastMillis)) < 0 || length.compareTo(LONGEST) > 0) {
      flow.graph()
          .mistake(
              "%s of %s. Use one from %d ms to 365,000 days".formatted(what, length, leastMillis));
      return leastMillis;
    }
    return length.toMillis();
  }
}
