-- An inner join [append]
SELECT o.id, p.id, p.amount FROM orders o JOIN payments p ON o.id = p.order_id

-- A left join whose partner may come later
SELECT o.id, p.amount FROM orders o LEFT JOIN payments p ON o.id = p.order_id

-- A right join
SELECT o.id, p.id FROM orders o RIGHT JOIN payments p ON o.id = p.order_id

-- A full join
SELECT o.id, p.id FROM orders o FULL JOIN payments p ON o.id = p.order_id

-- Null keys never match, and duplicates multiply [append]
SELECT a.k, a.v, b.v FROM marks a JOIN marks b ON a.k = b.k AND a.v = b.v

-- Null keys stay in a full join
SELECT m.k, m.v, o.id FROM marks m FULL JOIN orders o ON m.v = o.qty AND m.k = o.product

-- Null keys match under IS NOT DISTINCT FROM [append]
SELECT o.id, m.v FROM orders o JOIN marks m ON o.product IS NOT DISTINCT FROM m.k AND o.qty = m.v

-- Keys of different types [append]
SELECT o.id, p.id FROM orders o JOIN payments p ON o.qty = p.amount

-- Keys that are expressions [append]
SELECT a.id, b.id FROM orders a JOIN orders b ON a.id + 1 = b.id AND UPPER(a.currency) = UPPER(b.currency)

-- A condition beside the key in a left join
SELECT o.id, p.id FROM orders o LEFT JOIN payments p ON o.id = p.order_id AND p.amount < o.price

-- A condition on the kept side of a left join
SELECT o.id, p.id FROM orders o LEFT JOIN payments p ON o.id = p.order_id AND o.paid

-- A condition beside the key in a full join
SELECT o.id, p.id FROM orders o FULL JOIN payments p ON o.id = p.order_id AND p.amount > o.qty

-- Rows without a partner
SELECT o.id FROM orders o LEFT JOIN payments p ON o.id = p.order_id WHERE p.id IS NULL

-- A join in the WHERE clause [append]
SELECT o.id, p.channel FROM orders o, payments p WHERE o.id = p.order_id AND o.qty > 1

-- USING
SELECT id, o.qty, c.name FROM orders o FULL JOIN customers c USING (id)

-- A join with no equality [append]
SELECT o.id, p.id FROM orders o JOIN payments p ON o.price < p.amount WHERE o.id < 8 AND p.id < 8

-- A stream and an upsert table
SELECT o.id, c.name, c.region FROM orders o JOIN customers c ON o.customer = c.id

-- A left join whose partner is deleted
SELECT o.id, c.name FROM orders o LEFT JOIN customers c ON o.customer = c.id

-- An upsert table with itself
SELECT a.id, b.id FROM customers a LEFT JOIN customers b ON a.region = b.region AND a.id < b.id

-- Three tables
SELECT c.region, p.channel, SUM(p.amount)
FROM customers c JOIN orders o ON o.customer = c.id JOIN payments p ON p.order_id = o.id
GROUP BY c.region, p.channel

-- Two left joins under an aggregate
SELECT c.name, COUNT(o.id), COUNT(p.id), MAX(p.amount)
FROM customers c LEFT JOIN orders o ON o.customer = c.id LEFT JOIN payments p ON p.order_id = o.id
GROUP BY c.name

-- A join of aggregates
SELECT a.product, a.n, b.n
FROM (SELECT product, COUNT(*) AS n FROM orders GROUP BY product) a
JOIN (SELECT k, COUNT(*) AS n FROM marks GROUP BY k) b ON a.product = b.k

-- A full join on counts that keep changing
SELECT a.customer, b.k, a.n, b.n
FROM (SELECT customer, COUNT(*) AS n FROM orders GROUP BY customer) a
FULL JOIN (SELECT k, COUNT(v) AS n FROM marks GROUP BY k) b ON a.n = b.n

-- Rows and the aggregate of their group
SELECT o.id, o.price
FROM orders o JOIN (SELECT product, MAX(price) AS top FROM orders GROUP BY product) m
  ON o.product = m.product AND o.price = m.top

-- A share of the total
SELECT product, ROUND(100.0 * n / total, 2)
FROM (SELECT product, COUNT(*) AS n FROM orders GROUP BY product)
CROSS JOIN (SELECT COUNT(*) AS total FROM orders)

-- A left join with an empty table
SELECT m.k, b.v FROM marks m LEFT JOIN blanks b ON m.k = b.k

-- An inner join with an empty table [append] [empty]
SELECT m.k, b.v FROM marks m JOIN blanks b ON m.k = b.k

-- A stream and a static table [append]
SELECT o.id, p.category, o.qty * p.list_price FROM orders o JOIN products p ON o.product = p.name

-- A left join with a static table [append]
SELECT o.id, p.category FROM orders o LEFT JOIN products p ON o.product = p.name AND p.list_price < o.price

-- A static table on the left [append]
SELECT p.category, o.id FROM products p JOIN orders o ON o.product = p.name

-- A static table whose rows are all kept
SELECT p.name, COUNT(o.id) FROM products p LEFT JOIN orders o ON o.product = p.name GROUP BY p.name

-- An aggregate and a static table
SELECT p.category, SUM(n)
FROM (SELECT product, COUNT(*) AS n FROM orders GROUP BY product) o JOIN products p ON o.product = p.name
GROUP BY p.category

-- Ranges from VALUES [append]
SELECT o.id, b.band
FROM orders o JOIN (VALUES ('low', 0, 20), ('middle', 20, 60), ('high', 60, 1000)) AS b (band, low, high)
  ON o.price >= b.low AND o.price < b.high

-- An interval join [append]
SELECT o.id, p.id FROM orders o JOIN payments p
  ON o.id = p.order_id AND p.ts BETWEEN o.ts AND o.ts + INTERVAL '10' MINUTE

-- An interval join with open ends [append]
SELECT a.id, b.id FROM orders a JOIN orders b
  ON a.currency = b.currency AND b.ts > a.ts - INTERVAL '4' MINUTE AND b.ts < a.ts + INTERVAL '6' MINUTE

-- A left interval join [append]
SELECT o.id, p.id FROM orders o LEFT JOIN payments p
  ON o.id = p.order_id AND p.ts BETWEEN o.ts AND o.ts + INTERVAL '10' MINUTE

-- A right interval join [append]
SELECT o.id, p.id FROM orders o RIGHT JOIN payments p
  ON o.id = p.order_id AND o.ts BETWEEN p.ts - INTERVAL '10' MINUTE AND p.ts

-- A full interval join with null keys [append]
SELECT o.id, p.id FROM orders o FULL JOIN payments p
  ON o.customer = p.order_id AND p.ts BETWEEN o.ts - INTERVAL '20' MINUTE AND o.ts + INTERVAL '20' MINUTE

-- A left interval join with another condition
SELECT o.id, p.id FROM orders o LEFT JOIN payments p
  ON o.id = p.order_id AND p.ts BETWEEN o.ts AND o.ts + INTERVAL '15' MINUTE AND p.amount < o.price

-- An interval that leaves out the row's own time [append]
SELECT o.id, p.id FROM orders o JOIN payments p
  ON o.id = p.order_id AND p.ts BETWEEN o.ts + INTERVAL '5' MINUTE AND o.ts + INTERVAL '15' MINUTE

-- An aggregate of an interval join
SELECT o.product, COUNT(p.id), COUNT(*) FROM orders o LEFT JOIN payments p
  ON o.id = p.order_id AND p.ts BETWEEN o.ts AND o.ts + INTERVAL '10' MINUTE
GROUP BY o.product

-- An as-of join [append]
SELECT o.id, o.price * r.rate
FROM orders o JOIN rates FOR SYSTEM_TIME AS OF o.ts AS r ON o.currency = r.currency
-- DuckDB:
SELECT o.id, o.price * r.rate FROM orders o ASOF JOIN rate_history r ON o.currency = r.currency AND o.ts >= r.ts

-- A left as-of join [append]
SELECT o.id, r.rate, r.ts
FROM orders o LEFT JOIN rates FOR SYSTEM_TIME AS OF o.ts AS r ON o.currency = r.currency
-- DuckDB:
SELECT o.id, r.rate, r.ts FROM orders o ASOF LEFT JOIN rate_history r ON o.currency = r.currency AND o.ts >= r.ts

-- An aggregate of an as-of join
SELECT r.currency, SUM(o.price * r.rate)
FROM orders o JOIN rates FOR SYSTEM_TIME AS OF o.ts AS r ON o.currency = r.currency GROUP BY r.currency
-- DuckDB:
SELECT r.currency, SUM(o.price * r.rate)
FROM orders o ASOF JOIN rate_history r ON o.currency = r.currency AND o.ts >= r.ts GROUP BY r.currency

-- The latest version of a table
SELECT o.id, r.rate FROM orders o JOIN rates r ON o.currency = r.currency

-- a shared column grouped by its position
SELECT id, MOD(id, 3) AS rest, COUNT(qty) FROM orders JOIN payments USING (id) GROUP BY 1, 2

-- a shared column under its own name, grouped by all
SELECT MOD(id, 3) AS id, COUNT(*) FROM orders FULL JOIN payments USING (id) GROUP BY ALL
