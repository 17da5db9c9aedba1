package io.millrace.sql.oracle;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.Topology;
import io.millrace.sql.SqlSession;
import io.millrace.sql.internal.function.Library;
import io.millrace.sql.internal.plan.Vocabulary;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.calcite.sql.SqlFunction;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.fun.SqlLibrary;
import org.apache.calcite.sql.fun.SqlLibraryOperatorTableFactory;
import org.junit.jupiter.api.Test;

/** What can be called, what is documented and what is checked are one list. */
class VocabularyTest {
  @Test
  void thePageListsExactlyWhatCanBeCalled() throws IOException {
    Pattern name = Pattern.compile("`([^`(]+)[^`]*`");
    List<String> listed =
        Files.readAllLines(Path.of("../../docs/sql-functions.md")).stream()
            .takeWhile(line -> !line.equals("## Patterns for times"))
            .filter(line -> line.startsWith("| `"))
            .flatMap(line -> name.matcher(line.split(" \\| ", 2)[0]).results())
            .map(call -> call.group(1).replace("\\", ""))
            .toList();

    assertThat(listed).hasSameElementsAs(Vocabulary.NAMES);
  }

  @Test
  void allThatCanBeCalledIsChecked() {
    Stream<String> calls =
        Stream.of("calls", "aggregates")
            .flatMap(file -> CallCheck.in(file).stream())
            .filter(call -> call.refusal() == null)
            .map(call -> "SELECT " + call.sql());
    Stream<String> queries =
        Stream.of("scalars", "aggregates", "subqueries", "ranking", "windows")
            .flatMap(Query::in)
            .map(Query::sql);

    assertThat(
            Stream.concat(calls, queries)
                .flatMap(sql -> Vocabulary.calledIn(sql).stream())
                .collect(Collectors.toSet()))
        .containsAll(Vocabulary.NAMES);
  }

  @Test
  void calcitesOtherFunctionsAreRefused() {
    SqlSession sql = SqlSession.on(Topology.builder());
    List<String> others =
        SqlLibraryOperatorTableFactory.INSTANCE
            .getOperatorTable(SqlLibrary.values())
            .getOperatorList()
            .stream()
            .filter(SqlFunction.class::isInstance)
            .map(SqlOperator::getName)
            .filter(name -> !Vocabulary.NAMES.contains(Library.publicName(name).replace("$", "")))
            .distinct()
            .toList();

    assertThat(others).hasSizeGreaterThan(200);
    for (String name : others) {
      assertThatThrownBy(() -> sql.query("SELECT \"" + name + "\"(1)"), name)
          .hasMessageContaining("is not supported");
      assertThatThrownBy(() -> sql.query("SELECT \"" + name + "\""), name)
          .hasMessageContaining("not found");
    }
  }
}
