package io.millrace.state;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import io.millrace.state.internal.Vetted;
import io.millrace.state.internal.Vetted.Use;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Random;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import tools.jackson.core.type.TypeReference;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.JsonNodeFactory;

/** A value comes back from {@link Codec#json} as it went in, or is refused. */
@SuppressWarnings({"unused", "UnusedVariable", "NullOptional", "NonApiType"})
class StoredJsonTest {
  static class Items {
    private final List<String> items = new ArrayList<>();

    public List<String> getItems() {
      return items;
    }
  }

  @Test
  void aFinalListWithAGetterComesBack() {
    Items value = new Items();
    value.getItems().addAll(List.of("a", "b"));

    assertThat(json(value)).isEqualTo("{\"items\":[\"a\",\"b\"]}");
    assertThat(back(value).getItems()).containsExactly("a", "b");
  }

  static class Place {
    String city;
    int floor;
  }

  @Test
  void packagePrivateFieldsAreMappedInStateAndOnTopics() {
    Place place = new Place();
    place.city = "Oslo";
    Codec<Place> onTopics = Codec.json(Place.class).withoutConversion();

    assertThat(json(place)).isEqualTo("{\"city\":\"Oslo\",\"floor\":0}");
    assertThat(onTopics.decode(onTopics.encode(place)).city).isEqualTo("Oslo");
    assertThatThrownBy(() -> onTopics.decode(bytes("{}"))).hasMessageContaining("'floor'");
    assertThat(Codec.json(Place.class).decode(bytes("{}")).city).as("as once stored").isNull();
  }

  static class Mean {
    private long sum;
    private long count;

    public double getMean() {
      return count == 0 ? 0 : (double) sum / count;
    }
  }

  @Test
  void privateFieldsAreStoredButStayOutOfTopics() {
    Mean mean = new Mean();
    mean.sum = 6;
    mean.count = 4;

    assertThat(back(mean)).usingRecursiveComparison().isEqualTo(mean);
    assertThat(Codec.json(Mean.class).withoutConversion().encode(mean))
        .asString(UTF_8)
        .isEqualTo("{\"mean\":1.5}");
  }

  static final class Cached {
    private String id;
    private int hash;

    public String getId() {
      return id;
    }

    public void setId(String id) {
      this.id = id;
    }

    @Override
    public boolean equals(Object other) {
      return other instanceof Cached that && id.equals(that.id);
    }

    @Override
    public int hashCode() {
      hash = hash == 0 ? id.hashCode() : hash;
      return hash;
    }
  }

  @Test
  void aCachedHashChangesNoBytesAndOtherFieldsThatEqualsIgnoresAreRefused() {
    Cached key = new Cached();
    key.setId("a");
    assertThat(json(key)).isEqualTo("{\"id\":\"a\"}");
    assertThat(key.hashCode()).isEqualTo(97);
    assertThat(json(key)).isEqualTo("{\"id\":\"a\"}");

    key.hash = 5;
    assertRefused(Codec.json(Cached.class), key, "'hash'");
  }

  static class Constants {
    public String id;
    private final int version = 1;
    int visits;

    public int getVersion() {
      return version;
    }
  }

  @Test
  void aSourceNeedNotGiveFinalOrHiddenPrimitives() {
    Codec<Constants> onTopics = Codec.json(Constants.class).withoutConversion();
    assertThat(onTopics.decode(bytes("{\"id\":\"a\"}")).id).isEqualTo("a");
  }

  static class Sorted {
    final Set<String> longestFirst = new TreeSet<>(Comparator.comparing(text -> -text.length()));
    final Queue<Long> greatestFirst = new PriorityQueue<>(Comparator.reverseOrder());
    final LinkedHashMap<String, Long> oldestFirst = new LinkedHashMap<>();
    final Deque<Long> recent = new ArrayDeque<>();
    final AtomicLong total = new AtomicLong();
  }

  @Test
  void collectionsKeepTheirOrder() {
    Sorted value = new Sorted();
    value.longestFirst.addAll(List.of("a", "ccc"));
    value.greatestFirst.addAll(List.of(1L, 5L));
    value.oldestFirst.put("z", 1L);
    value.oldestFirst.put("a", 2L);
    value.recent.addAll(List.of(2L, 1L));
    value.total.set(7);

    Sorted back = back(value);
    back.longestFirst.add("bb");
    back.greatestFirst.add(9L);

    assertThat(back.longestFirst).containsExactly("ccc", "bb", "a");
    assertThat(back.greatestFirst.peek()).isEqualTo(9L);
    assertThat(back.oldestFirst.keySet()).containsExactly("z", "a");
    assertThat(back.recent).containsExactly(2L, 1L);
    assertThat(back.total).hasValue(7);
  }

  static class Animal {
    public String name = "secret";
  }

  static class Dog extends Animal {
    public int tricks;
  }

  record Pets(List<Animal> all) {}

  record Box<T>(T held) {}

  record Texts(Set<String> set, Collection<String> any, Optional<String> maybe) {}

  record Hidden(String id, @JsonIgnore String part) {}

  record Doubled(long number) {
    Doubled {
      number *= 2;
    }
  }

  enum Size {
    SMALL,
    SHORT;

    @Override
    public String toString() {
      return "S";
    }
  }

  @Test
  @SuppressWarnings({"rawtypes", "unchecked"})
  void aValueThatWouldChangeIsRefusedHoweverManyCameBefore() {
    assertRefused(warm(Animal.class, new Animal()), new Dog(), "Dog");
    assertRefused(
        warm(Pets.class, new Pets(List.of(new Animal()))), new Pets(List.of(new Dog())), "'all'");
    Codec<Box> boxes = warm(Box.class, new Box<>(1));
    for (Object held : List.of(1L, 1.5f, Instant.EPOCH, new Animal(), Set.of(1), Map.of(1, 2))) {
      assertRefused(boxes, new Box<>(held), "'held'");
    }
    Codec<Texts> texts = warm(Texts.class, new Texts(Set.of(), null, Optional.empty()));
    Set<String> anyCase = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    assertRefused(texts, new Texts(anyCase, null, Optional.empty()), "comparator");
    assertRefused(texts, new Texts(null, Set.of("a"), Optional.empty()), "'any'");
    assertRefused(texts, new Texts(null, null, null), "'maybe'");
    assertRefused(warm(Hidden.class, new Hidden("a", null)), new Hidden("a", "b"), "'part'");
    assertRefused(warm(BigDecimal.class, BigDecimal.ONE), BigDecimal.TEN.pow(2000), "length");
    assertRefused(
        warm(SortedTags.class, new SortedTags(null, Map.of())),
        new SortedTags(null, Map.of("\ud83d", 1L)),
        "'counts'");
    assertRefused(Codec.json(Doubled.class), new Doubled(1), "'number'");
    assertThatThrownBy(() -> List.of(Size.values()).forEach(Codec.json(Size.class)::encode))
        .isInstanceOf(CodecException.class);
  }

  @JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME)
  @JsonSubTypes(@JsonSubTypes.Type(Circle.class))
  interface Shape {}

  record Circle(double radius) implements Shape {}

  @Test
  void namedSubtypesTypeArgumentsAndTreesComeBack() {
    assertThat(Codec.json(Shape.class).copy(new Circle(2))).isEqualTo(new Circle(2));
    assertThat(Vetted.objection(Codec.json(Shape.class), Use.KEY)).isEmpty();
    assertThat(Codec.json(new TypeReference<Box<Long>>() {}).copy(new Box<>(1L)).held()).isOne();
    JsonNode tree = JsonNodeFactory.instance.objectNode().put("count", 5L).put("mean", 0.1);
    assertThat(Codec.json(JsonNode.class).copy(tree).get("count").asLong()).isEqualTo(5);
    Set<Animal> withoutEquals = new HashSet<>();
    for (int i = 0; i < 9; i++) {
      Animal animal = new Animal();
      animal.name = "n" + i;
      withoutEquals.add(animal);
    }
    assertThat(
            Codec.json(new TypeReference<HashSet<Animal>>() {}).copy(new HashSet<>(withoutEquals)))
        .hasSize(9);
  }

  @Test
  void anApplicationsOwnMapperIsCheckedToo() {
    Items value = new Items();
    value.getItems().add("secret");
    assertRefused(Codec.json(Items.class, JsonMapper.shared()), value, "'items'");
  }

  sealed interface Event permits Click {}

  record Click(String page) implements Event {}

  record Log(List<Event> events) {}

  record Tags(Set<String> tags) {}

  record SortedTags(SortedSet<String> tags, Map<String, Long> counts) {}

  @Test
  void aTypeIsRefusedOnlyForTheUsesThatItCannotServe() {
    assertThat(Vetted.objection(Codec.json(Event.class), Use.READ))
        .get()
        .asString()
        .contains("Event");
    assertThat(Codec.json(Event.class).withoutConversion().encode(new Click("a")))
        .asString(UTF_8)
        .isEqualTo("{\"page\":\"a\"}");
    assertThat(Vetted.objection(Codec.json(Log.class), Use.READ)).isEmpty();
    assertThat(Vetted.objection(Codec.json(Log.class).optional(), Use.STORED)).isPresent();
    assertThat(Vetted.objection(Codec.json(Tags.class), Use.STORED)).isEmpty();
    assertThat(Vetted.objection(Codec.json(Tags.class), Use.KEY))
        .get()
        .asString()
        .contains("'tags'");
    assertThat(Vetted.objection(Codec.json(JsonNode.class), Use.KEY)).isPresent();
    assertThat(Vetted.objection(Codec.json(SortedTags.class), Use.KEY)).isEmpty();
    assertThat(Vetted.objection(Codec.json(SortedTags.class, JsonMapper.shared()), Use.KEY))
        .isPresent();
  }

  @Test
  void aClassThatCannotBeMadeIsNotTheRecordsFault() {
    assertThatThrownBy(() -> Codec.json(Log.class).decode(bytes("{\"events\":[{}]}")))
        .isInstanceOf(CodecUnavailableException.class);
  }

  record Scalars(
      String text,
      char unit,
      double real,
      Float single,
      long whole,
      byte small,
      UUID id,
      BigDecimal exact,
      Instant instant,
      Duration duration,
      LocalDate date,
      LocalTime time,
      LocalDateTime local,
      OffsetDateTime offset,
      Map<String, Long> map) {}

  /** These are the types that are stored without being compared. */
  @Test
  void plainValuesComeBackWhateverTheyHold() {
    Random random = new Random(1);
    Codec<Scalars> codec = Codec.json(Scalars.class);
    double[] reals = {-0.0, Double.NaN, Double.NEGATIVE_INFINITY, Double.MIN_VALUE, 1e308};
    String units = "a?\"\\ \0\u00e9\ud83d\ude00\uffff\u2028";
    for (int i = 0; i < 3000; i++) {
      StringBuilder text = new StringBuilder();
      random
          .ints(random.nextInt(5), 0, units.length())
          .forEach(at -> text.append(units.charAt(at)));
      long seconds = random.nextLong() >> random.nextInt(9, 64);
      int nanos = random.nextInt(3) == 0 ? 0 : random.nextInt(1_000_000_000);
      LocalDateTime local = LocalDateTime.ofEpochSecond(seconds, nanos, ZoneOffset.UTC);
      double real = i % 2 == 0 ? reals[i % 5] : Double.longBitsToDouble(random.nextLong());
      Scalars value =
          new Scalars(
              text.toString(),
              units.charAt(i % units.length()),
              real,
              i % 2 == 0 ? (float) real : Float.intBitsToFloat(random.nextInt()),
              random.nextLong(),
              (byte) i,
              new UUID(random.nextLong(), i),
              BigDecimal.valueOf(seconds, random.nextInt(-2000, 2000)),
              i == 200 ? Instant.MAX : i == 201 ? Instant.MIN : local.toInstant(ZoneOffset.UTC),
              Duration.ofSeconds(seconds, nanos),
              local.toLocalDate(),
              local.toLocalTime(),
              local,
              local.atOffset(ZoneOffset.ofTotalSeconds(random.nextInt(-64_800, 64_800))),
              Map.of(text.toString().replaceAll("\\p{Cs}", ""), 1L));
      assertThat(codec.decode(codec.encode(value))).isEqualTo(value);
    }
  }

  private static <T> Codec<T> warm(Class<T> type, T good) {
    Codec<T> codec = Codec.json(type);
    for (int i = 0; i < 200; i++) {
      assertThat(codec.encode(good)).isNotEmpty();
    }
    return codec;
  }

  private static <T> void assertRefused(Codec<T> codec, T value, String naming) {
    assertThatThrownBy(() -> codec.encode(value), "%s", value)
        .isInstanceOf(CodecException.class)
        .hasMessageContaining(naming)
        .hasMessageNotContaining("secret");
  }

  @SuppressWarnings("unchecked")
  private static <T> T back(T value) {
    Class<T> type = (Class<T>) value.getClass();
    return Codec.json(type).decode(Codec.json(type).encode(value));
  }

  @SuppressWarnings("unchecked")
  private static <T> String json(T value) {
    return new String(Codec.json((Class<T>) value.getClass()).encode(value), UTF_8);
  }

  private static byte[] bytes(String json) {
    return json.getBytes(UTF_8);
  }
}
