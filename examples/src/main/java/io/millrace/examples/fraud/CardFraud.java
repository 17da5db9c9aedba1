package io.millrace.examples.fraud;

import io.millrace.Topology;
import io.millrace.connect.Sink;
import io.millrace.connect.Source;
import io.millrace.examples.cli.Example;
import io.millrace.examples.cli.Service;
import io.millrace.process.KeyedState;
import io.millrace.process.ListState;
import io.millrace.process.ProcessContext;
import io.millrace.process.Processor;
import io.millrace.process.SideOutput;
import io.millrace.process.Timer;
import io.millrace.process.ValueState;
import io.millrace.state.Codec;
import java.time.Duration;
import java.time.Instant;

/** Blocks a card that is used too often in a short time, and lifts the block once it has rested. */
public final class CardFraud {
  /** The command that runs it. */
  public static final Example EXAMPLE =
      new Example(
          "fraud",
          Service.SYNOPSIS,
          """
          A service that reads card-charges, reports cards with over three charges in a minute to
          card-alerts, and sends their charges to held-charges. The topics must exist.""",
          (arguments, out) -> Service.run(topology(), arguments));

  /** A use of a card. */
  public record Charge(String card, long cents, Instant time) {}

  /** A card has been blocked, or freed. */
  public record Alert(boolean blocked, Instant time) {}

  private static final int MOST_CHARGES = 3;
  private static final Duration SPAN = Duration.ofMinutes(1);
  private static final Duration REST = Duration.ofMinutes(10);
  private static final Codec<Charge> CHARGES = Codec.json(Charge.class);
  private static final KeyedState<ListState<Long>> RECENT =
      KeyedState.list("recent", Codec.longs());
  private static final KeyedState<ValueState<Boolean>> BLOCKED =
      KeyedState.value("blocked", Codec.booleans());
  private static final SideOutput<Charge> HELD = SideOutput.of("held", CHARGES);

  private CardFraud() {}

  public static Topology topology() {
    var topology = Topology.builder();
    var checked =
        topology.stream(
                Source.kafka("card-charges", Codec.string(), CHARGES)
                    .eventTime(Charge::time, Duration.ofSeconds(5)))
            .keyBy(Charge::card, Codec.string())
            .ordered("charges")
            .process("velocity", Codec.json(Alert.class), new Velocity(), RECENT, BLOCKED);
    checked.results().to(Sink.kafka("card-alerts"));
    checked.side(HELD).to(Sink.kafka("held-charges"));
    return topology.build();
  }

  private static final class Velocity implements Processor<String, Charge, Alert> {
    @Override
    public void onRecord(String card, Charge charge, ProcessContext<Alert> context) {
      ValueState<Boolean> blocked = context.state(BLOCKED);
      if (blocked.get().isEmpty() && isOneTooMany(charge, context.state(RECENT))) {
        blocked.set(true);
        context.emit(new Alert(true, charge.time()));
      }
      if (blocked.get().isPresent()) {
        context.emit(HELD, charge);
      }
      context.setTimer(Timer.eventTime("rested", charge.time().plus(REST)));
    }

    @Override
    public void onTimer(String card, Timer timer, ProcessContext<Alert> context) {
      if (context.state(BLOCKED).get().isPresent()) {
        context.emit(new Alert(false, timer.time()));
      }
      context.state(BLOCKED).clear();
      context.state(RECENT).clear();
    }

    private static boolean isOneTooMany(Charge charge, ListState<Long> recent) {
      long time = charge.time().toEpochMilli();
      recent.add(time);
      while (recent.get(0) <= time - SPAN.toMillis()) {
        recent.removeFirst();
      }
      return recent.size() > MOST_CHARGES;
    }
  }
}
