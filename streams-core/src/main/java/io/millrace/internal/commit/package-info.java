/** The sealed commit, and the work that is done off the worker's thread. */
@NullMarked
package io.millrace.internal.commit;

import org.jspecify.annotations.NullMarked;
