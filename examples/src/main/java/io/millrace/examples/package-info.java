/** Runnable applications, and the command line that starts them. */
@NullMarked
package io.millrace.examples;

import org.jspecify.annotations.NullMarked;
