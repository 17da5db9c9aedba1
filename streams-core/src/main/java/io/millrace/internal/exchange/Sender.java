package io.millrace.internal.exchange;

import static java.util.Objects.requireNonNull;

import io.millrace.internal.context.Tally;
import io.millrace.internal.context.WorkerContext;
import io.millrace.internal.graph.Edge;
import io.millrace.internal.graph.SourceNode;
import io.millrace.internal.log.LogRecord;
import io.millrace.internal.operator.Input;
import io.millrace.internal.operator.Receiver;
import io.millrace.internal.operator.RecordFailure;
import io.millrace.internal.plan.Plan;
import io.millrace.internal.wire.ExchangeEntry;
import io.millrace.internal.wire.Stamp;
import io.millrace.state.Codec;
import io.millrace.state.CodecException;
import io.millrace.state.internal.HalfPairs;
import io.millrace.state.internal.Immutability;
import io.millrace.state.internal.Key;
import io.millrace.status.BadRecord;
import org.jspecify.annotations.Nullable;

/**
 * The start of the way into a keyed operator: checks each record, and routes it to its key's task.
 */
final class Sender<K, V> implements Receiver<K, V> {
  private final Exchange exchange;
  private final Plan.PlannedInput planned;
  private final int task;
  private final WorkerContext worker;
  private final Tally tally;
  private final int width;
  private final Codec<K> keyCodec;
  private final KeyWatch<K> keyWatch;
  private final Input<V> input;
  private final boolean valuesAreImmutable;
  private final boolean takesSourceKeyBytes;

  /** Null unless the operator uses write time. */
  private final @Nullable KeyPlacement placement;

  private final @Nullable Combiner<V, ?> combiner;

  Sender(
      Exchange exchange,
      Plan.PlannedInput planned,
      Edge<K, V> edge,
      @Nullable Combiner<V, ?> combiner,
      int task,
      WorkerContext worker) {
    this.exchange = exchange;
    this.planned = planned;
    this.task = task;
    this.worker = worker;
    this.tally = worker.tally(exchange.planned().node());
    this.width = worker.deployment().width();
    this.keyCodec = edge.keyCodec();
    this.keyWatch = new KeyWatch<>(keyCodec);
    this.input = edge.input();
    this.combiner = combiner;
    this.takesSourceKeyBytes =
        edge.from() instanceof SourceNode<?, ?> source
            && Codec.string().equals(source.spec().keyCodec())
            && Codec.string().equals(keyCodec);
    this.placement = exchange.planned().node().spec().usesClock() ? exchange.placement() : null;
    Codec<V> valueCodec = input.codec();
    this.valuesAreImmutable = valueCodec != null && valueCodec.isImmutable();
  }

  @Override
  public boolean takesSourceKeyBytes() {
    return takesSourceKeyBytes;
  }

  @Override
  public void accept(@Nullable K key, @Nullable V value, Stamp stamp) {
    if (value == null && !input.isTable()) {
      return;
    }
    tally.in++;
    int outer = worker.activity().enter(exchange.stage());
    try {
      byte[] asRead = key == null && takesSourceKeyBytes ? stamp.sourceKey() : null;
      Key encoded = asRead != null ? Key.of(asRead) : encode(key, value, stamp);
      if (encoded == null) {
        return;
      }
      if (input.isLate(stamp.time(), stamp.watermark())) {
        worker
            .deadLetters()
            .addLate(
                exchange.label(),
                stamp.watermark(),
                stamp,
                encoded,
                () -> Payload.encodePlain(input, false, value));
      } else {
        route(encoded, value, stamp);
      }
    } catch (Throwable e) {
      worker.deadLetters().stageFailed(exchange.label(), stamp, e);
    } finally {
      worker.activity().enter(outer);
    }
  }

  /** Null if the record has been turned away for its key. */
  private @Nullable Key encode(@Nullable K key, @Nullable V value, Stamp stamp) {
    if (key == null) {
      turnAway(BadRecord.NULL_KEY, "it has no key", value, stamp);
      return null;
    }
    Key encoded;
    try {
      encoded = Key.of(keyCodec.encode(key));
    } catch (CodecException e) {
      // Any other refusal is of the key's type, and would turn away every record.
      if (!HalfPairs.REFUSAL.equals(e.getMessage())) {
        throw e;
      }
      turnAway(BadRecord.FAILED, "in its key, " + e.getMessage(), value, stamp);
      return null;
    }
    keyWatch.check(key, encoded);
    return encoded;
  }

  private void turnAway(BadRecord reason, String why, @Nullable V value, Stamp stamp) {
    worker
        .deadLetters()
        .add(
            reason,
            exchange.label(),
            why,
            stamp,
            null,
            () -> Payload.encodePlain(input, false, value));
  }

  private void route(Key key, @Nullable V value, Stamp stamp) {
    int owner = key.partition(width);
    OperatorHost host = planned.exchanged() ? exchange.directHost(owner) : ownHost(owner, stamp);
    if (placement != null) {
      placement.read(key, stamp);
      // A row may expire between two values, so each makes a partial of its own.
      if (combiner != null && value != null && (host == null || input.codec() == null)) {
        sendAsPartial(host, owner, key, combiner.partialOf(value), stamp);
        return;
      }
    }
    if (host != null) {
      handOver(host, key, value, stamp);
    } else if (combiner != null && value != null) {
      exchange.willSendTo(owner);
      combiner.add(key, value, isShareable(value), stamp);
    } else {
      byte[] bytes = Payload.encode(planned, value, stamp);
      exchange.send(owner, new ExchangeEntry(planned.number(), false, key.bytes(), bytes, stamp));
    }
  }

  private void sendAsPartial(
      @Nullable OperatorHost host, int owner, Key key, Object partial, Stamp stamp) {
    if (host != null) {
      host.deliver(planned.number(), true, key, partial, stamp);
    } else {
      byte[] bytes = Payload.encode(input, true, partial);
      exchange.send(owner, new ExchangeEntry(planned.number(), true, key.bytes(), bytes, stamp));
    }
  }

  /**
   * In memory, but as if through the topic: the operator gets a value that nobody else can change.
   */
  private void handOver(OperatorHost host, Key key, @Nullable V value, Stamp stamp) {
    if (value == null || isShareable(value)) {
      host.deliver(planned.number(), false, key, value, stamp);
    } else if (combiner != null && combiner.prefersPartials()) {
      host.deliver(planned.number(), true, key, combiner.partialOf(value), stamp);
    } else {
      host.deliver(planned.number(), false, key, requireNonNull(input.codec()).copy(value), stamp);
    }
  }

  private boolean isShareable(V value) {
    return valuesAreImmutable || Immutability.of(value.getClass());
  }

  private OperatorHost ownHost(int owner, Stamp stamp) {
    if (owner != task) {
      LogRecord origin = stamp.origin();
      throw new RecordFailure(
          "%s got a key that belongs to task %d of %d in task %d%s. Remove alreadyPartitioned() from its source, or check that the key codec gives equal keys equal bytes"
              .formatted(
                  exchange.label(),
                  owner,
                  width,
                  task,
                  origin == null ? "" : ", at " + origin.place()),
          origin,
          null);
    }
    return exchange.host(task);
  }
}
