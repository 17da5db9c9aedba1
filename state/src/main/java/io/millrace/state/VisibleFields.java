package io.millrace.state;

import com.fasterxml.jackson.annotation.JsonAutoDetect.Visibility;
import tools.jackson.databind.cfg.MapperConfig;
import tools.jackson.databind.introspect.AnnotatedClass;
import tools.jackson.databind.introspect.NopAnnotationIntrospector;
import tools.jackson.databind.introspect.VisibilityChecker;
import tools.jackson.databind.module.SimpleModule;

/**
 * Maps fields that are not public where nothing else could restore them. A class with setters, a
 * creator or annotations has chosen its JSON, and keeps it.
 */
final class VisibleFields extends SimpleModule {
  private static final long serialVersionUID = 1;

  private final boolean all;

  /** With {@code all}, every field of every class is mapped. That is for state alone. */
  VisibleFields(boolean all) {
    this.all = all;
  }

  @Override
  public void setupModule(SetupContext context) {
    context.insertAnnotationIntrospector(new Rule(all));
  }

  private static final class Rule extends NopAnnotationIntrospector {
    private static final long serialVersionUID = 1;

    private final boolean all;

    Rule(boolean all) {
      this.all = all;
    }

    @Override
    public VisibilityChecker findAutoDetectVisibility(
        MapperConfig<?> config, AnnotatedClass annotated, VisibilityChecker usual) {
      Class<?> type = annotated.getRawType();
      if (all ? Members.isBean(type) : Members.isBlank(type)) {
        return usual.withFieldVisibility(Visibility.ANY);
      }
      return Members.isFilledByFields(type)
          ? usual.withFieldVisibility(Visibility.NON_PRIVATE)
          : usual;
    }
  }
}
