package io.millrace.examples.compatibility.rolling;

import io.millrace.examples.demo.Audit;
import io.millrace.examples.demo.Closing;
import io.millrace.examples.demo.Shop;
import io.millrace.examples.demo.ShopRecords;
import io.millrace.testkit.EmbeddedKafka;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.clients.producer.ProducerRecord;

/** The application and the input of {@code examples/run demo}. */
final class Orders implements Workload {
  private final Shop shop = Shop.generate(1, 200_000, 5_000, 500);
  private final Audit audit;

  Orders(EmbeddedKafka kafka) {
    Audit.TOPICS.forEach(topic -> kafka.createTopic(topic, PARTITIONS));
    audit = new Audit(kafka.bootstrapServers(), shop);
  }

  @Override
  public String[] command() {
    return new String[] {"io.millrace.examples.Main", "orders"};
  }

  @Override
  public List<ProducerRecord<byte[], byte[]>> input() {
    List<ProducerRecord<byte[], byte[]>> records = new ArrayList<>();
    for (Shop part : List.of(shop, Closing.shop(PARTITIONS))) {
      int paid = 0;
      for (int ordered = 1; ordered <= part.orders().size(); ordered++) {
        records.add(ShopRecords.of(part.orders().get(ordered - 1)));
        while (paid < (long) ordered * part.payments().size() / part.orders().size()) {
          records.add(ShopRecords.of(part.payments().get(paid++)));
        }
      }
    }
    return records;
  }

  @Override
  public void read() {
    audit.read();
  }

  @Override
  public void readToEnd() {
    audit.readToEnd();
  }

  @Override
  public long counted() {
    return audit.ordersCounted();
  }

  @Override
  public boolean agrees() {
    return audit.agrees();
  }

  @Override
  public List<String> verdicts() {
    return audit.verdicts();
  }

  @Override
  public void close() {
    audit.close();
  }
}
