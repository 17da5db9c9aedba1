/** A worker's membership of the consumer group, and the fencing of those that have left it. */
@NullMarked
package io.millrace.internal.group;

import org.jspecify.annotations.NullMarked;
