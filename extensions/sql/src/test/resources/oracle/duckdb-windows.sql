-- Windows for DuckDB, over a table's column ts. Lengths are in minutes.

CREATE MACRO hop(source, slide, size) AS TABLE
SELECT *, window_start + to_minutes(size) AS window_end
FROM (SELECT t.*, time_bucket(to_minutes(slide), ts, TIMESTAMP '1970-01-01') - to_minutes(slide * back) AS window_start
      FROM query_table(source) t, range(size) r (back))
WHERE ts < window_start + to_minutes(size);

CREATE MACRO sessions(source, owner, gap) AS TABLE
SELECT *, MIN(ts) OVER (PARTITION BY who, visit) AS window_start,
  MAX(ts) OVER (PARTITION BY who, visit) + to_minutes(gap) AS window_end
FROM (SELECT *, COUNT(*) FILTER (WHERE ts >= previous + to_minutes(gap)) OVER (PARTITION BY who ORDER BY ts) AS visit
      FROM (SELECT *, owner AS who, LAG(ts) OVER (PARTITION BY owner ORDER BY ts) AS previous FROM query_table(source)));
