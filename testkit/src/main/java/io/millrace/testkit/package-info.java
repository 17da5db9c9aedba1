/** Tools for testing topologies, in memory or on a real broker. */
@NullMarked
package io.millrace.testkit;

import org.jspecify.annotations.NullMarked;
