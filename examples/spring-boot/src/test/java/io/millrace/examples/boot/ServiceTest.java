package io.millrace.examples.boot;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.millrace.Millrace;
import io.millrace.status.RunState;
import io.millrace.testkit.EmbeddedKafka;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.SpringApplication;
import org.springframework.context.ConfigurableApplicationContext;

/** Two instances of the whole service on a real broker, seen over HTTP. */
class ServiceTest {
  private static final List<String> CUSTOMERS = List.of("ann", "bob", "cat", "dan", "eve", "zoë");

  @TempDir Path folder;
  @AutoClose final EmbeddedKafka kafka = EmbeddedKafka.start();
  final HttpClient http =
      HttpClient.newBuilder().followRedirects(HttpClient.Redirect.NORMAL).build();

  @Test
  void eitherInstanceAnswersForEveryCustomerAndOneTakesOverFromTheOther() throws Exception {
    kafka.createTopic("orders", 4);
    kafka.createTopic("customer-totals", 1);

    try (var first = start("first")) {
      Millrace leaving;
      try (var second = start("second")) {
        leaving = second.getBean(Millrace.class);
        eventually(() -> assertThat(leaving.status().tasks()).hasSize(2));
        orderForEachCustomer();
        eventually(() -> expectSpent(first, 300));
        eventually(() -> expectSpent(second, 300));
        assertThat(CUSTOMERS)
            .anyMatch(customer -> get(first, "/spent/" + customer).previousResponse().isPresent());
      }
      assertThat(leaving.status().state()).isEqualTo(RunState.STOPPED);

      orderForEachCustomer();
      eventually(() -> expectSpent(first, 600));
      assertThat(get(first, "/spent/nobody").statusCode()).isEqualTo(404);
      assertThat(get(first, "/actuator/health/liveness").statusCode()).isEqualTo(200);
      eventually(
          () -> assertThat(get(first, "/actuator/health/readiness").body()).contains("READY"));
      eventually(
          () ->
              assertThat(get(first, "/actuator/prometheus").body())
                  .containsPattern("millrace_tasks_running.* 4"));

      first.getBean(Millrace.class).close();
      assertThat(get(first, "/actuator/health/readiness").statusCode()).isEqualTo(503);
      assertThat(get(first, "/spent/ann").statusCode()).isEqualTo(503);
    }
  }

  private ConfigurableApplicationContext start(String name) throws IOException {
    int port;
    // The address is advertised before the server has bound, so it cannot be left to the server.
    try (var free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = free.getLocalPort();
    }
    return SpringApplication.run(
        SpendingService.class,
        "--server.port=" + port,
        "--millrace.bootstrap.servers=" + kafka.bootstrapServers(),
        "--millrace.state.dir=" + folder.resolve(name));
  }

  private void orderForEachCustomer() {
    Map<String, Object> settings = Map.of("bootstrap.servers", kafka.bootstrapServers());
    try (var producer =
        new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer())) {
      CUSTOMERS.forEach(
          customer -> producer.send(new ProducerRecord<>("orders", json(customer, 300))));
    }
  }

  private void expectSpent(ConfigurableApplicationContext service, long cents) {
    for (String customer : CUSTOMERS) {
      assertThat(get(service, "/spent/" + customer).body()).isEqualTo(json(customer, cents));
    }
  }

  private static String json(String customer, long cents) {
    return "{\"customer\":\"%s\",\"cents\":%d}".formatted(customer, cents);
  }

  private HttpResponse<String> get(ConfigurableApplicationContext service, String path) {
    String port = service.getEnvironment().getProperty("server.port");
    var request = HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path)).build();
    return http.sendAsync(request, HttpResponse.BodyHandlers.ofString()).join();
  }

  private static void eventually(ThrowingRunnable assertion) {
    await().atMost(Duration.ofMinutes(1)).untilAsserted(assertion);
  }
}
