/** Real processes and brokers under faults, and a check of the results. */
@NullMarked
package io.millrace.examples.chaos;

import org.jspecify.annotations.NullMarked;
