/** An in-memory Kafka cluster for the test driver and the simulator. Not public API. */
@NullMarked
package io.millrace.testkit.internal;

import org.jspecify.annotations.NullMarked;
