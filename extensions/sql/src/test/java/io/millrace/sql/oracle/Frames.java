package io.millrace.sql.oracle;

import static io.millrace.sql.Functions.avg;
import static io.millrace.sql.Functions.coalesce;
import static io.millrace.sql.Functions.col;
import static io.millrace.sql.Functions.count;
import static io.millrace.sql.Functions.countDistinct;
import static io.millrace.sql.Functions.explode;
import static io.millrace.sql.Functions.expr;
import static io.millrace.sql.Functions.lit;
import static io.millrace.sql.Functions.max;
import static io.millrace.sql.Functions.sum;
import static io.millrace.sql.Functions.upper;
import static io.millrace.sql.Functions.when;
import static io.millrace.sql.Functions.window;

import io.millrace.sql.DataFrame;
import io.millrace.sql.SqlSession;

/** The queries of {@code oracle/frames.sql}, as data frames. */
final class Frames {
  private Frames() {}

  static DataFrame named(String title, SqlSession sql) {
    DataFrame orders = sql.read("orders");
    DataFrame payments = sql.read("payments");
    return switch (title) {
      case "Columns" ->
          orders
              .where(col("qty").between(1, 5).or(col("note").isNull()))
              .select("id", "product", "qty", "price", "paid")
              .withColumnRenamed("id", "number")
              .withColumn("product", upper(col("product")))
              .withColumn("price", coalesce(col("qty"), lit(0)).multiply(col("price")))
              .drop("qty")
              .withColumn("paid", when(col("paid"), "yes").otherwise("no"));
      case "Nested rows" ->
          sql.read("visits").selectExpr("id", "device.*", "device.version + 1 AS newer");
      case "Explode" -> orders.select(col("id"), explode(col("tags")));
      case "Groups" ->
          orders
              .groupBy(col("product"), col("qty").gt(2))
              .agg(
                  count("*").as("n"),
                  sum("price"),
                  countDistinct("customer"),
                  sum("qty").divide(count("qty")))
              .filter("n < 6");
      case "One group" -> sql.read("marks").agg(max("v"), avg("v"));
      case "Hopping windows" ->
          orders.groupBy(col("paid"), window(col("ts"), "30 minutes", "10 minutes")).sum("qty");
      case "A full join by name" ->
          orders
              .select("id", "qty")
              .join(payments.select(col("order_id").as("id"), col("channel")), "id", "outer");
      case "A join by the frames' columns" ->
          orders
              .join(payments, orders.col("id").equalTo(payments.col("order_id")), "left_outer")
              .filter(col("qty").gt(0))
              .select(orders.col("id"), payments.col("id"));
      case "An interval join" ->
          orders
              .as("o")
              .join(
                  payments.as("p"),
                  expr("o.id = order_id AND p.ts >= o.ts AND p.ts <= o.ts + interval 10 minutes"),
                  "leftOuter")
              .select("o.id", "p.*");
      case "A join with itself" -> {
        DataFrame marks = sql.read("marks");
        yield marks.join(marks, "k", "right");
      }
      case "An anti join" ->
          orders
              .join(payments, orders.col("id").equalTo(col("order_id")), "left_anti")
              .select("id");
      case "A static join" ->
          orders
              .join(sql.read("products"), col("product").equalTo(col("name")))
              .select("id", "category");
      case "Distinct rows of a union" ->
          sql.read("marks").union(orders.select("product", "qty")).distinct();
      case "Duplicates without a watermark" ->
          sql.read("marks").filter(col("v").isNotNull()).dropDuplicates("k");
      case "The first rows" -> orders.orderBy(col("qty"), col("id").desc()).select("id").limit(14);
      case "The top of each group" ->
          orders
              .withColumn(
                  "n", expr("ROW_NUMBER() OVER (PARTITION BY product ORDER BY price DESC, id)"))
              .filter(col("n").leq(2))
              .select("id");
      default -> throw new IllegalArgumentException(title);
    };
  }
}
