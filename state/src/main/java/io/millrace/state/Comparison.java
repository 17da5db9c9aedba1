package io.millrace.state;

import io.millrace.state.internal.Fields;
import java.lang.reflect.Field;
import java.util.Arrays;
import java.util.Calendar;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.ObjectMapper;

/**
 * Compares a value with what came back from its JSON, field by field, since few accumulators have
 * an {@code equals}. Collections may come back as another class of their kind. One thread uses it,
 * for one value.
 */
final class Comparison {
  /** Where the two differ, and how. It holds names of fields and classes, and no content. */
  record Difference(String path, String what) {
    Difference under(Field field) {
      return new Difference(field.getName() + (path.isEmpty() ? "" : "." + path), what);
    }

    @Override
    public String toString() {
      return (path.isEmpty() ? "it " : "its field '" + path + "' ") + what;
    }
  }

  private record Layout(List<Field> kept, List<Field> leftOut, boolean hasEquals, boolean isBean) {}

  private static final Difference CHANGED =
      new Difference(
          "",
          "comes back changed. Give it a plain getter or @JsonProperty, or make it transient if it is a cache");

  private static final ClassValue<Layout> LAYOUTS =
      new ClassValue<>() {
        @Override
        protected Layout computeValue(Class<?> type) {
          List<Field> all = List.of(Fields.of(type));
          return new Layout(
              all.stream().filter(field -> !Members.isLeftOut(type, field)).toList(),
              all.stream().filter(field -> Members.isLeftOut(type, field)).toList(),
              Members.hasOwnEquals(type),
              Members.isRecord(type) || Members.isBean(type));
        }
      };

  /** Objects that refer to each other are gone through once. */
  private @Nullable Map<Object, Object> begun;

  private final ObjectMapper mapper;

  private Comparison(ObjectMapper mapper) {
    this.mapper = mapper;
  }

  static @Nullable Difference between(ObjectMapper mapper, Object value, Object back) {
    return new Comparison(mapper).of(value, back);
  }

  @SuppressWarnings("ReferenceEquality")
  private @Nullable Difference of(@Nullable Object value, @Nullable Object back) {
    if (value == back) {
      return null;
    }
    if (value == null || back == null || value instanceof Enum) {
      return CHANGED;
    }
    if (value instanceof String || value instanceof Long) {
      return value.equals(back)
          ? null
          : value.getClass() == back.getClass() ? CHANGED : as(value, back);
    }
    if (value instanceof JsonNode tree) {
      return back instanceof JsonNode other && tree.equals(Comparison::compareLeaves, other)
          ? null
          : CHANGED;
    }
    if (value instanceof Collection || value instanceof Map) {
      return ofContainers(value, back);
    }
    if (value instanceof Map.Entry<?, ?> entry && back instanceof Map.Entry<?, ?> other) {
      return inOrder(
          Arrays.asList(entry.getKey(), entry.getValue()),
          Arrays.asList(other.getKey(), other.getValue()));
    }
    if (value.getClass() != back.getClass()) {
      return as(value, back);
    }
    if (value instanceof Object[] items) {
      return inOrder(Arrays.asList(items), Arrays.asList((Object[]) back));
    }
    if (value instanceof Calendar time) {
      Calendar other = (Calendar) back;
      return time.compareTo(other) == 0 && time.getTimeZone().hasSameRules(other.getTimeZone())
          ? null
          : new Difference("", "loses its time zone. Declare a ZonedDateTime");
    }
    if (value instanceof Optional<?> optional) {
      return of(optional.orElse(null), ((Optional<?>) back).orElse(null));
    }
    if (value instanceof AtomicReference<?> reference) {
      return of(reference.get(), ((AtomicReference<?>) back).get());
    }
    if (LAYOUTS.get(value.getClass()).isBean()) {
      return ofFields(value, back);
    }
    if (!Fields.isTheJdks(value.getClass()) && !Members.isOpen(value.getClass())) {
      return value.equals(back) || mapper.valueToTree(value).equals(mapper.valueToTree(back))
          ? null
          : CHANGED;
    }
    // AtomicLong and StringBuilder have no equals, and a plain Object is a lock.
    return Objects.deepEquals(value, back)
            || value.getClass() == Object.class
            || (!LAYOUTS.get(value.getClass()).hasEquals()
                && value.toString().equals(back.toString()))
        ? null
        : CHANGED;
  }

  private static Difference as(Object value, Object back) {
    return new Difference(
        "",
        "is a %s, and comes back as a %s. Declare its exact type, or name its subtypes with @JsonTypeInfo"
            .formatted(value.getClass().getName(), back.getClass().getName()));
  }

  /** A tree's number is read as whatever its reader asks for, so only its value counts. */
  private static int compareLeaves(JsonNode leaf, JsonNode back) {
    return leaf.equals(back)
            || (leaf.isNumber()
                && back.isNumber()
                && leaf.decimalValue().compareTo(back.decimalValue()) == 0)
        ? 0
        : 1;
  }

  @SuppressWarnings("ReferenceEquality")
  private @Nullable Difference ofFields(Object value, Object back) {
    if (!value.getClass().isRecord()) {
      begun = begun == null ? new IdentityHashMap<>(4) : begun;
      if (begun.put(value, back) == back) {
        return null;
      }
    }
    Layout layout = LAYOUTS.get(value.getClass());
    for (Field field : layout.kept()) {
      Difference found = of(Fields.read(field, value), Fields.read(field, back));
      if (found != null) {
        if (begun != null) {
          begun.remove(value);
        }
        return found.under(field);
      }
    }
    for (Field field : layout.leftOut()) {
      if (layout.hasEquals()
          && !Objects.deepEquals(Fields.read(field, value), Fields.read(field, back))
          && !value.equals(back)) {
        return new Difference(field.getName(), "is left out of the JSON, but counts in equals");
      }
    }
    return null;
  }

  private @Nullable Difference ofContainers(Object value, Object back) {
    if ((value instanceof Map) != (back instanceof Map)
        || (value instanceof Collection) != (back instanceof Collection)
        || (value instanceof Set) != (back instanceof Set)
        || (value instanceof PriorityQueue) != (back instanceof PriorityQueue)) {
      return as(value, back);
    }
    if (!Objects.equals(orderOf(value), orderOf(back))) {
      return new Difference(
          "",
          "loses its comparator. Sort by the natural order, or create it in the initializer of a field that has no setter");
    }
    if (extendsTheJdks(value.getClass())) {
      Difference own =
          value.getClass() == back.getClass() ? ofFields(value, back) : as(value, back);
      if (own != null) {
        return own;
      }
    }
    if (value instanceof Map<?, ?> map) {
      return ofMaps(map, (Map<?, ?>) back);
    }
    Difference inOrder = inOrder((Collection<?>) value, (Collection<?>) back);
    return inOrder == null || !(value instanceof Set<?> set)
        ? inOrder
        : inAnyOrder(set, (Set<?>) back);
  }

  /** Whether it is a collection of the JDK's with more fields, which JSON has no place for. */
  private static boolean extendsTheJdks(Class<?> type) {
    return !LAYOUTS.get(type).kept().isEmpty()
        && Fields.lineage(type)
            .map(Class::getSuperclass)
            .anyMatch(
                parent ->
                    Fields.isTheJdks(parent)
                        && parent != Object.class
                        && !parent.getSimpleName().startsWith("Abstract"));
  }

  /** A comparator is made anew with its owner, so its class is all that can be compared. */
  private static @Nullable Class<?> orderOf(Object container) {
    Comparator<?> order =
        container instanceof SortedSet<?> set
            ? set.comparator()
            : container instanceof SortedMap<?, ?> map
                ? map.comparator()
                : container instanceof PriorityQueue<?> queue ? queue.comparator() : null;
    return order == null || order.equals(Comparator.naturalOrder()) ? null : order.getClass();
  }

  private @Nullable Difference ofMaps(Map<?, ?> map, Map<?, ?> back) {
    if (map.size() != back.size()) {
      return CHANGED;
    }
    for (Map.Entry<?, ?> entry : map.entrySet()) {
      Difference found =
          back.containsKey(entry.getKey())
              ? of(entry.getValue(), back.get(entry.getKey()))
              : new Difference(
                  "", "has a key that comes back changed. Declare the keys' exact type");
      if (found != null) {
        return found;
      }
    }
    return null;
  }

  private @Nullable Difference inOrder(Collection<?> items, Collection<?> back) {
    if (items.size() != back.size()) {
      return CHANGED;
    }
    Iterator<?> others = back.iterator();
    for (Object item : items) {
      Difference found = of(item, others.next());
      if (found != null) {
        return found;
      }
    }
    return null;
  }

  /** Items that have no {@code equals} are searched for. */
  private @Nullable Difference inAnyOrder(Set<?> items, Set<?> back) {
    if (items.size() != back.size()) {
      return CHANGED;
    }
    Map<Optional<?>, Object> unmatched = new HashMap<>();
    back.forEach(item -> unmatched.put(Optional.ofNullable(item), item));
    for (Object item : items) {
      Optional<?> partner = Optional.ofNullable(item);
      if (!unmatched.containsKey(partner)) {
        partner =
            unmatched.keySet().stream()
                .filter(other -> of(item, other.orElse(null)) == null)
                .findAny()
                .orElseGet(() -> unmatched.keySet().iterator().next());
      }
      Difference found = of(item, unmatched.remove(partner));
      if (found != null) {
        return found;
      }
    }
    return null;
  }
}
