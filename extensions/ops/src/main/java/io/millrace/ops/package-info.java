/** A status page, a Micrometer binder and a command line. */
@NullMarked
package io.millrace.ops;

import org.jspecify.annotations.NullMarked;
