/** Bringing local state up to the changelogs: by replaying them, and by checkpoints. */
@NullMarked
package io.millrace.internal.restore;

import org.jspecify.annotations.NullMarked;
