/** What a running application tells of itself. */
@NullMarked
package io.millrace.status;

import org.jspecify.annotations.NullMarked;
