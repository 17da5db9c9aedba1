package io.millrace.internal.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.util.OptionalInt;
import java.util.Set;
import org.apache.kafka.clients.admin.internals.AllBrokersStrategy;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.utils.internals.LogContext;
import org.junit.jupiter.api.Test;

class FailuresTest {
  @Test
  void aBrokerThatDiesDuringACallToAllBrokersIsAPassingFailure() {
    // After a disconnect, the admin client looks that one broker up again like this.
    var lostBroker = Set.of(new AllBrokersStrategy.BrokerKey(OptionalInt.of(0)));
    Throwable thrown =
        catchThrowable(() -> new AllBrokersStrategy(new LogContext()).buildRequest(lostBroker));

    assertThat(thrown).hasMessageContaining("Unexpected key set");
    assertThat(Failures.of("list transactions", new KafkaException(thrown)).isRetriable()).isTrue();
  }

  @Test
  void anyOtherBadArgumentIsFatal() {
    var failure = new KafkaException(new IllegalArgumentException("bad"));

    assertThat(Failures.of("list transactions", failure).isRetriable()).isFalse();
  }
}
