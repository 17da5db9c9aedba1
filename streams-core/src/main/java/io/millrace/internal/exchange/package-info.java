/** How records and watermarks reach the task that owns a key, or the dead-letter topic. */
@NullMarked
package io.millrace.internal.exchange;

import org.jspecify.annotations.NullMarked;
