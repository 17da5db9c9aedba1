/** When each kind of trigger reads its inputs and commits. */
@NullMarked
package io.millrace.internal.trigger;

import org.jspecify.annotations.NullMarked;
