/** What other threads see of the tasks' state, and the handles that read it. */
@NullMarked
package io.millrace.internal.query;

import org.jspecify.annotations.NullMarked;
