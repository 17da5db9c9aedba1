/** Codecs, and keyed state: a write-back cache of objects over one byte store per task. */
@NullMarked
package io.millrace.state;

import org.jspecify.annotations.NullMarked;
