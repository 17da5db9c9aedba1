-- Columns [append]
SELECT id AS number, upper(product), coalesce(qty, 0) * price, CASE WHEN paid THEN 'yes' ELSE 'no' END
FROM orders WHERE qty BETWEEN 1 AND 5 OR note IS NULL

-- Nested rows [append]
SELECT id, device.os, device.version, device.version + 1 FROM visits

-- Explode [append]
SELECT id, unnest(tags) FROM orders

-- Groups
SELECT product, qty > 2, count(*), sum(price), count(DISTINCT customer), sum(qty) / count(qty)
FROM orders GROUP BY ALL HAVING count(*) < 6

-- One group
SELECT max(v), avg(v) FROM marks

-- Hopping windows [append]
SELECT paid, window_start, window_end, sum(qty) FROM hop(orders, 10, 30) GROUP BY ALL

-- A full join by name
SELECT id, qty, channel FROM orders FULL JOIN (SELECT order_id AS id, channel FROM payments) USING (id)

-- A join by the frames' columns
SELECT o.id, p.id FROM orders o LEFT JOIN payments p ON o.id = p.order_id WHERE o.qty > 0

-- An interval join [append]
SELECT o.id, p.* FROM orders o LEFT JOIN payments p ON o.id = order_id AND p.ts BETWEEN o.ts AND o.ts + INTERVAL 10 MINUTE

-- A join with itself
SELECT k, a.v, b.v FROM marks a RIGHT JOIN marks b USING (k)

-- An anti join
SELECT id FROM orders o WHERE NOT EXISTS (SELECT 1 FROM payments WHERE order_id = o.id)

-- A static join [append]
SELECT id, category FROM orders JOIN products ON product = name

-- Distinct rows of a union
SELECT k, v FROM marks UNION SELECT product, qty FROM orders

-- Duplicates without a watermark
SELECT k, min(v) FROM marks WHERE v IS NOT NULL GROUP BY k

-- The first rows
SELECT id FROM orders ORDER BY qty NULLS FIRST, id DESC LIMIT 14

-- The top of each group
SELECT id FROM orders QUALIFY row_number() OVER (PARTITION BY product ORDER BY price DESC, id) <= 2
