/** The harness's side of an engine's JVM. It needs only the JDK and the Kafka client. */
@NullMarked
package io.millrace.benchmarks.job;

import org.jspecify.annotations.NullMarked;
