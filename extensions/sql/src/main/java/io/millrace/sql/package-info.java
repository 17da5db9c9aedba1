/** SQL and data frames, lowered onto the engine's operators. */
@NullMarked
package io.millrace.sql;

import org.jspecify.annotations.NullMarked;
