/** Reading files and folders, and writing folders of files, exactly once. */
@NullMarked
package io.millrace.connectors.file;

import org.jspecify.annotations.NullMarked;
