-- The top three of each group
SELECT product, id, n
FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY product ORDER BY price DESC, id) AS n FROM orders) WHERE n <= 3

-- The top two without their numbers
SELECT customer, id
FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY customer ORDER BY qty, id) AS n FROM orders) WHERE n < 3

-- Nulls first
SELECT id, n
FROM (SELECT id, ROW_NUMBER() OVER (PARTITION BY paid ORDER BY qty DESC NULLS FIRST, id) AS n FROM orders)
WHERE n <= 4

-- The top five of all
SELECT id, n FROM (SELECT id, ROW_NUMBER() OVER (ORDER BY weight DESC, id) AS n FROM orders) WHERE n <= 5

-- Only the second
SELECT product, id
FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY product ORDER BY id DESC) AS n FROM orders) WHERE n = 2

-- A range of places
SELECT product, id, n
FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY product ORDER BY id) AS n FROM orders) WHERE n BETWEEN 2 AND 4

-- Equal rows each take a place
SELECT k, v, n FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY k ORDER BY v) AS n FROM marks) WHERE n <= 4

-- The first row of each key
SELECT customer, id
FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY customer ORDER BY ts) AS n FROM orders) WHERE n = 1

-- The last row of each key
SELECT customer, product, id
FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY customer, product ORDER BY ts DESC) AS n FROM orders) WHERE n = 1

-- An aggregate of the last rows
SELECT product, COUNT(*), SUM(price)
FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY customer ORDER BY ts DESC) AS n FROM orders) WHERE n = 1
GROUP BY product

-- The top of sums that rise and fall
SELECT product, customer, total, n
FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY product ORDER BY total DESC, customer) AS n
      FROM (SELECT product, customer, SUM(qty) AS total FROM orders GROUP BY product, customer))
WHERE n <= 2

-- The top of an upsert table
SELECT region, id
FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY region ORDER BY credit DESC, id) AS n FROM customers) WHERE n = 1

-- The top rows, joined
SELECT t.id, c.name
FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY product ORDER BY price, id) AS n FROM orders) t
LEFT JOIN customers c ON c.id = t.customer WHERE n <= 2

-- QUALIFY
SELECT customer, id FROM orders QUALIFY ROW_NUMBER() OVER (PARTITION BY customer ORDER BY price DESC, id) = 1

-- RANK
SELECT k, v, n FROM (SELECT *, RANK() OVER (PARTITION BY k ORDER BY v DESC) AS n FROM marks) WHERE n <= 3

-- DENSE_RANK
SELECT k, v, n FROM (SELECT *, DENSE_RANK() OVER (PARTITION BY k ORDER BY v) AS n FROM marks) WHERE n <= 2

-- ORDER BY with LIMIT
SELECT id, price FROM orders ORDER BY price DESC, id LIMIT 5

-- ORDER BY a column that is not selected
SELECT product FROM orders ORDER BY weight, id LIMIT 7

-- OFFSET
SELECT id FROM orders ORDER BY qty NULLS FIRST, id DESC LIMIT 6 OFFSET 4

-- A limit above the number of rows
SELECT k, v FROM marks ORDER BY k, v LIMIT 1000

-- LIMIT 0 [empty]
SELECT id FROM orders ORDER BY id LIMIT 0

-- The largest groups
SELECT customer, SUM(qty) AS total FROM orders GROUP BY customer ORDER BY total DESC, customer LIMIT 3

-- The smallest groups, which keep leaving
SELECT k, v, COUNT(*) FROM marks GROUP BY k, v ORDER BY 3, 1, 2 FETCH FIRST 4 ROWS ONLY

-- The first rows of an upsert table
SELECT name, credit FROM customers ORDER BY credit DESC, id LIMIT 3

-- An aggregate of a limited subquery
SELECT SUM(price), COUNT(*) FROM (SELECT price FROM orders ORDER BY price DESC LIMIT 10)

-- The first rows of an empty table [empty]
SELECT k FROM blanks ORDER BY v LIMIT 3

-- A number for every row
SELECT product, ROW_NUMBER() OVER (ORDER BY COUNT(*) DESC, product) FROM orders GROUP BY product

-- An aggregate over a partition
SELECT id, SUM(qty) OVER (PARTITION BY product), COUNT(*) OVER () FROM orders

-- A running total
SELECT id, SUM(qty) OVER (PARTITION BY customer ORDER BY ts) FROM orders

-- A moving average
SELECT id, AVG(qty) OVER (PARTITION BY product ORDER BY ts ROWS BETWEEN 2 PRECEDING AND CURRENT ROW) FROM orders

-- The rows before and after
SELECT id, LAG(qty) OVER (PARTITION BY customer ORDER BY ts), LEAD(id, 2, -1) OVER (PARTITION BY customer ORDER BY ts)
FROM orders

-- Frames over equal rows
SELECT k, v, SUM(v) OVER (PARTITION BY k ORDER BY v), RANK() OVER (ORDER BY v DESC), DENSE_RANK() OVER (ORDER BY k),
  MAX(v) OVER (PARTITION BY k)
FROM marks

-- Frames over an upsert table
SELECT id, FIRST_VALUE(name) OVER (PARTITION BY region ORDER BY id), LAST_VALUE(credit) OVER (ORDER BY id),
  MIN(credit) OVER (ORDER BY id ROWS BETWEEN 1 FOLLOWING AND 2 FOLLOWING)
FROM customers
