/** From a plan to the engine's public operators. Not API. */
@NullMarked
package io.millrace.sql.internal.lower;

import org.jspecify.annotations.NullMarked;
