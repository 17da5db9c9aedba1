# Sourced by the scripts beside it, which set $root to the checkout.

release=2806df7
released=$root/target/released-$release
java=${JAVA_HOME:+$JAVA_HOME/bin/}java
javac=${JAVA_HOME:+$JAVA_HOME/bin/}javac

# Builds the released commit once, under target/. The tests' jars are listed too, for DuckDB.
build_released() {
  [ ! -f "$released/built" ] || return 0
  echo "Building $release..." >&2
  mkdir -p "$released"
  git -C "$root" archive "$release" | tar -x -C "$released"
  (cd "$released" && mvn --batch-mode --quiet -Dquick --projects examples --also-make \
    compile dependency:build-classpath -Dmdep.outputFile=target/classpath >&2 </dev/null)
  touch "$released/built"
}

released_classpath() {
  echo "$released/examples/target/classes:$(cat "$released/examples/target/classpath")"
}
