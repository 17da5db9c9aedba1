package io.millrace.examples.docs;

import io.micrometer.core.instrument.MeterRegistry;
import io.millrace.EventStream;
import io.millrace.Millrace;
import io.millrace.OutputMode;
import io.millrace.Topology;
import io.millrace.connect.Source;
import io.millrace.ops.MillraceMetrics;
import io.millrace.query.Page;
import io.millrace.query.Stale;
import io.millrace.query.StateUnavailableException;
import io.millrace.query.StateUnavailableException.Reason;
import io.millrace.query.TableView;
import io.millrace.query.WindowView;
import io.millrace.windowing.WindowResult;
import io.millrace.windowing.Windows;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** The samples of docs/queries.md and docs/metrics.md. */
@SuppressWarnings("unused")
abstract class Queries {
  void allow(
      Topology.Builder topology, EventStream<String, String> clicks, Source<String, String> users) {
    clicks.count("counts");
    topology.allowQueries("counts");

    topology.table("users", users).keepRows("user-rows");
    topology.allowQueries("user-rows");

    clicks
        .window(Windows.tumbling(Duration.ofMinutes(1)))
        .count("per-minute")
        .toStream(OutputMode.APPEND)
        .toTable("last-minute")
        .keepRows("last-minute-rows");
  }

  void read(Millrace app) {
    TableView<String, Long> counts = app.table("counts");
    long ann = counts.get("ann").orElse(0L);

    Stale<Optional<Long>> answer = counts.getOrStandby("ann");
    boolean recent = answer.staleness().compareTo(Duration.ofSeconds(5)) < 0;

    Page<String, Long> page = counts.range("a", "b", 100);
    while (page.next().isPresent()) {
      page = counts.range(page.next().get(), "b", 100);
    }

    WindowView<String, Long> perMinute = app.windows("per-minute");
    List<WindowResult<Long>> open = perMinute.get("ann", Instant.MIN, Instant.MAX);
  }

  long forward(TableView<String, Long> counts, String user) {
    try {
      return counts.get(user).orElse(0L);
    } catch (StateUnavailableException e) {
      if (e.reason() != Reason.ELSEWHERE) {
        throw e;
      }
      return askOverHttp(e.location().owner().orElseThrow().address().orElseThrow(), user);
    }
  }

  abstract long askOverHttp(String address, String user);

  void bind(Millrace app, MeterRegistry registry) {
    new MillraceMetrics(app).bindTo(registry);
  }
}
