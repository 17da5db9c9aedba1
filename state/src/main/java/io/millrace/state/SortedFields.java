package io.millrace.state;

import java.util.ArrayList;
import java.util.List;
import java.util.PriorityQueue;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.databind.BeanDescription;
import tools.jackson.databind.DeserializationConfig;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.deser.BeanDeserializerBuilder;
import tools.jackson.databind.deser.SettableBeanProperty;
import tools.jackson.databind.deser.ValueDeserializerModifier;
import tools.jackson.databind.introspect.AnnotatedField;
import tools.jackson.databind.module.SimpleModule;

/**
 * Keeps the order of a field that its class starts as a {@code TreeSet}, {@code TreeMap} or {@code
 * PriorityQueue}. Left alone, Jackson would put in a collection without the comparator.
 */
final class SortedFields extends SimpleModule {
  private static final long serialVersionUID = 1;

  @Override
  public void setupModule(SetupContext context) {
    context.addDeserializerModifier(new Modifier());
  }

  private static @Nullable Object emptyLike(@Nullable Object initial) {
    Class<?> type = initial == null ? null : initial.getClass();
    if (initial instanceof TreeSet<?> set && type == TreeSet.class) {
      return new TreeSet<>(set.comparator());
    }
    if (initial instanceof TreeMap<?, ?> map && type == TreeMap.class) {
      return new TreeMap<>(map.comparator());
    }
    if (initial instanceof PriorityQueue<?> queue && type == PriorityQueue.class) {
      return new PriorityQueue<>(queue.comparator());
    }
    return null;
  }

  private static final class Modifier extends ValueDeserializerModifier {
    private static final long serialVersionUID = 1;

    @Override
    public BeanDeserializerBuilder updateBuilder(
        DeserializationConfig config,
        BeanDescription.Supplier bean,
        BeanDeserializerBuilder builder) {
      List<SettableBeanProperty> properties = new ArrayList<>();
      builder.getProperties().forEachRemaining(properties::add);
      for (SettableBeanProperty property : properties) {
        Class<?> type = property.getType().getRawClass();
        if (property.getMember() instanceof AnnotatedField field
            && property.getType().isContainerType()
            && Members.annotationsOn(field.getAnnotated()).findAny().isEmpty()
            && (type.isAssignableFrom(TreeSet.class)
                || type.isAssignableFrom(TreeMap.class)
                || type.isAssignableFrom(PriorityQueue.class))) {
          builder.addOrReplaceProperty(new Refilled(property), true);
        }
      }
      return builder;
    }
  }

  private static final class Refilled extends SettableBeanProperty.Delegating {
    Refilled(SettableBeanProperty field) {
      super(field);
    }

    @Override
    protected SettableBeanProperty withDelegate(SettableBeanProperty changed) {
      return new Refilled(changed);
    }

    @Override
    public void deserializeAndSet(JsonParser parser, DeserializationContext context, Object bean) {
      Object empty = emptyLike(getMember().getValue(bean));
      if (empty == null || parser.hasToken(JsonToken.VALUE_NULL)) {
        delegate.deserializeAndSet(parser, context, bean);
      } else {
        delegate.set(context, bean, getValueDeserializer().deserialize(parser, context, empty));
      }
    }
  }
}
