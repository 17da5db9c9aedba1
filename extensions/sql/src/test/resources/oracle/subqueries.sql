-- Nested selections [append]
SELECT id, total + 1 FROM (SELECT * FROM (SELECT id, qty * price AS total FROM orders) WHERE total > 50)

-- A common table that is used twice
WITH totals AS (SELECT customer, SUM(qty) AS n FROM orders GROUP BY customer)
SELECT a.customer, b.customer FROM totals a JOIN totals b ON a.n < b.n AND a.customer = b.customer + 1

-- A view [append]
SELECT id, total FROM paid_orders WHERE total > 20

-- A view of a view, joined
SELECT c.name, s.spent FROM spending s LEFT JOIN customers c ON c.id = s.customer

-- IN
SELECT id FROM orders WHERE id IN (SELECT order_id FROM payments)

-- IN an upsert table
SELECT id FROM orders WHERE customer IN (SELECT id FROM customers WHERE credit > 30)

-- IN an aggregate
SELECT id FROM orders WHERE customer IN (SELECT customer FROM orders GROUP BY customer HAVING COUNT(*) < 7)

-- IN a static table [append]
SELECT id FROM orders WHERE product IN (SELECT name FROM products WHERE category = 'drink')

-- NOT IN without nulls
SELECT id FROM orders WHERE customer NOT IN (SELECT id FROM customers)

-- NOT IN with a null keeps no row [empty]
SELECT id FROM orders WHERE id NOT IN (SELECT order_id FROM payments)

-- NOT IN an empty table keeps nulls too
SELECT id, qty FROM orders WHERE qty NOT IN (SELECT v FROM blanks)

-- IN as a value
SELECT id, qty IN (SELECT v FROM marks) FROM orders

-- EXISTS
SELECT id FROM orders o WHERE EXISTS (SELECT 1 FROM payments p WHERE p.order_id = o.id)

-- NOT EXISTS
SELECT id FROM orders o WHERE NOT EXISTS (SELECT 1 FROM payments p WHERE p.order_id = o.id)

-- NOT EXISTS with an inequality
SELECT id FROM orders a
WHERE NOT EXISTS (SELECT 1 FROM orders b WHERE b.customer = a.customer AND b.price > a.price)

-- EXISTS or something else
SELECT id FROM orders o WHERE paid OR EXISTS (SELECT 1 FROM customers c WHERE c.id = o.customer)

-- Above the average
SELECT id FROM orders WHERE qty > (SELECT AVG(qty) FROM orders)

-- Above the average of its group
SELECT id FROM orders a WHERE weight > (SELECT AVG(weight) FROM orders b WHERE b.product = a.product)

-- A correlated count is zero where nothing matches
SELECT id, (SELECT COUNT(*) FROM payments p WHERE p.order_id = o.id) FROM orders o

-- A value looked up by key
SELECT id, (SELECT name FROM customers c WHERE c.id = o.customer) FROM orders o

-- A subquery of an empty table is null
SELECT id, (SELECT MAX(v) FROM blanks) FROM orders

-- A subquery in HAVING
SELECT product, SUM(qty) FROM orders GROUP BY product HAVING SUM(qty) * 6 > (SELECT SUM(qty) FROM orders)

-- ALL
SELECT id FROM orders WHERE qty >= ALL (SELECT v FROM marks WHERE v IS NOT NULL)

-- ANY
SELECT id FROM orders WHERE qty < ANY (SELECT v FROM marks)

-- LATERAL
SELECT c.id, o.n, o.m FROM customers c, LATERAL (SELECT SUM(qty) AS n, COUNT(*) AS m FROM orders WHERE customer = c.id) o

-- EXCEPT ALL
SELECT v FROM marks EXCEPT ALL SELECT qty FROM orders

-- INTERSECT ALL
SELECT v FROM marks INTERSECT ALL SELECT qty FROM orders
