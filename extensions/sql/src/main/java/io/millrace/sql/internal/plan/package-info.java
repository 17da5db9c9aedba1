/** From text to Calcite's optimised plan. Not API. */
@NullMarked
package io.millrace.sql.internal.plan;

import org.jspecify.annotations.NullMarked;
