-- All columns [append]
SELECT * FROM orders

-- Arithmetic with nulls [append]
SELECT id, qty + 1, qty * customer, -qty, qty - customer, MOD(qty, 3), qty % 2 FROM orders

-- Division of whole numbers [append]
SELECT id, qty / 2, -qty / 3, id / NULLIF(qty, 0), DIV(qty, 2) FROM orders

-- A comparison with null keeps no row [append]
SELECT id FROM orders WHERE qty > 3 OR NOT (qty > 3)

-- Three-valued AND, OR and NOT [append]
SELECT id, paid AND qty > 2, paid OR qty > 2, NOT paid FROM orders

-- Tests for truth [append]
SELECT id, paid IS TRUE, paid IS NOT TRUE, paid IS FALSE, paid IS NOT FALSE, paid IS NULL FROM orders

-- IS DISTINCT FROM [append]
SELECT id, qty IS DISTINCT FROM customer, qty IS NOT DISTINCT FROM customer FROM orders

-- IN with a null in the list [append]
SELECT id, qty IN (1, 2, NULL), qty NOT IN (1, 2, NULL), product IN ('tea', 'coffee') FROM orders

-- NOT IN with a null in the list keeps no row [append] [empty]
SELECT id FROM orders WHERE qty NOT IN (1, NULL)

-- A long IN list [append]
SELECT id FROM orders
WHERE id IN (1, 2, 3, 5, 8, 13, 21, 34, 55, 4, 9, 16, 25, 36, 49, 7, 14, 28, 35, 42, 56, 11, 22, 33)

-- BETWEEN [append]
SELECT id, price NOT BETWEEN 10 AND 50.5 FROM orders WHERE qty BETWEEN 0 AND 5

-- CASE with conditions, whose texts differ in length [append]
SELECT id, CASE WHEN qty > 5 THEN 'many' WHEN qty > 0 THEN 'few' WHEN qty IS NULL THEN 'unknown' END
FROM orders

-- CASE on a value [append]
SELECT id, CASE product WHEN 'tea' THEN 1 WHEN 'coffee' THEN 2.5 ELSE qty END FROM orders

-- CASE guards a division [append]
SELECT id, CASE WHEN qty <> 0 THEN MOD(100, qty) ELSE -1 END FROM orders

-- COALESCE and NULLIF [append]
SELECT id, COALESCE(note, product, 'none'), NULLIF(qty, 2), COALESCE(price, qty, 0) FROM orders

-- GREATEST and LEAST skip nulls [append]
SELECT id, GREATEST(qty, customer, 2), LEAST(qty, customer) FROM orders

-- Case and length of text [append]
SELECT id, UPPER(product), LOWER(note), CHAR_LENGTH(product), LENGTH(note) FROM orders

-- Parts of text [append]
SELECT id, SUBSTRING(product FROM 2 FOR 3), SUBSTRING(note, 3), LEFT(product, 2), RIGHT(product, 3),
  POSITION('e' IN product), SPLIT_PART(note, ' ', 2)
FROM orders

-- Joining text [append]
SELECT id, product || '/' || note, CONCAT(product, '-', note), CONCAT_WS(',', product, note) FROM orders

-- Trimming, padding and replacing [append]
SELECT id, TRIM(note), LTRIM(note), RTRIM(note), TRIM(LEADING 't' FROM product),
  REPLACE(note, 'a', 'AA'), LPAD(product, 6, '*'), RPAD(product, 4, '.'), REVERSE(product), REPEAT(product, 2)
FROM orders

-- LIKE [append]
SELECT id, product LIKE 't%', product NOT LIKE '_o%', note LIKE '%!%%' ESCAPE '!', note ILIKE '%RUSH%'
FROM orders

-- Regular expressions [append]
SELECT id, REGEXP_REPLACE(product, '[aeiou]', '_', 'g'), REGEXP_MATCHES(note, '[0-9]+') FROM orders

-- Text outside ASCII, and a quote [append]
SELECT id, note || ' ✓' FROM orders WHERE note IN ('größe 東京', 'it''s late')

-- Trailing spaces count [append]
SELECT id, note = ' rush', note = ' rush ', note < 'gift', note = '' FROM orders

-- Rounding [append]
SELECT id, ROUND(price), ROUND(price, 1), FLOOR(price), CEIL(price), ROUND(weight, 1), FLOOR(weight),
  ABS(qty), SIGN(qty)
FROM orders

-- Powers and logarithms [append]
SELECT id, POWER(qty, 2), SQRT(ABS(weight)), LN(id + 1), LOG10(id + 1), EXP(weight / 10), SIN(weight)
FROM orders

-- Decimals stay exact [append]
SELECT id, price * qty, price + 0.005, price * price, price - 0.1 - 0.2, price * 1000000000000.01 FROM orders

-- Decimals equal whatever their scale [append]
SELECT id FROM orders WHERE price = 20.0 OR price = 0.100

-- Dividing decimals [append]
SELECT id, ROUND(price / 7, 4), ROUND(100.0 / NULLIF(price, 0), 3) FROM orders

-- Casts to text and back [append]
SELECT id, CAST(qty AS VARCHAR), CAST(price AS VARCHAR), CAST(CAST(id AS VARCHAR) AS INT),
  CAST(due AS VARCHAR), CAST(ts AS VARCHAR)
FROM orders

-- Casts between numbers round [append]
SELECT id, CAST(price AS DECIMAL(8, 1)), CAST(price AS INT), CAST(qty AS DOUBLE), CAST(price AS DOUBLE)
FROM orders

-- TRY_CAST [append]
SELECT id, TRY_CAST(note AS INT) FROM orders

-- Parts of a time [append]
SELECT id, EXTRACT(YEAR FROM ts), EXTRACT(MONTH FROM due), EXTRACT(DAY FROM due), EXTRACT(HOUR FROM ts),
  EXTRACT(MINUTE FROM ts), EXTRACT(QUARTER FROM due), EXTRACT(DOY FROM due), EXTRACT(WEEK FROM due)
FROM orders

-- Days of the week [append]
SELECT id, EXTRACT(DOW FROM due), EXTRACT(ISODOW FROM due), DAYNAME(due), MONTHNAME(due) FROM orders

-- Adding intervals [append]
SELECT id, ts + INTERVAL '90' MINUTE, ts - INTERVAL '1' DAY, ts + INTERVAL '1000' SECOND, ts + INTERVAL '2 weeks',
  CAST(due + INTERVAL '1' MONTH AS DATE) FROM orders

-- Truncating times [append]
SELECT id, DATE_TRUNC('hour', ts), CAST(DATE_TRUNC('month', due) AS DATE), CAST(DATE_TRUNC('week', due) AS DATE),
  CAST(ts AS DATE)
FROM orders

-- Comparing times with literals [append]
SELECT id FROM orders WHERE ts >= TIMESTAMP '2024-03-01 00:00:00' AND due < DATE '2024-03-01'

-- Comparing times with text [append]
SELECT id FROM orders WHERE ts < '2024-03-01 00:10:00' AND due >= '2024-02-01'

-- Differences of times [append]
SELECT id, DATE_DIFF('day', due, CAST(ts AS DATE)), DATE_DIFF('hour', TIMESTAMP '2024-02-29 20:30:00', ts)
FROM orders

-- Formatting times [append]
SELECT id, STRFTIME(ts, '%Y/%m/%d %H:%M'), STRFTIME(due, '%b %d') FROM orders

-- An instant in UTC [append]
SELECT id, seen, CAST(seen AS TIMESTAMP), EXTRACT(HOUR FROM seen) FROM visits

-- An instant across the start of summer time [append] [zone America/New_York]
SELECT id, seen, CAST(seen AS TIMESTAMP), CAST(seen AS DATE), EXTRACT(HOUR FROM seen) FROM visits

-- An instant against a local literal [append] [zone Asia/Kolkata]
SELECT id FROM visits WHERE seen < TIMESTAMP '2024-03-10 12:00:00'

-- Counts by local day [zone America/Los_Angeles]
SELECT CAST(seen AS DATE), COUNT(*), MIN(seen) FROM visits GROUP BY CAST(seen AS DATE)

-- A column from a JSON path [append]
SELECT id, city FROM visits WHERE city <> 'Oslo' OR city IS NULL
-- DuckDB:
SELECT id, address.city FROM visits WHERE address.city <> 'Oslo' OR address.city IS NULL

-- Fields of a nested row [append]
SELECT v.id, v.device.os, v.device.version + 1 FROM visits v

-- JSON in text [append]
SELECT id, JSON_VALUE(extra, '$.plan.name') FROM visits
-- DuckDB:
SELECT id, extra ->> '$.plan.name' FROM visits

-- Elements of an array [append]
SELECT id, tags[1], tags[3], CARDINALITY(tags) FROM orders
-- DuckDB:
SELECT id, tags[1], tags[3], len(tags) FROM orders

-- UNNEST [append]
SELECT id, tag FROM orders CROSS JOIN UNNEST(tags) AS t (tag)

-- UNNEST with ordinality [append]
SELECT id, tag, n FROM orders, UNNEST(tags) WITH ORDINALITY AS t (tag, n)

-- UNNEST that keeps rows without elements [append]
SELECT id, tag FROM orders LEFT JOIN UNNEST(tags) AS t (tag) ON TRUE

-- Counting the elements of arrays
SELECT tag, COUNT(*), SUM(qty) FROM orders, UNNEST(tags) AS t (tag) GROUP BY tag

-- User-defined functions [append]
SELECT id, initial(product), with_tax(price, 20) FROM orders

-- A user-defined function as a group
SELECT initial(product), COUNT(*) FROM orders GROUP BY initial(product)

-- Names in any case, and quoted [append]
SELECT ID AS "Order Id", Orders.Qty FROM ORDERS WHERE "qty" > 1

-- A filter of an upsert table
SELECT id, name, credit FROM customers WHERE credit > 40

-- A projection of an upsert table without its key
SELECT region FROM customers

-- An empty table [append] [empty]
SELECT k, v + 1 FROM blanks

-- A filter that is never true [append] [empty]
SELECT id FROM orders WHERE 1 = 0

-- characters outside the basic plane count once and sort last [append]
SELECT LENGTH(e), SUBSTRING(e, 2, 1), POSITION('b' IN e), LEFT(e, 2), RIGHT(e, qty), LPAD(e, 12, '😀*'),
  e > 'a' || CHR(65533), LEFT(e, -1), RIGHT(e, -2), SUBSTR(e, -2), e || 'É' ILIKE '%é'
FROM (SELECT 'a😀b' || product AS e, qty FROM orders)

-- NaN equals itself and is greatest [append]
SELECT n > weight, n = n * 2, n <> n * 2, weight >= n, ROUND(n, 1) = n, ROUND(weight, 1), -0e0 * weight = 0
FROM (SELECT weight, weight * 0 / 0 AS n FROM orders)

-- casts of times and truths to text and back [append]
SELECT CAST(paid AS VARCHAR), CAST(ts + INTERVAL '0.25' SECOND AS VARCHAR), TRY_CAST(note AS TIMESTAMP),
  CAST(REPLACE(CAST(ts AS VARCHAR), ' ', 'T') AS TIMESTAMP)
FROM orders
-- DuckDB:
SELECT CAST(paid AS VARCHAR), CAST(ts + INTERVAL 250 MILLISECOND AS VARCHAR), TRY_CAST(note AS TIMESTAMP), ts
FROM orders

-- a time of day as text keeps its milliseconds [append]
SELECT CAST(CAST(ts + INTERVAL '0.25' SECOND AS TIME) AS VARCHAR), CAST(CAST(ts AS TIME) AS VARCHAR),
  CAST(TIME '01:02:03.045' AS VARCHAR)
FROM orders
-- DuckDB:
SELECT CAST(CAST(ts + INTERVAL 250 MILLISECOND AS TIME) AS VARCHAR), CAST(CAST(ts AS TIME) AS VARCHAR),
  CAST(TIME '01:02:03.045' AS VARCHAR)
FROM orders

-- Java's spellings of numbers are not SQL's [append]
SELECT TRY_CAST(n || 'd' AS DOUBLE), TRY_CAST(n || '.F ' AS REAL), TRY_CAST('0x' || n || 'p1' AS DOUBLE),
  TRY_CAST(' ' || n || 'e1' AS DOUBLE), TRY_CAST('1d' AS DOUBLE), CAST('Infinity' AS DOUBLE) > qty
FROM (SELECT qty, CAST(qty AS VARCHAR) AS n FROM orders)

-- an instant's parts and last day [append] [zone America/New_York]
SELECT date_part('hour', i), LAST_DAY(i) FROM (SELECT to_timestamp(1709200000 + id * 3600) AS i FROM orders)

-- literals and names that look like Java stay text [append]
SELECT product || '"); throw null; //' AS "a""; /* \u000a", product || '\u0022 + 1 + \u0022\', note LIKE '*/\u0022%'
FROM orders

-- months are added to an instant by its zone's calendar [append] [zone America/New_York]
SELECT i + INTERVAL '1' MONTH, i - INTERVAL '1' YEAR, INTERVAL '2' MONTH + i, EXTRACT(EPOCH FROM i),
  date_part('epoch', i)
FROM (SELECT to_timestamp(1709200000 + id * 3600) AS i FROM orders)

-- a time's text as a date, and text cut to a length [append]
SELECT CAST(CAST(ts AS VARCHAR) AS DATE), CAST('a😀' || product AS VARCHAR(2)), OVERLAY('a😀' || product PLACING 'xy' FROM 2 FOR 1)
FROM orders
-- DuckDB:
SELECT CAST(ts AS DATE), LEFT('a😀' || product, 2), 'axy' || product FROM orders

-- other dialects' functions see an instant in the session's zone [append] [zone America/New_York]
SELECT TO_CHAR(i, 'DD HH24'), FORMAT_TIMESTAMP('%d %H', i), TIMESTAMP_TRUNC(i, DAY), DATE_TRUNC(i, MONTH),
  TRY_CAST(CAST(ts AS VARCHAR) AS TIMESTAMP WITH LOCAL TIME ZONE), TRY_CAST(note AS TIMESTAMP WITH LOCAL TIME ZONE),
  TRY_CAST(i AS DATE)
FROM (SELECT *, to_timestamp(1709200000 + id * 3600) AS i FROM orders)
-- DuckDB:
SELECT strftime(i, '%d %H'), strftime(i, '%d %H'), date_trunc('day', i), date_trunc('month', i),
  CAST(ts AS TIMESTAMPTZ), NULL, CAST(i AS DATE)
FROM (SELECT *, to_timestamp(1709200000 + id * 3600) AS i FROM orders)

-- a cast in a subquery keeps its scale as text [append]
SELECT CAST(d AS VARCHAR), TRY_CAST(d AS VARCHAR), CONCAT(d, 'x'), CAST(f AS VARCHAR), CAST(seven AS VARCHAR)
FROM (SELECT CAST(CAST(id AS INT) AS DECIMAL(14, 2)) AS d, CAST(CAST(id AS SMALLINT) AS DOUBLE) AS f,
  CAST(7 AS DECIMAL(5, 2)) AS seven FROM orders)
WHERE CAST(d AS VARCHAR) LIKE '%.00'

-- text that meets a date is read as a date [append]
SELECT d = '2024-01-02 10:00:00', d < '2024-01-02 10:00:00', d IN ('2024-01-02 10:00:00', '2024-01-03'),
  d BETWEEN '2024-01-02 10:00:00' AND '2024-01-03 10:00:00', d < TIMESTAMP '2024-01-02 10:00:00'
FROM (SELECT CASE id % 3 WHEN 0 THEN DATE '2024-01-01' WHEN 1 THEN DATE '2024-01-02' ELSE DATE '2024-01-03' END AS d FROM orders)
