package io.millrace.testkit.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.Table;
import io.millrace.Topology;
import io.millrace.config.Config;
import io.millrace.connect.Sink;
import io.millrace.connect.Source;
import io.millrace.internal.engine.Vitals;
import io.millrace.internal.query.Queries;
import io.millrace.query.Stale;
import io.millrace.query.StateUnavailableException;
import io.millrace.query.StateUnavailableException.Reason;
import io.millrace.query.TableView;
import io.millrace.state.Codec;
import io.millrace.status.Health;
import io.millrace.status.Health.Condition;
import io.millrace.status.RunState;
import io.millrace.testkit.internal.Overview;
import io.millrace.testkit.internal.SteppedInstance;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;

/** Queries and health at moments that a run passes through quickly. */
class QueryStepsTest extends ByHand {
  private void count(Config settings, UnaryOperator<Table<String, Long>> option) {
    var topology = Topology.builder();
    option
        .apply(topology.stream(Source.kafka("in", Codec.string(), Codec.string())).count("counts"))
        .to(Sink.kafka("out"));
    create(topology.allowQueries("counts").build(), settings);
  }

  private TableView<String, Long> counts(Machine machine) {
    return new Queries(world.plan, new Overview(() -> List.of(machine.instance), machine, () -> {}))
        .table("counts", "");
  }

  private Health health(Machine machine) {
    return new Vitals(RunState.RUNNING, SteppedInstance.snapshots(List.of(machine.instance)))
        .health(Duration.ofMinutes(1));
  }

  @Test
  void aValueIsReadAsSoonAsItsCommitIsDoneAndNoSooner() {
    count(CONFIG, table -> table);
    Machine machine = start("a");
    machines.settle();
    send(0, "k", 0);
    for (int i = 0; i < 5; i++) {
      machine.instance.workers().get(0).step(Duration.ZERO);
    }
    assertThat(counts(machine).get("k")).isEmpty();

    assertThat(machine.instance.runJob(true)).isTrue();
    assertThat(counts(machine).get("k")).contains(1L);
  }

  @Test
  void anExpiredRowIsHiddenBeforeItsWorkerHasDeletedIt() {
    count(CONFIG, table -> table.withTimeToLive(Duration.ofHours(1)));
    Machine machine = start("a");
    send(0, "k", 0);
    machines.settle();
    assertThat(counts(machine).get("k")).contains(1L);

    world.clock.advance(Duration.ofHours(1).toMillis());
    assertThat(counts(machine).get("k")).isEmpty();
    assertThat(counts(machine).range(null, null, 1).rows()).isEmpty();
  }

  @Test
  void aRestoringInstanceIsLiveButNotReadyAndSaysSoToQueries() {
    count(CONFIG, table -> table);
    Machine first = start("a");
    sendEachKey();
    machines.settle();
    first.stop();
    holdChangelogBack(true);
    Machine second = start("b");
    step(second);

    assertThat(health(second)).isEqualTo(new Health(Condition.RESTORING, "Task 0 is 0% restored"));
    assertThat(health(second).live()).isTrue();
    assertThatThrownBy(() -> counts(second).getOrStandby("k1"))
        .isInstanceOfSatisfying(
            StateUnavailableException.class,
            e -> assertThat(e.reason()).isEqualTo(Reason.RESTORING));

    holdChangelogBack(false);
    machines.settle();
    assertThat(health(second).ready()).isTrue();
    assertThat(counts(second).get("k1")).contains(2L);
  }

  @Test
  void anInstanceThatCannotReachKafkaIsLiveAndIsReadyAgainWithoutInput() {
    count(CONFIG, table -> table);
    Machine machine = start("a");
    machines.settle();
    for (int i = 0; i < 100 && health(machine).ready(); i++) {
      machine.connection.failCall(1);
      world.clock.advance(1000);
      machine.run(machines::stepAll);
    }
    assertThat(health(machine).condition()).isEqualTo(Condition.RETRYING);
    assertThat(health(machine).live()).isTrue();

    machines.settle();
    assertThat(health(machine).ready()).isTrue();
  }

  @Test
  void inAnOutageTheLastCommitIsReadWithItsAgeButNotAsCurrent() {
    count(CONFIG, table -> table);
    Machine machine = start("a");
    send(0, "k", 0);
    machines.settle();
    send(0, "k", 0);
    long began = world.clock.millis();
    for (int i = 0; i < 60; i++) {
      machine.connection.failCall(1);
      world.clock.advance(1000);
      machine.instance.workers().get(0).step(Duration.ZERO);
      machine.instance.runJob(true);
    }

    assertThat(health(machine).condition()).isEqualTo(Condition.RETRYING);
    assertThat(counts(machine).getOrStandby("k").value()).contains(1L);
    assertThat(counts(machine).getOrStandby("k").staleness().toMillis())
        .isGreaterThanOrEqualTo(world.clock.millis() - began);
    assertThatThrownBy(() -> counts(machine).get("k"))
        .isInstanceOfSatisfying(
            StateUnavailableException.class,
            e -> assertThat(e.reason()).isEqualTo(Reason.RETRYING));

    machines.settle();
    assertThat(counts(machine).getOrStandby("k"))
        .isEqualTo(new Stale<>(Optional.of(2L), Duration.ZERO));
  }

  @Test
  void aStandbyThatIsCutOffGrowsStale() {
    count(CONFIG.withStandbys(1).withWidth(1), table -> table);
    start("a");
    machines.settle();
    Machine standby = start("b");
    send(0, "k", 0);
    machines.settle();
    assertThat(counts(standby).getOrStandby("k").staleness()).isLessThan(Duration.ofSeconds(1));

    holdChangelogBack(true);
    send(0, "k", 0);
    for (int i = 0; i < 10; i++) {
      rounds(3);
      world.clock.advance(1000);
    }
    assertThat(counts(standby).getOrStandby("k").value()).contains(1L);
    assertThat(counts(standby).getOrStandby("k").staleness())
        .isGreaterThanOrEqualTo(Duration.ofSeconds(10));
  }

  @Test
  void layersStayWithinTheBudgetWhileKeysComeAndGo() {
    var topology = Topology.builder();
    topology.stream(Source.kafka("in", Codec.string(), Codec.string()))
        .updateStateByKey(
            "counts",
            Codec.longs(),
            (values, before) -> before.isEmpty() ? Optional.of(1L) : Optional.empty());
    create(
        topology.allowQueries("counts").build(), CONFIG.withWidth(1).with("memory.budget", "256k"));
    Machine machine = start("a");
    machines.settle();
    long most = 0;
    for (int round = 0; round < 200; round++) {
      for (int i = 0; i < 100; i++) {
        send(0, round / 2 + "-" + i, 0);
      }
      rounds(3);
      most = Math.max(most, machine.instance.mirrors().find("counts", 0).overlay().bytes());
    }
    assertThat(most).isBetween(10_000L, 64_000L);
    assertThat(counts(machine).range(null, null, 1).rows()).isEmpty();
  }
}
