/** Reading a running application's committed state. */
@NullMarked
package io.millrace.query;

import org.jspecify.annotations.NullMarked;
