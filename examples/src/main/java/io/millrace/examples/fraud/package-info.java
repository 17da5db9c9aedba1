/** Velocity checks on card payments, with custom state and timers. */
@NullMarked
package io.millrace.examples.fraud;

import org.jspecify.annotations.NullMarked;
