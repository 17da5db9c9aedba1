/** The benchmark's jobs on Kafka Streams. */
@NullMarked
package io.millrace.benchmarks.kafkastreams;

import org.jspecify.annotations.NullMarked;
