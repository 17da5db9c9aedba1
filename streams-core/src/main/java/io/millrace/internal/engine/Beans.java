package io.millrace.internal.engine;

import static java.util.Objects.requireNonNull;

import io.millrace.status.Metric;
import io.millrace.status.SafeLog;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import javax.management.Attribute;
import javax.management.AttributeList;
import javax.management.AttributeNotFoundException;
import javax.management.DynamicMBean;
import javax.management.InstanceAlreadyExistsException;
import javax.management.JMException;
import javax.management.MBeanAttributeInfo;
import javax.management.MBeanInfo;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import javax.management.ReflectionException;

/** An instance's metrics in JMX: a bean for each set of tags, with an attribute for each metric. */
final class Beans implements AutoCloseable {
  private static final SafeLog LOG = SafeLog.of(Beans.class);
  private static final Pattern PLAIN = Pattern.compile("[\\w.-]+");

  private final MBeanServer server = ManagementFactory.getPlatformMBeanServer();
  private final List<ObjectName> registered = new ArrayList<>();

  /** The supplier must always give the same metrics in the same order. */
  Beans(String application, Supplier<List<Metric>> metrics) {
    Map<Map<String, String>, Bean> beans = new LinkedHashMap<>();
    List<Metric> all = metrics.get();
    for (int i = 0; i < all.size(); i++) {
      beans
          .computeIfAbsent(all.get(i).tags(), unused -> new Bean(metrics, new LinkedHashMap<>()))
          .indexes()
          .put(all.get(i).measure().id().substring("millrace.".length()), i);
    }
    try {
      String base = claim(application, requireNonNull(beans.remove(Map.of())));
      for (var bean : beans.entrySet()) {
        StringBuilder name = new StringBuilder(base);
        bean.getKey().forEach((tag, value) -> name.append(',' + tag + '=' + quoted(value)));
        register(name.toString(), bean.getValue());
      }
    } catch (JMException e) {
      LOG.warn("Some metrics are missing from JMX", e);
    }
  }

  /** Takes the lowest number that is free. The server decides, as it spans all class loaders. */
  private String claim(String application, Bean main) throws JMException {
    for (int number = 1; ; number++) {
      String name = "io.millrace:application=" + application + ",instance=" + number;
      try {
        register(name, main);
        return name;
      } catch (InstanceAlreadyExistsException taken) {
        LOG.debug("{} is another instance's", name);
      }
    }
  }

  private void register(String name, Bean bean) throws JMException {
    registered.add(server.registerMBean(bean, new ObjectName(name)).getObjectName());
  }

  private static String quoted(String value) {
    return PLAIN.matcher(value).matches() ? value : ObjectName.quote(value);
  }

  /** The first goes last, since it holds the number. */
  @Override
  public void close() {
    while (!registered.isEmpty()) {
      try {
        server.unregisterMBean(registered.remove(registered.size() - 1));
      } catch (JMException e) {
        LOG.warn("A JMX bean could not be removed", e);
      }
    }
  }

  private record Bean(Supplier<List<Metric>> metrics, Map<String, Integer> indexes)
      implements DynamicMBean {
    @Override
    public Object getAttribute(String name) throws AttributeNotFoundException {
      if (!indexes.containsKey(name)) {
        throw new AttributeNotFoundException(name);
      }
      return metric(name).value();
    }

    @Override
    public AttributeList getAttributes(String[] names) {
      return new AttributeList(
          Arrays.stream(names)
              .filter(indexes::containsKey)
              .map(name -> new Attribute(name, metric(name).value()))
              .toList());
    }

    @Override
    public MBeanInfo getMBeanInfo() {
      MBeanAttributeInfo[] attributes =
          indexes.keySet().stream()
              .map(
                  name ->
                      new MBeanAttributeInfo(
                          name, "double", metric(name).measure().description(), true, false, false))
              .toArray(MBeanAttributeInfo[]::new);
      return new MBeanInfo(
          Bean.class.getName(), "Millrace's metrics", attributes, null, null, null);
    }

    @Override
    public void setAttribute(Attribute attribute) throws AttributeNotFoundException {
      throw new AttributeNotFoundException(attribute.getName() + " cannot be set");
    }

    @Override
    public AttributeList setAttributes(AttributeList attributes) {
      return new AttributeList();
    }

    @Override
    public Object invoke(String action, Object[] arguments, String[] signature)
        throws ReflectionException {
      throw new ReflectionException(new NoSuchMethodException(action));
    }

    private Metric metric(String name) {
      return metrics.get().get(requireNonNull(indexes.get(name)));
    }
  }
}
