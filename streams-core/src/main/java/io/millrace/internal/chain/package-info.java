/** Keeping time right from one application to the next, through a topic between them. */
@NullMarked
package io.millrace.internal.chain;

import org.jspecify.annotations.NullMarked;
