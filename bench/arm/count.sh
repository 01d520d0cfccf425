#!/usr/bin/env bash
# Counts arm64 instructions under qemu, with the Go twins of internal/simd and with NEON. It needs qemu-user and cc.
#
#   bench/arm/count.sh                    one call of each kernel
#   bench/arm/count.sh predict MODEL DIR  a whole command of subtend, on one thread
set -euo pipefail

root=$(cd "$(dirname "$0")/../.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export GOARCH=arm64 CGO_ENABLED=0
cc -O2 -shared -fPIC -o "$work/plugin.so" "$root/bench/arm/plugin.c"

# count prints how many instructions a program runs, and leaves its output in $work/output.
count() {
  GOMAXPROCS=1 qemu-aarch64 -plugin "$work/plugin.so" -d plugin -D "$work/count" "$@" >"$work/output" &&
    cat "$work/count"
}

row() {
  awk -v name="$1" -v go="$2" -v neon="$3" 'BEGIN { printf "| `%s` | %s | %s | %.1f |\n", name, go, neon, go / neon }'
}

# per_call takes the difference between two numbers of calls, which leaves out the start of the process.
per_call() {
  local calls=4000 run=("$work/simd.test" -test.run - -test.bench "Kernels/^$1\$/$2") few many
  few=$(count "${run[@]}" -test.benchtime 2x)
  many=$(count "${run[@]}" -test.benchtime $((calls + 2))x)
  echo $(((many - few) / calls))
}

kernels() {
  go test -C "$root" -c -o "$work/simd.test" ./internal/simd
  qemu-aarch64 "$work/simd.test" -test.run - -test.bench Kernels//NEON -test.benchtime 1x >"$work/names"
  for name in $(awk -F/ '/^BenchmarkKernels\// { print $2 }' "$work/names"); do
    row "$name" "$(per_call "$name" pure)" "$(per_call "$name" NEON)"
  done
}

# The tag purego would also slow the standard library, so an overlay switches off internal/simd alone.
whole_command() {
  local detect=$root/internal/simd/asm_arm64.go with_twins with_neon
  sed 's/return vector/return pureGo/' "$detect" >"$work/twins.go"
  printf '{"Replace": {"%s": "%s"}}' "$detect" "$work/twins.go" >"$work/overlay.json"
  go build -C "$root" -overlay "$work/overlay.json" -o "$work/twins" ./cmd/subtend
  go build -C "$root" -o "$work/neon" ./cmd/subtend
  with_twins=$(count "$work/twins" "$@")
  mv "$work/output" "$work/expected"
  with_neon=$(count "$work/neon" "$@")
  row "$1" "$with_twins" "$with_neon"
  diff "$work/expected" "$work/output" >&2 || echo "The two outputs differ, as shown above." >&2
}

echo '| Job | Go twins | NEON | Ratio |'
echo '|---|--:|--:|--:|'
if (($# == 0)); then kernels; else whole_command "$@"; fi
