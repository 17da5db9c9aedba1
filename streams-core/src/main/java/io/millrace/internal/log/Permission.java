package io.millrace.internal.log;

/** One operation on one resource, as in a Kafka ACL. */
public record Permission(Resource resource, String name, Operation operation) {
  /** What a name stands for. */
  public enum Resource {
    TOPIC,
    GROUP,
    /** All transactional ids that start with the name. */
    WRITER_PREFIX
  }

  /** Named as in Kafka. */
  public enum Operation {
    READ,
    WRITE,
    CREATE,
    DELETE,
    DESCRIBE,
    DESCRIBE_CONFIGS
  }

  @Override
  public String toString() {
    return operation
        + switch (resource) {
          case TOPIC -> " on the topic '";
          case GROUP -> " on the group '";
          case WRITER_PREFIX -> " on the transactional ids that start with '";
        }
        + name
        + "'";
  }
}
