# shellcheck shell=bash
# Sourced by .ci/run: times each stage, and keeps the cores busy with those that can run aside.

logs=$(mktemp -d)
declare -A background

stop_stages() {
  local leader
  for leader in "${background[@]}"; do kill -- "-$leader" 2>/dev/null || true; done
  rm -rf "$logs"
}
trap stop_stages EXIT

stage() {
  local start=$SECONDS status=0
  "$@" || status=$?
  echo "== $*: status $status after $((SECONDS - start)) s"
  return "$status"
}

# At the lowest priority, so that it takes only what the other stages leave.
in_background() {
  # In a process group of its own, which can be stopped whole.
  set -m
  stage nice -n 19 "$1" >"$logs/${1##*/}" 2>&1 </dev/null &
  set +m
  background[${1##*/}]=$!
}

finish_stages() {
  local name status=0
  for name in "${!background[@]}"; do
    wait "${background[$name]}" || status=1
    unset "background[$name]"
    cat "$logs/$name"
  done
  echo "== all stages: status $status after $SECONDS s"
  return "$status"
}
