package io.millrace.ops;

import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tag;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.MeterBinder;
import io.millrace.Millrace;
import io.millrace.status.Measure;
import io.millrace.status.Metric;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToDoubleFunction;

/**
 * An instance's {@linkplain Millrace#metrics metrics} as Micrometer's meters, each with the further
 * tag {@code application.id}. Spring Boot binds a bean of this type by itself. Thread-safe.
 *
 * <pre>{@code
 * new MillraceMetrics(app).bindTo(registry);
 * }</pre>
 */
public final class MillraceMetrics implements MeterBinder, AutoCloseable {
  private final Millrace app;
  private final Tags tags;
  private final List<Runnable> removals = new ArrayList<>();

  public MillraceMetrics(Millrace app) {
    this(app, Tags.empty());
  }

  /** With more tags, which instances of one application need if they share a registry. */
  public MillraceMetrics(Millrace app, Iterable<Tag> tags) {
    this.app = app;
    this.tags = Tags.of("application.id", app.config().applicationId()).and(tags);
  }

  @Override
  public synchronized void bindTo(MeterRegistry registry) {
    List<Metric> metrics = app.metrics();
    for (int i = 0; i < metrics.size(); i++) {
      int index = i;
      Meter meter = register(metrics.get(i), live -> live.metrics().get(index).value(), registry);
      removals.add(() -> registry.remove(meter));
    }
  }

  /** Removes its meters, so that an instance that is started later can have their names. */
  @Override
  public synchronized void close() {
    removals.forEach(Runnable::run);
    removals.clear();
  }

  private Meter register(Metric metric, ToDoubleFunction<Millrace> value, MeterRegistry registry) {
    Measure measure = metric.measure();
    Tags all =
        tags.and(
            metric.tags().entrySet().stream()
                .map(tag -> Tag.of(tag.getKey(), tag.getValue()))
                .toList());
    // Prometheus adds the unit to the name, where it should not stand twice.
    String unit =
        measure.unit().isEmpty() || measure.id().contains(measure.unit()) ? null : measure.unit();
    return switch (measure.kind()) {
      case COUNTER ->
          FunctionCounter.builder(measure.id(), app, value)
              .tags(all)
              .baseUnit(unit)
              .description(measure.description())
              .register(registry);
      case GAUGE ->
          Gauge.builder(measure.id(), app, value)
              // Meters hold their object weakly, and the application may keep no reference to it.
              .strongReference(true)
              .tags(all)
              .baseUnit(unit)
              .description(measure.description())
              .register(registry);
    };
  }
}
