/** The algorithms behind windows. Not API. */
@NullMarked
package io.millrace.windowing.internal;

import org.jspecify.annotations.NullMarked;
