/** The log and the consumer group as interfaces, with no Kafka types. */
@NullMarked
package io.millrace.internal.log;

import org.jspecify.annotations.NullMarked;
