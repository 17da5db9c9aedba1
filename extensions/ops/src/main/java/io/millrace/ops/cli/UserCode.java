package io.millrace.ops.cli;

import io.millrace.Topology;
import io.millrace.status.MillraceException;
import java.io.File;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import picocli.CommandLine.Option;

/** The option that names a topology, and the loading of it. */
final class UserCode {
  @Option(
      names = {"-t", "--topology"},
      required = true,
      paramLabel = "CLASS[#METHOD]",
      description =
          "A static method without parameters that returns the Topology; by default topology(). Or a class that is a Supplier of it.")
  String name = "";

  /** Reads a class path as {@code java} does. */
  static URLClassLoader loader(String classpath) throws IOException {
    List<URL> urls = new ArrayList<>();
    for (String entry : classpath.split(File.pathSeparator, -1)) {
      if (entry.endsWith("*")) {
        try (var jars =
            Files.newDirectoryStream(
                existing(entry.substring(0, entry.length() - 1)), "*.{jar,JAR}")) {
          for (Path jar : jars) {
            urls.add(jar.toUri().toURL());
          }
        }
      } else if (!entry.isEmpty()) {
        urls.add(existing(entry).toUri().toURL());
      }
    }
    return new URLClassLoader(urls.toArray(URL[]::new), UserCode.class.getClassLoader());
  }

  private static Path existing(String name) {
    if (!Files.exists(Path.of(name))) {
      throw new MillraceException("--classpath names " + name + ", which does not exist");
    }
    return Path.of(name);
  }

  Topology topology() {
    String[] parts = name.split("#", 2);
    String method = parts.length == 2 ? parts[1] : "topology";
    try {
      Class<?> type = Class.forName(parts[0], true, Thread.currentThread().getContextClassLoader());
      Object made =
          parts.length == 1 && Supplier.class.isAssignableFrom(type)
              ? supply(type)
              : call(type.getDeclaredMethod(method));
      if (made instanceof Topology topology) {
        return topology;
      }
      throw new MillraceException(
          name + " does not return a Topology. If it has a builder, call build()");
    } catch (ClassNotFoundException e) {
      throw new MillraceException(
          "There is no class "
              + parts[0]
              + ". Give its full name, and its jar or folder in --classpath");
    } catch (InvocationTargetException | ExceptionInInitializerError e) {
      throw new MillraceException(name + " failed", e.getCause());
    } catch (ReflectiveOperationException e) {
      throw new MillraceException(
          "%s has no static method %s(), and is no Supplier with a constructor without parameters. Name a method as CLASS#METHOD"
              .formatted(parts[0], method));
    }
  }

  private static Object supply(Class<?> type) throws ReflectiveOperationException {
    var constructor = type.getDeclaredConstructor();
    constructor.setAccessible(true);
    return Supplier.class.getMethod("get").invoke(constructor.newInstance());
  }

  private static Object call(Method method) throws ReflectiveOperationException {
    if (!Modifier.isStatic(method.getModifiers())) {
      throw new NoSuchMethodException();
    }
    method.setAccessible(true);
    return method.invoke(null);
  }
}
