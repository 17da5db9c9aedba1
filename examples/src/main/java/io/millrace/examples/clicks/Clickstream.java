package io.millrace.examples.clicks;

import io.millrace.OutputMode;
import io.millrace.Topology;
import io.millrace.connect.Sink;
import io.millrace.connect.Source;
import io.millrace.examples.cli.Example;
import io.millrace.examples.cli.Service;
import io.millrace.process.KeyValue;
import io.millrace.state.Codec;
import io.millrace.windowing.Windows;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;

/** Cuts each visitor's clicks into sessions, and sums up the sessions of each local day. */
public final class Clickstream {
  /** The command that runs it. */
  public static final Example EXAMPLE =
      new Example(
          "clicks",
          Service.SYNOPSIS,
          """
          A service that cuts the topic clicks into sessions, and writes the totals of each day in
          Berlin to daily-sessions. The topics must exist.""",
          (arguments, out) -> Service.run(topology(ZoneId.of("Europe/Berlin")), arguments));

  /** A page view. */
  public record Click(String visitor, Instant time) {}

  /** The totals of some sessions. */
  public record Totals(long sessions, long clicks) {
    Totals plus(Totals more) {
      return new Totals(sessions + more.sessions, clicks + more.clicks);
    }
  }

  private Clickstream() {}

  /** A session counts for the day on which it times out. Results are keyed by the date. */
  public static Topology topology(ZoneId zone) {
    var topology = Topology.builder();
    topology.stream(
            Source.kafka("clicks", Codec.string(), Codec.json(Click.class))
                .eventTime(Click::time, Duration.ofSeconds(30)))
        .keyBy(Click::visitor, Codec.string())
        .window(Windows.session(Duration.ofMinutes(30)))
        .count("sessions")
        .toStream(OutputMode.APPEND)
        .mapValues(session -> new Totals(1, session.value()))
        .withValueCodec(Codec.json(Totals.class))
        .windowAll(Windows.daily(zone))
        .reduce("days", Totals::plus)
        .toStream(OutputMode.APPEND)
        .map(
            (all, day) ->
                KeyValue.of(LocalDate.ofInstant(day.start(), zone).toString(), day.value()))
        .to(Sink.kafka("daily-sessions", Codec.string(), Codec.json(Totals.class)));
    return topology.build();
  }
}
