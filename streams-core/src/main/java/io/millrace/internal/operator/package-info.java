/** What an operator sees of the engine, and the operators themselves. */
@NullMarked
package io.millrace.internal.operator;

import org.jspecify.annotations.NullMarked;
