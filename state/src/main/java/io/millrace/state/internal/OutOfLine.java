package io.millrace.state.internal;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import org.jspecify.annotations.Nullable;

/**
 * A call that the JIT compiler does not inline, at a cost of a few nanoseconds.
 *
 * <p>All the methods on a record's way get hot together. Each would be compiled with all that
 * follows it, and again whenever a branch in there is first taken. On two cores, that keeps a
 * worker in slow code for many seconds. So the way is cut at the borders of stages.
 */
public final class OutOfLine {
  /** What is called. */
  @FunctionalInterface
  public interface Target<A extends @Nullable Object, B extends @Nullable Object, C> {
    void accept(A first, B second, C third);
  }

  @SuppressWarnings({"FieldCanBeFinal", "NonFinalStaticField"}) // A constant would be seen through.
  private static MethodHandle accept = findAccept();

  private OutOfLine() {}

  public static <A extends @Nullable Object, B extends @Nullable Object, C> void call(
      Target<A, B, C> target, @Nullable A first, @Nullable B second, C third) {
    try {
      accept.invokeExact(target, first, second, third);
    } catch (Throwable e) {
      OutOfLine.<RuntimeException>rethrow(e);
    }
  }

  /** As a plain call would, also if user code has thrown a checked exception undeclared. */
  @SuppressWarnings("unchecked")
  private static <E extends Throwable> void rethrow(Throwable thrown) throws E {
    throw (E) thrown;
  }

  private static MethodHandle findAccept() {
    MethodType type = MethodType.genericMethodType(3).changeReturnType(void.class);
    try {
      return MethodHandles.lookup().findVirtual(Target.class, "accept", type);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("Target has no method accept", e);
    }
  }
}
