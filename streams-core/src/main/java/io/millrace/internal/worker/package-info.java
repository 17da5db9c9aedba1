/** The loop of one thread: the group, its tasks, its commits, and what to do when they fail. */
@NullMarked
package io.millrace.internal.worker;

import org.jspecify.annotations.NullMarked;
