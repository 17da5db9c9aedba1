package io.millrace.testkit;

import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.server.policy.CreateTopicPolicy;

/** The rules that MSK Serverless documents. The shared broker holds some topics to them. */
public final class ServerlessPolicy implements CreateTopicPolicy {
  /** Starts the names of those topics. */
  public static final String PREFIX = "serverless";

  private static final Set<String> EDITABLE =
      Set.of(
          "cleanup.policy",
          "compression.type",
          "max.message.bytes",
          "message.timestamp.type",
          "retention.bytes",
          "retention.ms");

  @Override
  public void validate(RequestMetadata request) {
    if (request.topic().startsWith(PREFIX)) {
      request.configs().forEach(ServerlessPolicy::check);
    }
  }

  private static void check(String name, String value) {
    if (!EDITABLE.contains(name)) {
      throw new PolicyViolationException(name + " cannot be set");
    }
    if (name.equals("max.message.bytes") && Long.parseLong(value) > 8 << 20) {
      throw new PolicyViolationException(name + " may be 8388608 at most");
    }
  }

  @Override
  public void configure(Map<String, ?> settings) {}

  @Override
  public void close() {}
}
