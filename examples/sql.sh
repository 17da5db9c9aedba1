# Sourced by examples/run. Loading classes is most of a short query's time, so it maps them from an
# archive, which is made once for each set of libraries.

# run_sql ARGUMENT...
run_sql() {
  local target=$root/examples/target libraries= own= entry entries
  IFS=: read -ra entries <<<"$(classpath examples)"
  # An archive can hold only the jars at the start of the class path.
  for entry in "${entries[@]}"; do
    if [[ $entry == "$root"/* ]]; then own=$own:$entry; else libraries=$libraries:$entry; fi
  done
  libraries=${libraries#:}
  local terminal=false
  if [ -t 1 ]; then terminal=true; fi
  local main=(--enable-native-access=ALL-UNNAMED -Xlog:disable -Dmillrace.terminal=$terminal
    -Dorg.slf4j.simpleLogger.defaultLogLevel=off
    -Dorg.slf4j.simpleLogger.log.org.apache.kafka=off -cp "$libraries$own" io.millrace.examples.Main)

  if [ "$(cat "$target/sql.libraries" 2>/dev/null)" != "$libraries" ]; then
    local work
    work=$(mktemp -d "$target/sql.XXXXXX")
    printf 'k,v\na,1\n' >"$work/t.csv"
    # Without the archive, queries only start more slowly.
    { "$java" -XX:TieredStopAtLevel=1 -XX:DumpLoadedClassList="$work/classes" "${main[@]}" sql \
        --table "t(k VARCHAR, v INT)=$work/t.csv" \
        "SELECT upper(a.k), round(avg(a.v), 1) FROM t a JOIN t b USING (k) WHERE a.v > 0 GROUP BY 1 ORDER BY 2 LIMIT 1" &&
      "$java" -Xshare:dump -XX:SharedClassListFile="$work/classes" \
        -XX:SharedArchiveFile="$work/sql.jsa" -cp "$libraries" &&
      mv -f "$work/sql.jsa" "$target/sql.jsa"; } >/dev/null 2>&1 </dev/null || true
    printf %s "$libraries" >"$target/sql.libraries"
    rm -rf "$work"
  fi

  # shellcheck disable=SC2086
  exec "$java" -XX:SharedArchiveFile="$target/sql.jsa" -XX:MaxRAMPercentage=60 \
    ${JAVA_OPTS:--XX:+UseParallelGC} "${main[@]}" "$@"
}
