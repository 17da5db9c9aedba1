/** Reading partitions and splits, decoding their records, and deciding which of them wait. */
@NullMarked
package io.millrace.internal.input;

import org.jspecify.annotations.NullMarked;
