package io.millrace.internal.task;

import io.millrace.connect.internal.SinkSpec;
import io.millrace.connect.internal.SourceSpec;
import io.millrace.internal.context.Tally;
import io.millrace.internal.context.WorkerContext;
import io.millrace.internal.exchange.Exchange;
import io.millrace.internal.exchange.OperatorHost;
import io.millrace.internal.graph.Node;
import io.millrace.internal.graph.OperatorNode;
import io.millrace.internal.graph.SinkNode;
import io.millrace.internal.graph.StepNode;
import io.millrace.internal.input.Inputs;
import io.millrace.internal.input.PartitionInlet;
import io.millrace.internal.input.SourceDecoder;
import io.millrace.internal.input.SplitInlet;
import io.millrace.internal.input.SplitSources;
import io.millrace.internal.log.Log;
import io.millrace.internal.operator.Operator;
import io.millrace.internal.operator.Receiver;
import io.millrace.internal.operator.SplitPositions;
import io.millrace.internal.operator.Step;
import io.millrace.internal.output.KafkaSink;
import io.millrace.internal.output.Outboxes;
import io.millrace.internal.plan.Plan;
import io.millrace.internal.wire.ClockNote;
import io.millrace.internal.wire.Stamp;
import io.millrace.internal.wire.Watermarks;
import io.millrace.state.internal.Store;
import io.millrace.status.BadRecordException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Joins the plan's nodes up into the receivers of one worker's tasks. That worker owns it. */
final class Wiring {
  /** Calls a step, and says which one it was if it throws. */
  private record Stage<K, V, K2, V2>(
      String label, int id, Step<K, V, K2, V2> step, Receiver<K2, V2> next, WorkerContext worker)
      implements Receiver<K, V> {
    @Override
    public void accept(@Nullable K key, @Nullable V value, Stamp stamp) {
      int outer = worker.activity().enter(id);
      try {
        step.apply(key, value, stamp, next);
      } catch (BadRecordException e) {
        worker.deadLetters().add(label, stamp, e);
      } catch (Throwable e) {
        worker.deadLetters().stageFailed(label, stamp, e);
      }
      worker.activity().enter(outer);
    }
  }

  private final Log log;
  private final WorkerContext worker;
  private final List<Exchange> exchanges;
  private final Outboxes outboxes;
  private final Map<Node<?, ?>, Receiver<?, ?>> sinks = new HashMap<>();
  private final List<SourceDecoder<?, ?>> decoders = new ArrayList<>();

  Wiring(Log log, WorkerContext worker, List<Exchange> exchanges, Outboxes outboxes) {
    this.outboxes = outboxes;
    this.log = log;
    this.worker = worker;
    this.exchanges = exchanges;
    worker
        .deployment()
        .plan()
        .sources()
        .forEach(source -> decoders.add(new SourceDecoder<>(source.node(), worker, log)));
  }

  /** The receivers of one task. */
  final class OfTask {
    private final Map<Node<?, ?>, List<Receiver<?, ?>>> consumers = new HashMap<>();

    /**
     * What takes a source's deletes after each node. They go past the steps, and call no function.
     */
    private final Map<Node<?, ?>, List<Receiver<?, ?>>> deleters = new HashMap<>();

    private final int task;

    OfTask(int task) {
      this.task = task;
      List<Node<?, ?>> nodes = worker.deployment().plan().nodes();
      int operator = exchanges.size();
      // Downstream first, so that each node's consumers exist before it does.
      for (int i = nodes.size() - 1; i >= 0; i--) {
        Node<?, ?> node = nodes.get(i);
        if (node instanceof StepNode<?, ?, ?, ?> step) {
          Receiver<?, ?> stage = stage(step);
          for (Node<?, ?> parent : node.parents()) {
            feed(parent, stage, false);
            if (step.passesDeletes()) {
              takers(deleters, parent).addAll(0, takers(deleters, step));
            }
          }
        } else if (node instanceof SinkNode<?, ?> sink
            && !(sink.sink() instanceof SinkSpec.Connected)) {
          feed(
              node.parents().get(0),
              sinks.computeIfAbsent(node, unused -> sink(sink)),
              sink.sink() instanceof SinkSpec.Kafka<?, ?> kafka && kafka.topic() != null);
        } else if (node instanceof OperatorNode) {
          Exchange exchange = exchanges.get(--operator);
          for (int number = node.parents().size() - 1; number >= 0; number--) {
            Plan.PlannedInput input = exchange.planned().inputs().get(number);
            String name = exchange.planned().name();
            if (input.edge().input().isOutbound()) {
              feed(input.edge().from(), outboxes.receiver(name, task), outboxes.takesDeletes(name));
            } else {
              feed(
                  input.edge().from(),
                  exchange.sender(input, input.edge(), task),
                  input.edge().input().isTable());
            }
          }
        }
      }
    }

    <K, R> OperatorHost host(OperatorNode<K, R> node, Exchange exchange, Store store) {
      return new OperatorHost(
          node, exchange, task, store, Results.of(node, after(node), worker), worker);
    }

    List<SplitInlet<?, ?, ?>> splitInlets(SplitSources sources) {
      Plan plan = worker.deployment().plan();
      List<SplitInlet<?, ?, ?>> inlets = new ArrayList<>();
      for (Plan.PlannedSource source : plan.sources()) {
        SourceSpec.Connected<?, ?> connected = source.node().spec().connected();
        if (connected != null) {
          Operator positions =
              exchanges.get(plan.operator(connected.name()).index()).host(task).operator();
          SplitInlet<?, ?, ?> inlet =
              splitInlet(sources, decoders.get(source.index()), (SplitPositions) positions);
          inlet.raiseWatermark(timeReached(source));
          inlets.add(inlet);
        }
      }
      return inlets;
    }

    private <K, V> SplitInlet<?, K, V> splitInlet(
        SplitSources sources, SourceDecoder<K, V> decoder, SplitPositions positions) {
      return sources.open(
          task, decoder, after(decoder.node()), deletesAfter(decoder.node()), positions);
    }

    PartitionInlet<?, ?> partitionInlet(Inputs.Start start, ClockNote.Seen seen) {
      return partitionInlet(start, seen, decoders.get(start.input().source().index()));
    }

    private <K, V> PartitionInlet<K, V> partitionInlet(
        Inputs.Start start, ClockNote.Seen seen, SourceDecoder<K, V> decoder) {
      PartitionInlet<K, V> feed =
          new PartitionInlet<>(
              start, seen, decoder, after(decoder.node()), deletesAfter(decoder.node()), worker);
      feed.raiseWatermark(timeReached(feed.source()));
      return feed;
    }

    /**
     * How far the source's operators have come here. A partition that is added after that starts
     * from it, so that its old records are found late at once, before they are folded together.
     */
    private long timeReached(Plan.PlannedSource source) {
      return exchanges.stream()
          .flatMapToLong(
              exchange ->
                  exchange.planned().inputs().stream()
                      .filter(
                          input ->
                              exchange.planned().tracked()
                                  && input.sources().contains(source.index()))
                      .mapToLong(input -> exchange.host(task).watermark(input.edge().input())))
          .map(watermark -> Watermarks.isTime(watermark) ? watermark : Watermarks.UNKNOWN)
          .min()
          .orElse(Watermarks.UNKNOWN);
    }

    private <K, V, K2, V2> Receiver<K, V> stage(StepNode<K, V, K2, V2> node) {
      return new Stage<>(
          node.label(), worker.stageOf(node), node.factory().create(worker), after(node), worker);
    }

    private void feed(Node<?, ?> parent, Receiver<?, ?> consumer, boolean takesDeletes) {
      takers(consumers, parent).add(0, consumer);
      if (takesDeletes) {
        takers(deleters, parent).add(0, consumer);
      }
    }

    private static List<Receiver<?, ?>> takers(
        Map<Node<?, ?>, List<Receiver<?, ?>>> all, Node<?, ?> node) {
      return all.computeIfAbsent(node, unused -> new ArrayList<>());
    }

    private <K, V> Receiver<K, V> after(Node<K, V> node) {
      return asOne(takers(consumers, node));
    }

    /** Two branches that meet again lead to one taker twice, and it gets each delete once. */
    private <K, V> @Nullable Receiver<K, V> deletesAfter(Node<K, V> node) {
      List<Receiver<?, ?>> all = takers(deleters, node).stream().distinct().toList();
      return all.isEmpty() ? null : asOne(all);
    }

    /**
     * All that takes a node's records, in the order in which it was added. The fluent API has
     * checked the types.
     */
    @SuppressWarnings("unchecked")
    private static <K, V> Receiver<K, V> asOne(List<Receiver<?, ?>> takers) {
      Receiver<K, V>[] all = (Receiver<K, V>[]) takers.toArray(new Receiver<?, ?>[0]);
      if (all.length == 1) {
        return all[0];
      }
      return (key, value, stamp) -> {
        for (Receiver<K, V> receiver : all) {
          receiver.accept(key, value, stamp);
        }
      };
    }
  }

  private <K, V> Receiver<K, V> sink(SinkNode<K, V> node) {
    Tally tally = worker.tally(node);
    if (node.sink() instanceof SinkSpec.Kafka<K, V> kafka) {
      return new KafkaSink<>(kafka, node, log, worker);
    }
    SinkSpec.Callback<K, V> callback = (SinkSpec.Callback<K, V>) node.sink();
    return new Stage<K, V, K, V>(
        node.label(),
        worker.stageOf(node),
        (key, value, stamp, next) -> {
          tally.in++;
          callback.action().accept(key, value);
        },
        (key, value, stamp) -> {},
        worker);
  }
}
