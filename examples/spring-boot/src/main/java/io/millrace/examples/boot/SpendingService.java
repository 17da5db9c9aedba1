package io.millrace.examples.boot;

import io.millrace.Millrace;
import io.millrace.config.Config;
import io.millrace.ops.MillraceMetrics;
import io.millrace.status.Health;
import java.util.function.Predicate;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.boot.health.contributor.Status;
import org.springframework.context.annotation.Bean;
import org.springframework.core.env.Environment;

/** Runs Millrace as a bean, and reports its health and metrics to Actuator. */
@SpringBootApplication
public class SpendingService {
  public static void main(String[] args) {
    SpringApplication.run(SpendingService.class, args);
  }

  /** Spring closes it once the web server has stopped, which hands its tasks over. */
  @Bean
  Millrace millrace(Environment environment) {
    var settings =
        Binder.get(environment)
            .bindOrCreate("millrace", Bindable.mapOf(String.class, String.class));
    return Millrace.start(Spending.topology(), Config.from(settings));
  }

  @Bean
  MillraceMetrics millraceMetrics(Millrace millrace) {
    return new MillraceMetrics(millrace);
  }

  @Bean
  HealthIndicator millraceLive(Millrace millrace) {
    return indicator(millrace, Health::live, Status.DOWN);
  }

  @Bean
  HealthIndicator millraceReady(Millrace millrace) {
    return indicator(millrace, Health::ready, Status.OUT_OF_SERVICE);
  }

  private static HealthIndicator indicator(
      Millrace millrace, Predicate<Health> up, Status otherwise) {
    return () -> {
      Health health = millrace.health();
      return org.springframework.boot.health.contributor.Health.status(
              up.test(health) ? Status.UP : otherwise)
          .withDetail("condition", health.condition())
          .withDetail("reason", health.reason())
          .build();
    };
  }
}
