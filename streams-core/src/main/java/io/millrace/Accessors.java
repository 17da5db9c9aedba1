package io.millrace;

import java.io.IOException;
import java.io.ObjectOutputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.lang.invoke.MethodHandleInfo;
import java.lang.invoke.SerializedLambda;
import org.jspecify.annotations.Nullable;

/** Tells which accessor a function refers to, without calling it. */
final class Accessors {
  private Accessors() {}

  /** The name of an instance method without arguments. For any other function it is empty. */
  static String nameOf(KeyOf<?, ?> function) {
    String[] name = {""};
    // Unlike reflection, this works also where the function's module is closed.
    try (var out =
        new ObjectOutputStream(OutputStream.nullOutputStream()) {
          {
            enableReplaceObject(true);
          }

          @Override
          protected @Nullable Object replaceObject(Object object) {
            if (object instanceof SerializedLambda lambda && isAccessor(lambda)) {
              name[0] = lambda.getImplMethodName();
            }
            return null;
          }
        }) {
      out.writeObject(function);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return name[0];
  }

  private static boolean isAccessor(SerializedLambda lambda) {
    return lambda.getCapturedArgCount() == 0
        && (lambda.getImplMethodKind() == MethodHandleInfo.REF_invokeVirtual
            || lambda.getImplMethodKind() == MethodHandleInfo.REF_invokeInterface);
  }
}
