/** The write-back cache and the key layouts over it. Not API. */
@NullMarked
package io.millrace.state.internal;

import org.jspecify.annotations.NullMarked;
