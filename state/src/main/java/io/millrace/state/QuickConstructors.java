package io.millrace.state;

import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import tools.jackson.databind.BeanDescription;
import tools.jackson.databind.DeserializationConfig;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.deser.ValueInstantiator;
import tools.jackson.databind.deser.ValueInstantiators;
import tools.jackson.databind.deser.std.StdValueInstantiator;
import tools.jackson.databind.introspect.AnnotatedConstructor;
import tools.jackson.databind.module.SimpleModule;

/**
 * Calls a record's constructor by reflection. Jackson adapts a method handle anew for each value,
 * which takes a quarter of the time that decoding a small record does.
 */
final class QuickConstructors extends SimpleModule {
  private static final long serialVersionUID = 1;

  @Override
  public void setupModule(SetupContext context) {
    context.addValueInstantiators(
        new ValueInstantiators.Base() {
          @Override
          public ValueInstantiator modifyValueInstantiator(
              DeserializationConfig config,
              BeanDescription.Supplier bean,
              ValueInstantiator found) {
            return bean.getBeanClass().isRecord()
                    && found instanceof StdValueInstantiator standard
                    && standard.getWithArgsCreator() instanceof AnnotatedConstructor creator
                    && creator.getAnnotated().trySetAccessible()
                ? new Reflective(standard, creator.getAnnotated())
                : found;
          }
        });
  }

  private static final class Reflective extends StdValueInstantiator {
    private final Constructor<?> constructor;

    Reflective(StdValueInstantiator standard, Constructor<?> constructor) {
      super(standard);
      this.constructor = constructor;
    }

    @Override
    public Object createFromObjectWith(DeserializationContext context, Object[] arguments) {
      try {
        return constructor.newInstance(arguments);
      } catch (ReflectiveOperationException | IllegalArgumentException e) {
        Throwable cause = e instanceof InvocationTargetException ? e.getCause() : e;
        return context.handleInstantiationProblem(
            _valueClass, arguments, rewrapCtorProblem(context, cause));
      }
    }
  }
}
