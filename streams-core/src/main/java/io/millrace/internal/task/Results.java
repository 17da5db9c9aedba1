package io.millrace.internal.task;

import io.millrace.internal.context.DeadLetters;
import io.millrace.internal.context.Tally;
import io.millrace.internal.context.WorkerContext;
import io.millrace.internal.graph.OperatorNode;
import io.millrace.internal.log.Partition;
import io.millrace.internal.operator.OperatorFailure;
import io.millrace.internal.operator.Receiver;
import io.millrace.internal.wire.Stamp;
import io.millrace.state.Codec;
import io.millrace.state.internal.Key;
import io.millrace.state.internal.OutOfLine;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Where an operator's results leave it: counts them, and says whose they are if a later stage fails
 * on one. The task's worker owns it.
 */
final class Results<K, R> implements Receiver<K, R> {
  private record Result<K, R>(OperatorNode<K, R> node, @Nullable K of, @Nullable R is)
      implements DeadLetters.Contents {
    @Override
    public byte @Nullable [] key() {
      return encode(node.resultKeys(), of);
    }

    @Override
    public byte @Nullable [] value() {
      return encode(node.resultValues(), is);
    }

    private static <T> byte @Nullable [] encode(@Nullable Codec<T> codec, @Nullable T value) {
      return codec == null || value == null
          ? null
          : DeadLetters.encoded(() -> codec.withoutConversion().encode(value));
    }
  }

  private final OperatorNode<K, R> node;
  private final Receiver<K, R> next;
  private final Tally tally;

  private Results(OperatorNode<K, R> node, Receiver<K, R> next, Tally tally) {
    this.node = node;
    this.next = next;
    this.tally = tally;
  }

  /** Checks come in between only if something may be dead-lettered. */
  static <K, R> Receiver<K, R> of(
      OperatorNode<K, R> node, Receiver<K, R> stages, WorkerContext worker) {
    Receiver<K, R> next = stages;
    if (worker.deployment().config().deadLetterFailures()) {
      next = announcing(node, next, worker.deadLetters());
    }
    if (worker.blame().namesRecords()) {
      next = withoutBlamed(node, next, worker);
    }
    return new Results<>(node, next, worker.tally(node));
  }

  @Override
  public void accept(@Nullable K key, @Nullable R value, Stamp stamp) {
    tally.out++;
    try {
      OutOfLine.call(next, key, value, stamp);
    } catch (OperatorFailure e) {
      throw e.scope() == OperatorFailure.Scope.UNKNOWN ? located(e, key, stamp) : e;
    }
  }

  private OperatorFailure located(OperatorFailure failure, @Nullable K key, Stamp stamp) {
    byte[] bytes = Objects.requireNonNullElse(new Result<>(node, key, null).key(), new byte[0]);
    return failure.onResult(
        new OperatorFailure.Work(
            node.label(), Key.of(bytes), "a result of " + node.label(), stamp.time()));
  }

  private static <K, R> Receiver<K, R> announcing(
      OperatorNode<K, R> node, Receiver<K, R> next, DeadLetters letters) {
    return (key, value, stamp) -> {
      DeadLetters.Contents outer = letters.setResult(new Result<>(node, key, value));
      next.accept(key, value, stamp);
      letters.setResult(outer);
    };
  }

  /** A record that has waited in state is past its source, where a replay would leave it out. */
  private static <K, R> Receiver<K, R> withoutBlamed(
      OperatorNode<K, R> node, Receiver<K, R> next, WorkerContext worker) {
    return (key, value, stamp) -> {
      Partition from = stamp.partition();
      if (from != null && worker.blame().names(from, stamp.offset())) {
        Result<K, R> result = new Result<>(node, key, value);
        worker
            .deadLetters()
            .takeIfBlamed(node.label(), stamp.origin(), result.key(), result.value());
      } else {
        next.accept(key, value, stamp);
      }
    };
  }
}
