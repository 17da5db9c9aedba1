-- Delays by origin
select origin, count(*) as flights, sum(delay), round(avg(delay), 2) as avg_delay from flights group by origin

-- The ten busiest airports
select origin, count(*) n from flights group by 1 order by n desc, origin limit 10

-- Flights by state
select a.state, count(*) from flights f join airports a on f.origin = a.iata group by a.state

-- The share of late flights
select origin, round(100.0 * sum(case when delay > 15 then 1 else 0 end) / count(*), 1) as late_percent
from flights group by origin having count(*) >= 50

-- The same with a cast and FILTER
select origin, count(*) filter (where delay > 15)::double / count(*) as late, avg((delay <= 0)::int) as on_time
from flights where origin != 'ORD' group by origin

-- Flights by day
select date::date as day, count(*) as count, max(delay) as max from flights group by day

-- Delays by month and hour
select date_trunc('month', date)::date as month, extract(hour from date) as hour, avg(delay)
from flights group by 1, 2

-- Months as text
select strftime(date, '%Y-%m') as month, year(date) as year, count(distinct origin) from flights group by 1, 2

-- One week's long flights [append]
select date, origin || '-' || destination as route, distance from flights
where date >= '2001-02-01' and date < date '2001-02-01' + interval '7 days' and distance > 2000

-- Buckets of distance
select floor(distance / 500) * 500 as bucket, count(*), stddev(delay) from flights group by bucket

-- Routes between states
select o.state, d.state, count(*) from flights
join airports o on o.iata = origin join airports d on d.iata = destination
where o.state <> d.state group by 1, 2 order by 3 desc, 1, 2 limit 15

-- Routes in either direction
select least(origin, destination) a, greatest(origin, destination) b, count(*) from flights
group by a, b having count(*) > 15

-- The worst flight of each origin
select origin, destination, delay from flights
qualify row_number() over (partition by origin order by delay desc, date, destination) = 1

-- Origins worse than the average
with by_origin as (select origin, avg(delay) as delay, count(*) as n from flights group by origin)
select origin, delay from by_origin where n > 30 and delay > (select avg(delay) from flights)

-- Airports with no departure
select iata, name from airports a
where state = 'HI' and not exists (select * from flights f where f.origin = a.iata)

-- Airports by name [append]
select iata, upper(city), length(name) from airports where name ilike '%international%' and latitude > 45

-- Arrivals against departures
select coalesce(origin, destination), coalesce(d.n, 0) - coalesce(a.n, 0)
from (select origin, count(*) n from flights group by 1) d
full outer join (select destination, count(*) n from flights group by 1) a on origin = destination

-- Onward flights within six hours [append]
select a.date, a.origin, a.destination, b.destination from flights a left join flights b
  on b.origin = a.destination and b.date between a.date and a.date + interval '6' hour

-- Daily windows [append]
select window_start, count(*), sum(delay) from table(tumble(table flights, descriptor(date), interval '1' day))
group by window_start, window_end
-- DuckDB:
select date_trunc('day', date)::timestamp, count(*), sum(delay) from flights group by 1

-- Earthquakes by network and hour [append]
select net, window_start, count(*), max(mag) from table(tumble(table quakes, descriptor(time), interval '1' hour))
group by net, window_start, window_end
-- DuckDB:
select net, date_trunc('hour', time), count(*), max(mag) from quakes group by all

-- Earthquakes by alert, which is mostly null
select alert, count(*), count(felt), avg(coordinates[3]) as depth from quakes group by alert

-- Delays by weekday
select dayname(date) as weekday, median(delay), quantile_cont(delay, 0.9) from flights group by all

-- Distance and delay
select corr(distance, delay), covar_pop(distance, delay), count_if(delay > 60) from flights

-- Each origin's share
select origin, round(count(*) * 100.0 / sum(count(*)) over (), 2) as percent from flights group by origin
