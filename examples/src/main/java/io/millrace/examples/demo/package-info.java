/** The demo: generated orders, two processes, a crash, and a check of the results. */
@NullMarked
package io.millrace.examples.demo;

import org.jspecify.annotations.NullMarked;
