/** Encoding results for Kafka topics and for the outboxes of sink connectors. */
@NullMarked
package io.millrace.internal.output;

import org.jspecify.annotations.NullMarked;
