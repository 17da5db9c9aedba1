package io.millrace.testkit;

import io.millrace.connect.Sink;
import io.millrace.connect.Source;
import io.millrace.internal.graph.GlobalNode;
import io.millrace.internal.graph.Node;
import io.millrace.internal.graph.OperatorNode;
import io.millrace.internal.graph.SinkNode;
import io.millrace.internal.plan.Plan;
import java.util.stream.Stream;

/** Finds a topology's parts by the names that a test gives, or says which names there are. */
record Parts(Plan plan) {
  Source.Spec<?, ?> sourceOf(String topic) {
    return sources()
        .filter(spec -> spec.reads(topic))
        .findFirst()
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    "No source reads '%s'. The sources are %s"
                        .formatted(topic, sources().map(Source.Spec::name).toList())));
  }

  Sink.Kafka<?, ?> sinkOf(String topic) {
    for (Node<?, ?> node : plan.nodes()) {
      if (node instanceof SinkNode<?, ?> end
          && end.sink() instanceof Sink.Kafka<?, ?> sink
          && topic.equals(sink.topic())) {
        return sink;
      }
    }
    throw new IllegalArgumentException(
        "No sink names '%s'. They name %s; for any other topic, give its codecs"
            .formatted(topic, plan.sinkTopics()));
  }

  OperatorNode<?, ?> operator(String name) {
    return plan.operators().stream()
        .filter(operator -> operator.name().equals(name))
        .findFirst()
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    "No operator is named '%s'. The names are %s"
                        .formatted(
                            name,
                            plan.operators().stream().map(Plan.PlannedOperator::name).toList())))
        .node();
  }

  Stream<Source.Spec<?, ?>> sources() {
    return Stream.concat(
        plan.sources().stream().map(source -> source.node().spec()),
        plan.globalTables().stream().map(GlobalNode::spec));
  }
}
