/** Validation, the placing of exchanges, and the manifest. All of it is pure. */
@NullMarked
package io.millrace.internal.plan;

import org.jspecify.annotations.NullMarked;
