#!/usr/bin/env bash
# Takes every figure of docs/performance.md. Run nothing else meanwhile.
#   ./dev exec benchmarks/all.sh > results.txt
set -euo pipefail
cd "$(dirname "$0")"

section() {
  echo "== $1"
  "${@:2}"
}

section "The machine" python machine.py
section "In memory, text" python race.py --shape text
section "In memory, numeric" python race.py --shape numeric
section "From Parquet to a stored table" python daily.py
section "Composite key" python race.py --shape composite --keys 3000000
section "Long text" python race.py --shape long_text --keys 1000000
section "100 columns" python race.py --shape wide --keys 500000
section "Many nulls" python race.py --shape sparse --keys 1000000
section "1000-row chunks" python race.py --shape text --keys 2000000 --chunk-rows 1000
section "Dictionaries" python race.py --shape dictionary --keys 3000000
section "Skew" python race.py --shape numeric --keys 3000000 --skew
section "A year of commits" python race.py --shape numeric --keys 1000000 --past-days 365
section "Memory" python footprint.py
section "Features, 1000 keys" python features.py --keys 1000
section "Features" python features.py
for threads in 2 1; do
  section "Threads: $threads" bench_merge --keys 10000000 --no-baseline --repeats 5 --threads $threads
done
section "Growth" bench_merge --growth
section "Ten years" python years.py
