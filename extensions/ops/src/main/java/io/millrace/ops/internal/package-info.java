/** What the status page and the command line share. It is not API. */
@NullMarked
package io.millrace.ops.internal;

import org.jspecify.annotations.NullMarked;
