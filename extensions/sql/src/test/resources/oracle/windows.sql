-- Tumbling windows with a null key [append]
SELECT window_start, window_end, product, COUNT(*), SUM(price)
FROM TABLE(TUMBLE(TABLE orders, DESCRIPTOR(ts), INTERVAL '20' MINUTE)) GROUP BY window_start, window_end, product
-- DuckDB:
SELECT window_start, window_end, product, COUNT(*), SUM(price) FROM hop(orders, 20, 20) GROUP BY ALL

-- Tumbling windows without a key [append]
SELECT window_start, MIN(qty), MAX(note), AVG(weight), COUNT(DISTINCT customer)
FROM TABLE(TUMBLE(TABLE orders, DESCRIPTOR(ts), INTERVAL '15' MINUTE)) GROUP BY window_start, window_end
-- DuckDB:
SELECT window_start, MIN(qty), MAX(note), AVG(weight), COUNT(DISTINCT customer) FROM hop(orders, 15, 15) GROUP BY ALL

-- Windows with WHERE and HAVING [append]
SELECT window_end, paid, SUM(qty)
FROM TABLE(TUMBLE(TABLE orders, DESCRIPTOR(ts), INTERVAL '10' MINUTE)) WHERE price > 10
GROUP BY window_start, window_end, paid HAVING COUNT(*) < 2
-- DuckDB:
SELECT window_end, paid, SUM(qty) FROM hop(orders, 10, 10) WHERE price > 10 GROUP BY ALL HAVING COUNT(*) < 2

-- Windows grouped by their start alone [append]
SELECT window_start, COUNT(*) FROM TABLE(TUMBLE(TABLE orders, DESCRIPTOR(ts), INTERVAL '1' HOUR)) GROUP BY window_start
-- DuckDB:
SELECT window_start, COUNT(*) FROM hop(orders, 60, 60) GROUP BY ALL

-- Windows with an offset [append]
SELECT window_start, COUNT(*)
FROM TABLE(TUMBLE(TABLE orders, DESCRIPTOR(ts), INTERVAL '30' MINUTE, INTERVAL '7' MINUTE))
GROUP BY window_start, window_end
-- DuckDB:
SELECT time_bucket(INTERVAL 30 MINUTE, ts, INTERVAL 7 MINUTE), COUNT(*) FROM orders GROUP BY ALL

-- Windows in the GROUP BY clause [append]
SELECT TUMBLE_START(ts, INTERVAL '20' MINUTE), TUMBLE_END(ts, INTERVAL '20' MINUTE), paid, COUNT(*)
FROM orders GROUP BY TUMBLE(ts, INTERVAL '20' MINUTE), paid
-- DuckDB:
SELECT window_start, window_end, paid, COUNT(*) FROM hop(orders, 20, 20) GROUP BY ALL

-- Each row with its windows [append]
SELECT id, window_start, window_end
FROM TABLE(HOP(TABLE orders, DESCRIPTOR(ts), INTERVAL '10' MINUTE, INTERVAL '30' MINUTE))
-- DuckDB:
SELECT id, window_start, window_end FROM hop(orders, 10, 30)

-- Hopping windows [append]
SELECT window_start, window_end, customer, COUNT(*), SUM(qty), MAX(price)
FROM TABLE(HOP(TABLE orders, DESCRIPTOR(ts), INTERVAL '10' MINUTE, INTERVAL '30' MINUTE))
GROUP BY window_start, window_end, customer
-- DuckDB:
SELECT window_start, window_end, customer, COUNT(*), SUM(qty), MAX(price) FROM hop(orders, 10, 30) GROUP BY ALL

-- Hopping windows whose slide does not divide them [append]
SELECT window_start, COUNT(DISTINCT product), COUNT(*) FILTER (WHERE paid)
FROM TABLE(HOP(TABLE orders, DESCRIPTOR(ts), INTERVAL '10' MINUTE, INTERVAL '25' MINUTE))
GROUP BY window_start, window_end
-- DuckDB:
SELECT window_start, COUNT(DISTINCT product), COUNT(*) FILTER (WHERE paid) FROM hop(orders, 10, 25) GROUP BY ALL

-- A filter on the window [append]
SELECT window_start, COUNT(*)
FROM TABLE(HOP(TABLE orders, DESCRIPTOR(ts), INTERVAL '10' MINUTE, INTERVAL '20' MINUTE))
WHERE window_start >= TIMESTAMP '2024-03-01 00:00:00' GROUP BY window_start, window_end
-- DuckDB:
SELECT window_start, COUNT(*) FROM hop(orders, 10, 20) WHERE window_start >= '2024-03-01' GROUP BY ALL

-- Sessions [append]
SELECT customer, window_start, window_end, COUNT(*), SUM(price)
FROM TABLE(SESSION(TABLE orders PARTITION BY customer, DESCRIPTOR(ts), INTERVAL '12' MINUTE))
GROUP BY customer, window_start, window_end
-- DuckDB:
SELECT customer, window_start, window_end, COUNT(*), SUM(price) FROM sessions(orders, customer, 12) GROUP BY ALL

-- Sessions without a key [append]
SELECT window_start, window_end, COUNT(DISTINCT channel)
FROM TABLE(SESSION(TABLE payments, DESCRIPTOR(ts), INTERVAL '5' MINUTE)) GROUP BY window_start, window_end
-- DuckDB:
SELECT window_start, window_end, COUNT(DISTINCT channel) FROM sessions(payments, 0, 5) GROUP BY ALL

-- An aggregate of sessions that merge
SELECT product, COUNT(*), MAX(n)
FROM (SELECT product, COUNT(*) AS n
      FROM TABLE(SESSION(TABLE orders PARTITION BY product, DESCRIPTOR(ts), INTERVAL '8' MINUTE))
      GROUP BY product, window_start, window_end)
GROUP BY product
-- DuckDB:
SELECT product, COUNT(*), MAX(n)
FROM (SELECT product, window_start, COUNT(*) AS n FROM sessions(orders, product, 8) GROUP BY ALL) GROUP BY ALL

-- Windows of windows [append]
WITH small AS (
  SELECT window_time AS ts, COUNT(*) AS n FROM TABLE(TUMBLE(TABLE orders, DESCRIPTOR(ts), INTERVAL '5' MINUTE))
  GROUP BY window_start, window_end, window_time)
SELECT window_start, MAX(n), SUM(n) FROM TABLE(TUMBLE(TABLE small, DESCRIPTOR(ts), INTERVAL '30' MINUTE))
GROUP BY window_start, window_end
-- DuckDB:
SELECT time_bucket(INTERVAL 30 MINUTE, window_start), MAX(n), SUM(n)
FROM (SELECT window_start, COUNT(*) AS n FROM hop(orders, 5, 5) GROUP BY ALL) GROUP BY ALL

-- The top of each window
SELECT window_start, product, n
FROM (SELECT window_start, product, COUNT(*) AS n
      FROM TABLE(TUMBLE(TABLE orders, DESCRIPTOR(ts), INTERVAL '30' MINUTE)) GROUP BY window_start, window_end, product)
QUALIFY ROW_NUMBER() OVER (PARTITION BY window_start ORDER BY n DESC, product) <= 2
-- DuckDB:
SELECT window_start, product, n FROM (SELECT window_start, product, COUNT(*) AS n FROM hop(orders, 30, 30) GROUP BY ALL)
QUALIFY ROW_NUMBER() OVER (PARTITION BY window_start ORDER BY n DESC, product) <= 2

-- A join of windows
SELECT o.window_start, o.n, p.window_start, p.n
FROM (SELECT window_start, COUNT(*) AS n FROM TABLE(TUMBLE(TABLE orders, DESCRIPTOR(ts), INTERVAL '5' MINUTE))
      GROUP BY window_start, window_end) o
FULL JOIN (SELECT window_start, COUNT(*) AS n FROM TABLE(TUMBLE(TABLE payments, DESCRIPTOR(ts), INTERVAL '5' MINUTE))
      GROUP BY window_start, window_end) p ON o.window_start = p.window_start
-- DuckDB:
SELECT o.window_start, o.n, p.window_start, p.n
FROM (SELECT window_start, COUNT(*) AS n FROM hop(orders, 5, 5) GROUP BY ALL) o
FULL JOIN (SELECT window_start, COUNT(*) AS n FROM hop(payments, 5, 5) GROUP BY ALL) p ON o.window_start = p.window_start

-- Windows of a view [append]
SELECT window_start, SUM(total) FROM TABLE(TUMBLE(TABLE paid_orders, DESCRIPTOR(ts), INTERVAL '30' MINUTE))
GROUP BY window_start, window_end
-- DuckDB:
SELECT window_start, SUM(total) FROM hop(paid_orders, 30, 30) GROUP BY ALL

-- Windows of a union [append]
WITH money AS (SELECT ts, price AS amount FROM orders UNION ALL SELECT ts, -amount FROM payments)
SELECT window_start, SUM(amount) FROM TABLE(TUMBLE(TABLE money, DESCRIPTOR(ts), INTERVAL '20' MINUTE))
GROUP BY window_start, window_end
-- DuckDB:
WITH money AS (SELECT ts, price AS amount FROM orders UNION ALL SELECT ts, -amount FROM payments)
SELECT time_bucket(INTERVAL 20 MINUTE, ts), SUM(amount) FROM money GROUP BY ALL

-- Windows after a static join [append]
WITH sold AS (SELECT ts, category, qty FROM orders JOIN products ON product = name)
SELECT window_start, category, SUM(qty) FROM TABLE(TUMBLE(TABLE sold, DESCRIPTOR(ts), INTERVAL '30' MINUTE))
GROUP BY window_start, window_end, category
-- DuckDB:
SELECT window_start, category, SUM(qty) FROM hop(orders, 30, 30) JOIN products ON product = name GROUP BY ALL

-- Windows after an interval join
WITH settled AS (
  SELECT o.ts, p.amount FROM orders o JOIN payments p
    ON o.id = p.order_id AND p.ts BETWEEN o.ts AND o.ts + INTERVAL '15' MINUTE)
SELECT window_start, SUM(amount) FROM TABLE(TUMBLE(TABLE settled, DESCRIPTOR(ts), INTERVAL '20' MINUTE))
GROUP BY window_start, window_end
-- DuckDB:
SELECT window_start, SUM(amount) FROM hop(orders, 20, 20) o JOIN payments p
  ON o.id = p.order_id AND p.ts BETWEEN o.ts AND o.ts + INTERVAL '15' MINUTE GROUP BY ALL

-- Windows over a time without a watermark, where a null time is in none
SELECT window_start, city, COUNT(*) FROM TABLE(TUMBLE(TABLE visits, DESCRIPTOR(seen), INTERVAL '6' HOUR))
GROUP BY window_start, window_end, city
-- DuckDB:
SELECT time_bucket(INTERVAL 6 HOUR, seen), address.city, COUNT(*) FROM visits WHERE seen IS NOT NULL GROUP BY ALL

-- Windows of no rows [append] [empty]
WITH nobody AS (SELECT * FROM orders WHERE id < 0)
SELECT window_start, COUNT(*) FROM TABLE(TUMBLE(TABLE nobody, DESCRIPTOR(ts), INTERVAL '1' HOUR))
GROUP BY window_start, window_end
-- DuckDB:
SELECT window_start, COUNT(*) FROM hop(orders, 60, 60) WHERE id < 0 GROUP BY ALL
