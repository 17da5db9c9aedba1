package io.millrace.testkit;

import io.millrace.connect.internal.SinkSpec;
import io.millrace.connect.internal.SourceSpec;
import io.millrace.internal.graph.GlobalNode;
import io.millrace.internal.graph.Node;
import io.millrace.internal.graph.OperatorNode;
import io.millrace.internal.graph.SinkNode;
import io.millrace.internal.plan.Plan;
import java.util.stream.Stream;

/** Finds a topology's parts by the names that a test gives, or says which names there are. */
record Parts(Plan plan) {
  SourceSpec<?, ?> sourceOf(String topic) {
    return sources()
        .filter(spec -> spec.reads(topic))
        .findFirst()
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    "No source reads '%s'. The sources are %s"
                        .formatted(topic, sources().map(SourceSpec::name).toList())));
  }

  SinkSpec.Kafka<?, ?> sinkOf(String topic) {
    for (Node<?, ?> node : plan.nodes()) {
      if (node instanceof SinkNode<?, ?> end
          && end.sink() instanceof SinkSpec.Kafka<?, ?> sink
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

  Stream<SourceSpec<?, ?>> sources() {
    return Stream.concat(
        plan.sources().stream().map(source -> source.node().spec()),
        plan.globalTables().stream().map(GlobalNode::spec));
  }
}
