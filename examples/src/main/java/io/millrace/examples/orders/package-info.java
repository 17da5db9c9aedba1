/** The reference application: a shop's orders and payments, turned into totals. */
@NullMarked
package io.millrace.examples.orders;

import org.jspecify.annotations.NullMarked;
