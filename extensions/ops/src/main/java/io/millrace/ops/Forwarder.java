package io.millrace.ops;

import io.millrace.status.Status;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Passes a request on to another instance of the application. Thread-safe. */
final class Forwarder {
  /** Holds the application's id. A request that has it is never passed on again. */
  static final String HEADER = "Millrace-Forwarded";

  private static final long MAX_ANSWER_BYTES = 32 << 20;
  private static final Set<Integer> ANSWER_CODES = Set.of(200, 400, 404, 500, 503);
  private static final Pattern ADDRESS = Pattern.compile("https?://[^?#]+");

  /**
   * Half the threads stay free, or two instances that ask each other could each wait for the other.
   */
  private final Semaphore slots = new Semaphore(RequestThreads.THREADS / 2);

  private final String applicationId;
  private final Guard guard;
  private final Duration timeout;
  private @Nullable HttpClient client;

  Forwarder(String applicationId, Guard guard, Duration timeout) {
    this.timeout = timeout;
    this.applicationId = applicationId;
    this.guard = guard;
  }

  /** Waits for the answer of a key's owner. */
  Reply ask(Status.Instance owner, String pathAndQuery) {
    if (!slots.tryAcquire()) {
      throw new Reply.Refusal(503, "Too many lookups are being passed on. Try again");
    }
    try {
      return send(owner, "Instance " + owner.id() + ", which has the key,", pathAndQuery).get();
    } catch (ExecutionException e) {
      throw refusalOf(e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new Reply.Refusal(503, "The server is stopping");
    } finally {
      slots.release();
    }
  }

  /**
   * The instance's answer within the timeout, or else a {@link #refusalOf refusal}.
   *
   * @param who how that names the instance
   */
  CompletableFuture<Reply> send(Status.Instance instance, String who, String pathAndQuery) {
    HttpRequest request = request(instance, pathAndQuery).orElse(null);
    if (request == null) {
      return CompletableFuture.failedFuture(
          new Reply.Refusal(
              502,
              who
                  + " cannot be asked. Set its advertised.address to its server's URL, as in http://10.0.0.5:8080"));
    }
    var answer = client().sendAsync(request, Forwarder::boundedJson);
    return answer
        .copy()
        .orTimeout(timeout.toMillis(), TimeUnit.MILLISECONDS)
        .handle(
            (response, failure) -> {
              // This closes the connection, at whatever stage it is.
              answer.cancel(true);
              if (failure instanceof TimeoutException) {
                throw new Reply.Refusal(
                    504, who + " did not answer in " + timeout.toSeconds() + " s");
              }
              if (failure != null) {
                throw new Reply.Refusal(
                    502, who + " cannot be reached at " + instance.address().orElseThrow());
              }
              return usable(response, who);
            });
  }

  /** What a future of {@link #send} failed with. */
  static Reply.Refusal refusalOf(Throwable failure) {
    Throwable cause = Objects.requireNonNullElse(failure.getCause(), failure);
    return cause instanceof Reply.Refusal refusal
        ? refusal
        : new Reply.Refusal(500, "The request failed with " + cause.getClass().getName());
  }

  private static Reply usable(HttpResponse<byte[]> response, String who) {
    if (!ANSWER_CODES.contains(response.statusCode()) || response.body().length == 0) {
      throw new Reply.Refusal(
          502,
          who
              + " gave no usable answer (HTTP "
              + response.statusCode()
              + "). Check its advertised.address, and that all instances have one token");
    }
    return Reply.ofJson(response.statusCode(), response.body());
  }

  /** Made when it is first needed, which for a lone instance is never. */
  private synchronized HttpClient client() {
    if (client == null) {
      // It follows no redirect and uses no proxy, so the token goes to the instance alone.
      client =
          HttpClient.newBuilder()
              .version(HttpClient.Version.HTTP_1_1)
              .proxy(HttpClient.Builder.NO_PROXY)
              .build();
    }
    return client;
  }

  private Optional<HttpRequest> request(Status.Instance owner, String pathAndQuery) {
    try {
      return owner
          .address()
          .filter(ADDRESS.asMatchPredicate())
          .map(
              address -> {
                var request =
                    HttpRequest.newBuilder(
                            URI.create(address.replaceFirst("/$", "") + pathAndQuery))
                        .header(HEADER, applicationId);
                guard.authorization().ifPresent(value -> request.header("Authorization", value));
                return request.build();
              });
    } catch (IllegalArgumentException e) {
      return Optional.empty();
    }
  }

  private static HttpResponse.BodySubscriber<byte[]> boundedJson(
      HttpResponse.ResponseInfo response) {
    return response.headers().firstValueAsLong("Content-Length").orElse(Long.MAX_VALUE)
                <= MAX_ANSWER_BYTES
            && response.headers().allValues("Content-Type").equals(List.of(Reply.JSON))
        ? HttpResponse.BodySubscribers.ofByteArray()
        : HttpResponse.BodySubscribers.replacing(new byte[0]);
  }
}
