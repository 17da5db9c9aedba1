package io.millrace.testkit.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import io.millrace.Batches;
import io.millrace.Cogroup;
import io.millrace.EventStream;
import io.millrace.GroupedTable;
import io.millrace.Table;
import io.millrace.Topology;
import io.millrace.WindowedStream;
import java.lang.reflect.Method;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;

/** A new operator needs a scenario. */
class OperatorCoverageTest {
  private static final List<Class<?>> API =
      List.of(
          Topology.Builder.class,
          EventStream.class,
          Table.class,
          GroupedTable.class,
          WindowedStream.class,
          Batches.class,
          Cogroup.class);

  @Test
  void everyOperatorIsUsedByAScenario() {
    JavaClasses tests = new ClassFileImporter().importPackages("io.millrace.testkit");
    Set<String> unused = new TreeSet<>();
    for (Class<?> type : API) {
      for (Method method : type.getMethods()) {
        // A stateful operator takes its name first.
        if (method.getParameterCount() > 0 && method.getParameterTypes()[0] == String.class) {
          unused.add(type.getName() + "." + method.getName());
        }
      }
    }
    // It is a foreachBatch, and would flood the output.
    unused.remove(Batches.class.getName() + ".print");
    // It names an operator, but makes none.
    unused.remove(Topology.Builder.class.getName() + ".assuming");
    assertThat(unused).isNotEmpty();

    Deque<JavaClass> left = new ArrayDeque<>(tests.get(Scenario.class).getAllSubclasses());
    Set<JavaClass> seen = new HashSet<>(left);
    while (!left.isEmpty()) {
      JavaClass user = left.remove();
      user.getAllAccessesFromSelf()
          .forEach(use -> unused.remove(use.getTargetOwner().getName() + "." + use.getName()));
      user.getDirectDependenciesFromSelf().stream()
          .map(dependency -> dependency.getTargetClass())
          .filter(helper -> tests.contain(helper.getName()) && seen.add(helper))
          .forEach(left::add);
    }
    assertThat(unused).isEmpty();
  }
}
