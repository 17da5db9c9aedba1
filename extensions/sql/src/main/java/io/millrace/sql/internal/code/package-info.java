/** Expressions, compiled into one class for each run of filters and projections. Not API. */
@NullMarked
package io.millrace.sql.internal.code;

import org.jspecify.annotations.NullMarked;
