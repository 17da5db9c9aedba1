/** What each function of SQL computes, wherever Calcite lacks it or gives it another meaning. */
@NullMarked
package io.millrace.sql.internal.function;

import org.jspecify.annotations.NullMarked;
