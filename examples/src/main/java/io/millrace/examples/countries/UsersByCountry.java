package io.millrace.examples.countries;

import static java.util.Objects.requireNonNull;

import io.millrace.Topology;
import io.millrace.connect.Sink;
import io.millrace.connect.Source;
import io.millrace.examples.cli.Example;
import io.millrace.examples.cli.Service;
import io.millrace.process.KeyValue;
import io.millrace.state.Codec;
import java.time.Duration;

/** A Spark Streaming job, ported: counts the users of each country from JSON events. */
public final class UsersByCountry {
  /** The command that runs it. */
  public static final Example EXAMPLE =
      new Example(
          "countries",
          Service.SYNOPSIS,
          """
          A service that reads JSON such as {"user": "ann", "country": "NO"} from the topic events.
          Every 5 s it writes to users-by-country how many users each country had in the last minute.
          The topics must exist. It runs until it is signalled; start more to share the work.""",
          (arguments, out) -> Service.run(topology(), arguments));

  /** What counts of an event. One that lacks a field is a dead letter. */
  public record Visit(String user, String country) {
    public Visit {
      requireNonNull(user, "user");
      requireNonNull(country, "country");
    }
  }

  private UsersByCountry() {}

  /** The whole application. */
  public static Topology topology() {
    var topology = Topology.builder();
    Duration interval = Duration.ofSeconds(5);
    topology.stream(Source.kafka("events", Codec.string(), Codec.json(Visit.class)))
        .batches("arrivals", interval)
        .countByValueAndWindow("visits", Duration.ofMinutes(1), interval)
        .map((visit, times) -> KeyValue.of(visit.country(), 1L))
        .withKeyCodec(Codec.string())
        .withValueCodec(Codec.json(Long.class))
        .reduceByKey("users", Long::sum)
        .toStream()
        .to(Sink.kafka("users-by-country"));
    return topology.build();
  }
}
