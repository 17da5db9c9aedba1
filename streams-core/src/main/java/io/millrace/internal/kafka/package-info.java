/** The log and the group on Kafka's clients. */
@NullMarked
package io.millrace.internal.kafka;

import org.jspecify.annotations.NullMarked;
