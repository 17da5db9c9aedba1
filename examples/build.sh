# Sourced by the run scripts, which set $root to the checkout.

java=${JAVA_HOME:+$JAVA_HOME/bin/}java

# is_built MODULE: whether the module's classpath was made in this checkout, after the last edit.
is_built() {
  local classpath=$root/$1/target/classpath
  [ -f "$classpath" ] && [ "$(cat "$classpath.root" 2>/dev/null)" = "$root" ] &&
    [ -z "$(find "$root" \( -name target -o -name .git \) -prune -o \
      \( -name pom.xml -o -path '*/src/main/*' \) -newer "$classpath.root" -print -quit)" ]
}

# build MODULE...: compiles what is out of date, and lists each module's jars in target/classpath.
# $profile may name a Maven profile.
build() (
  mkdir -p "$root/target"
  # Instances that are started together must not compile over each other.
  exec 9>"$root/target/build.lock"
  if command -v flock >/dev/null; then flock 9; fi

  stale=
  for module in "$@"; do is_built "$module" || stale=$stale,$module; done
  [ -n "$stale" ] || return 0
  command -v mvn >/dev/null || { echo "Building needs Maven: put mvn on the PATH." >&2; return 1; }

  echo "Building (the first time, this downloads the dependencies)..." >&2
  cd "$root"
  printf %s "$root" >target/build.started
  mvn --batch-mode --quiet -Dquick ${profile:+"-P$profile"} --projects "${stale#,}" --also-make \
    compile dependency:build-classpath -DincludeScope=runtime -Dmdep.outputFile=target/classpath \
    >target/build.log 2>&1 </dev/null || { cat target/build.log >&2; return 1; }
  for module in "$@"; do cp -p target/build.started "$module/target/classpath.root"; done
)

# classpath MODULE
classpath() {
  echo "$root/$1/target/classes:$(cat "$root/$1/target/classpath")"
}
