package io.millrace.connect.internal;

import io.millrace.state.CodecUnavailableException;
import java.io.FileNotFoundException;
import java.io.InterruptedIOException;
import java.net.HttpRetryException;
import java.net.ProtocolException;
import java.net.SocketException;
import java.net.UnknownHostException;
import java.net.http.HttpTimeoutException;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.UnresolvedAddressException;
import java.nio.file.FileSystemException;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.concurrent.TimeoutException;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.net.ssl.SSLException;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.errors.AuthenticationException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.CorruptRecordException;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.InvalidConfigurationException;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.SerializationException;

/**
 * Tells the failure of a service that a codec calls, such as a schema registry, from a fault in the
 * record. The exception's class is not enough: clients wrap, flatten and rename what they meet. So
 * it also counts that the exception was made inside a client, whatever its class.
 */
public final class ServiceFailures {
  private static final int MAX_CAUSES = 16;
  private static final int NOT_FOUND = 404;
  private static final int CONFLUENT_SCHEMA_NOT_FOUND = 40403;

  // Not any IOException: truncated Avro or Protobuf is one too.
  private static final List<Class<? extends Exception>> OF_THE_SURROUNDINGS =
      List.of(
          CodecUnavailableException.class,
          RetriableException.class,
          AuthenticationException.class,
          AuthorizationException.class,
          InvalidConfigurationException.class,
          ConfigException.class,
          InterruptException.class,
          InterruptedException.class,
          InterruptedIOException.class,
          TimeoutException.class,
          SocketException.class,
          UnknownHostException.class,
          UnresolvedAddressException.class,
          ClosedChannelException.class,
          SSLException.class,
          ProtocolException.class,
          HttpRetryException.class,
          HttpTimeoutException.class,
          FileNotFoundException.class,
          FileSystemException.class);

  /** The packages of clients for registries and for HTTP. No record's bytes are parsed in them. */
  private static final List<String> CLIENTS =
      List.of(
          "io.confluent.kafka.schemaregistry.client.",
          "io.apicurio.registry.rest.client.",
          "io.apicurio.rest.client.",
          "com.microsoft.kiota.",
          "io.kiota.",
          "software.amazon.awssdk.",
          "com.azure.core.exception.",
          "jdk.internal.net.http.",
          "sun.net.www.",
          "okhttp3.",
          "org.apache.hc.",
          "org.apache.http.",
          "org.springframework.web.client.");

  /** How a serde words it that keeps no cause: as Confluent's do, or with the registry's status. */
  private static final Pattern IN_WORDS =
      Pattern.compile(
          "Error (retrieving|registering) [\\w ]{0,20}schema"
              + "|(?i:[\\w ]{0,40}registry)[\\w :]{0,40}\\b(40[1378]|429|50\\d)\\b");

  private ServiceFailures() {}

  /**
   * Throws {@link CodecUnavailableException} unless the record is at fault. Bytes that name a
   * schema which the registry says it does not have are, so {@code decoding} matters.
   *
   * @param codec how a message names the codec
   */
  public static void rethrowIfAny(String codec, Exception failure, boolean decoding) {
    if (failure instanceof CodecUnavailableException known) {
      throw known;
    }
    List<Throwable> causes =
        Stream.<Throwable>iterate(failure, Objects::nonNull, Throwable::getCause)
            .limit(MAX_CAUSES)
            .toList();
    List<Throwable> ofAService = causes.stream().filter(ServiceFailures::isOfAService).toList();
    if (!ofAService.isEmpty()
        && !(decoding && ofAService.stream().anyMatch(ServiceFailures::saysNoSuchSchema))) {
      // Not its message, which may hold a URL with a password.
      Throwable deepest = ofAService.get(ofAService.size() - 1);
      OptionalInt status = statusOf(deepest);
      throw new CodecUnavailableException(
          "%s gets no usable answer from a service that it needs (%s%s)"
              .formatted(
                  codec,
                  deepest.getClass().getName(),
                  status.isPresent() ? ", status " + status.getAsInt() : ""),
          failure);
    }
  }

  private static boolean isOfAService(Throwable cause) {
    return (OF_THE_SURROUNDINGS.stream().anyMatch(type -> type.isInstance(cause))
            && !(cause instanceof CorruptRecordException))
        || classesOf(cause).anyMatch(name -> name.endsWith("RestClientException") || isClient(name))
        || Arrays.stream(cause.getStackTrace())
            .map(StackTraceElement::getClassName)
            // Below these frames lie the callers, which for a query may be anything.
            .takeWhile(name -> !name.startsWith("io.millrace.connect."))
            .anyMatch(ServiceFailures::isClient)
        || (cause instanceof SerializationException
            && IN_WORDS.matcher(String.valueOf(cause.getMessage())).lookingAt());
  }

  /** A 404 from a proxy or for a wrong path is not the registry's own word. */
  private static boolean saysNoSuchSchema(Throwable cause) {
    OptionalInt confluentCode = number(cause, "getErrorCode");
    return confluentCode.orElse(0) == CONFLUENT_SCHEMA_NOT_FOUND
        || classesOf(cause).anyMatch(name -> isClient(name) && name.endsWith("NotFoundException"))
        || (statusOf(cause).orElse(0) == NOT_FOUND
            && cause.getClass().getSimpleName().equals("ProblemDetails"));
  }

  private static OptionalInt statusOf(Throwable cause) {
    OptionalInt status = number(cause, "getResponseStatusCode");
    return status.isPresent() ? status : number(cause, "getStatus");
  }

  private static OptionalInt number(Throwable cause, String getter) {
    try {
      return cause.getClass().getMethod(getter).invoke(cause) instanceof Integer number
          ? OptionalInt.of(number)
          : OptionalInt.empty();
    } catch (ReflectiveOperationException e) {
      return OptionalInt.empty();
    }
  }

  private static Stream<String> classesOf(Throwable cause) {
    return Stream.<Class<?>>iterate(cause.getClass(), Objects::nonNull, Class::getSuperclass)
        .map(Class::getName);
  }

  private static boolean isClient(String className) {
    return CLIENTS.stream().anyMatch(className::startsWith);
  }
}
