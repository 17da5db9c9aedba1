/** Flights from files to files, and from Kafka to Parquet. */
@NullMarked
package io.millrace.examples.flights;

import org.jspecify.annotations.NullMarked;
