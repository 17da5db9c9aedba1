package io.millrace.sql.internal.row;

import io.millrace.state.CodecException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;

/**
 * A place in a JSON document.
 *
 * @param steps the names of fields, and the numbers of items
 */
public record JsonPath(List<Object> steps) {
  /** A value in a document: a scalar's text, or else JSON. */
  public record Found(JsonToken kind, String text) {}

  private static final Pattern STEP =
      Pattern.compile("\\.\"([^\"]+)\"|\\.([^.\\[\"*(]+)|\\['([^']+)']|\\[([0-9]{1,6})]");

  /** Throws {@link IllegalArgumentException} for any other form, such as one with a wildcard. */
  public static JsonPath parse(String path) {
    List<Object> steps = new ArrayList<>();
    Matcher step = STEP.matcher(path);
    boolean valid = path.startsWith("$");
    for (int at = 1; valid && at < path.length(); at = valid ? step.end() : at) {
      valid = step.region(at, path.length()).lookingAt() && steps.size() < Types.MAX_NESTING;
      if (valid) {
        steps.add(
            step.group(4) != null
                ? (Object) Integer.valueOf(step.group(4))
                : Objects.requireNonNullElse(
                    step.group(1), step.group(2) != null ? step.group(2) : step.group(3)));
      }
    }
    if (!valid) {
      throw new IllegalArgumentException(
          "must be like '$.orders[0].\"unit price\"', with at most "
              + Types.MAX_NESTING
              + " steps");
    }
    return new JsonPath(steps);
  }

  /** Null if nothing is there. Throws {@link CodecException} if the text is not JSON. */
  public @Nullable Found find(String json) {
    try (JsonParser in = JsonRows.MAPPER.createParser(json)) {
      if (in.nextToken() != null) {
        Found found = find(in, 0);
        if (in.nextToken() == null) {
          return found;
        }
      }
    } catch (JacksonException e) {
      // Its message would quote the record.
    }
    throw new CodecException("a text is not one JSON value");
  }

  private @Nullable Found find(JsonParser in, int depth) {
    JsonToken kind = in.currentToken();
    if (depth == steps.size()) {
      return new Found(kind, JsonValues.textOf(in));
    }
    Found found = null;
    for (int index = 0; kind.isStructStart() && !in.nextToken().isStructEnd(); index++) {
      Object step = index;
      if (kind == JsonToken.START_OBJECT) {
        step = in.currentName();
        in.nextToken();
      }
      if (step.equals(steps.get(depth))) {
        found = find(in, depth + 1);
      } else {
        in.skipChildren();
      }
    }
    return found;
  }
}
