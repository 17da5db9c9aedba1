-- Null is a group of its own
SELECT product, COUNT(*) FROM orders GROUP BY product

-- Nulls in a key of two columns
SELECT product, paid, COUNT(*), SUM(qty) FROM orders GROUP BY product, paid

-- Null and empty text are different groups
SELECT note, COUNT(*) FROM orders GROUP BY note

-- The usual aggregates skip nulls
SELECT customer, COUNT(qty), SUM(qty), MIN(qty), MAX(qty), AVG(qty) FROM orders GROUP BY customer

-- Aggregates without a group
SELECT COUNT(*), COUNT(price), SUM(price), MIN(ts), MAX(due), MIN(product), AVG(weight) FROM orders

-- Aggregates of nothing but nulls
SELECT product, SUM(qty), MIN(qty), AVG(qty), COUNT(qty) FROM orders WHERE qty IS NULL GROUP BY product

-- Aggregates of an empty table give one row
SELECT COUNT(*), SUM(v), MAX(k) FROM blanks

-- Aggregates of no matching rows give one row
SELECT COUNT(*), SUM(qty), AVG(weight) FROM orders WHERE id < 0

-- Groups of an empty table [empty]
SELECT k, COUNT(*) FROM blanks GROUP BY k

-- Sums of decimals
SELECT product, SUM(price), SUM(price * qty), MAX(price), ROUND(AVG(price), 3) FROM orders GROUP BY product

-- A sum beyond the range of its column
SELECT k, SUM(v + 2000000000) FROM marks GROUP BY k

-- Decimals as groups
SELECT COALESCE(price, 20), COUNT(*) FROM orders GROUP BY COALESCE(price, 20)

-- Doubles and dates as groups
SELECT weight * 0, due, COUNT(*) FROM orders GROUP BY weight * 0, due

-- Distinct aggregates
SELECT product, COUNT(DISTINCT customer), SUM(DISTINCT qty), COUNT(*) FROM orders GROUP BY product

-- Distinct counts without a group
SELECT COUNT(DISTINCT k), COUNT(DISTINCT v), AVG(DISTINCT v) FROM marks

-- FILTER
SELECT customer, COUNT(*) FILTER (WHERE paid), SUM(price) FILTER (WHERE qty > 3),
  COUNT(DISTINCT product) FILTER (WHERE NOT paid)
FROM orders GROUP BY customer

-- Conditional sums
SELECT product, SUM(CASE WHEN paid THEN 1 ELSE 0 END), MAX(CASE WHEN qty < 3 THEN price END)
FROM orders GROUP BY product

-- Variance and deviation
SELECT product, VAR_POP(qty), VAR_SAMP(weight), STDDEV_POP(weight), STDDEV_SAMP(qty), STDDEV(qty)
FROM orders GROUP BY product

-- Aggregates of booleans
SELECT customer, BOOL_AND(paid), BOOL_OR(paid) FROM orders GROUP BY customer

-- The value at the extreme
SELECT customer, ARG_MAX(id, ts), ARG_MIN(id, ts) FROM orders GROUP BY customer

-- Expressions over aggregates
SELECT product, MAX(qty) - MIN(qty), ROUND(100.0 * COUNT(paid) / COUNT(*), 2) FROM orders GROUP BY product

-- Groups by position and by alias
SELECT UPPER(product) AS item, qty > 2 AS bulk, COUNT(*) FROM orders GROUP BY 1, bulk

-- A group that is not selected
SELECT COUNT(*) FROM orders GROUP BY customer, paid

-- DISTINCT
SELECT DISTINCT k, v FROM marks

-- DISTINCT over an upsert table
SELECT DISTINCT region FROM customers

-- ROLLUP
SELECT product, paid, COUNT(*), GROUPING(product) FROM orders GROUP BY ROLLUP (product, paid)

-- CUBE
SELECT k, v, COUNT(*) FROM marks GROUP BY CUBE (k, v)

-- GROUPING SETS
SELECT product, customer, SUM(qty) FROM orders GROUP BY GROUPING SETS ((product), (customer))

-- HAVING that turns true
SELECT customer, COUNT(*) FROM orders GROUP BY customer HAVING COUNT(*) > 5

-- HAVING that turns false
SELECT k, v, COUNT(*) FROM marks GROUP BY k, v HAVING COUNT(*) < 3

-- HAVING that goes back and forth
SELECT customer, product, SUM(qty) FROM orders GROUP BY customer, product HAVING MOD(SUM(qty), 2) = 0

-- HAVING without a group that ends false [empty]
SELECT COUNT(*) FROM orders HAVING COUNT(*) < 10

-- A histogram of counts
SELECT n, COUNT(*) FROM (SELECT k, v, COUNT(*) AS n FROM marks GROUP BY k, v) GROUP BY n

-- Extremes of sums that rise and fall
SELECT MIN(total), MAX(total), AVG(total) FROM (SELECT SUM(qty) AS total FROM orders GROUP BY customer)

-- Three aggregates in a chain
SELECT m, COUNT(*), SUM(n)
FROM (SELECT n, COUNT(*) AS m FROM (SELECT COUNT(*) AS n FROM orders GROUP BY customer, product) GROUP BY n)
GROUP BY m

-- A distinct count of counts
SELECT k, COUNT(DISTINCT n) FROM (SELECT k, v, COUNT(*) AS n FROM marks GROUP BY k, v) GROUP BY k

-- Sums of doubles that are taken back
SELECT paid, SUM(w), STDDEV_POP(w)
FROM (SELECT paid, customer, AVG(weight) AS w FROM orders GROUP BY paid, customer) GROUP BY paid

-- A count whose rows are all taken back
SELECT COUNT(*), SUM(n), MIN(n) FROM (SELECT COUNT(*) AS n FROM marks GROUP BY k HAVING COUNT(*) < 2)

-- Aggregates of an upsert table
SELECT region, COUNT(*), SUM(credit), MIN(credit), MAX(name) FROM customers GROUP BY region

-- UNION ALL keeps duplicates [append]
SELECT k, v FROM marks UNION ALL SELECT product, qty FROM orders UNION ALL SELECT k, v FROM marks

-- UNION ALL of different types [append]
SELECT 'order', qty FROM orders UNION ALL SELECT 'payment', amount FROM payments

-- UNION ALL of aggregates with equal rows
SELECT k, COUNT(*) FROM marks GROUP BY k UNION ALL SELECT k, COUNT(v) FROM marks GROUP BY k

-- UNION ALL of a stream and an aggregate
SELECT k, v FROM marks UNION ALL SELECT 'all', SUM(v) FROM marks

-- An aggregate of a union
SELECT id, SUM(amount)
FROM (SELECT id, price AS amount FROM orders UNION ALL SELECT order_id, -amount FROM payments) GROUP BY id

-- UNION
SELECT customer FROM orders UNION SELECT id FROM customers

-- INTERSECT
SELECT qty FROM orders INTERSECT SELECT v FROM marks

-- EXCEPT
SELECT customer FROM orders EXCEPT SELECT id FROM customers

-- Median and percentiles
SELECT product, MEDIAN(qty), PERCENTILE_CONT(0.9) WITHIN GROUP (ORDER BY weight),
  PERCENTILE_DISC(0.25) WITHIN GROUP (ORDER BY qty)
FROM orders GROUP BY product

-- Joining the texts of a group
SELECT customer, STRING_AGG(product, ',' ORDER BY product) FROM orders GROUP BY customer

-- Aggregates of an upsert table without a group
SELECT COUNT(*), COUNT(DISTINCT region), MAX(credit), MEDIAN(id) FROM customers

-- lists keep their nulls
SELECT product, ARRAY_AGG(qty ORDER BY qty), ARRAY_AGG(DISTINCT qty ORDER BY qty DESC),
  ARRAY_AGG(note ORDER BY id) FILTER (WHERE paid)
FROM orders GROUP BY product

-- PIVOT
SELECT * FROM (SELECT paid, product, qty FROM orders) PIVOT (SUM(qty) FOR product IN ('tea' AS tea, 'coffee' AS coffee))

-- UNPIVOT
SELECT id, amount FROM (SELECT id, qty, customer FROM orders) UNPIVOT (amount FOR what IN (qty, customer))
