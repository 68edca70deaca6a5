#!/usr/bin/env bash
# Usage: simulate.sh FIRST_SEED SEEDS [TEST FLAGS...]
# Runs seeds of the whole-system simulation, with a process for each core. One process on several cores is slower,
# since its goroutines take turns. Then prints how often each check applied, and how often it was excused.
set -euo pipefail
cd "$(dirname "$0")/../internal/systemtest"

first=$1 end=$(($1 + $2)) cores=$(getconf _NPROCESSORS_ONLN)
each=$((($2 + cores - 1) / cores))
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
go test -c -o "$scratch/test" .

for ((seed = first; seed < end; seed += each)); do
	echo "-seed=$seed -seeds=$((end - seed < each ? end - seed : each))"
done | GOMAXPROCS=1 xargs -L 1 -P "$cores" "$scratch/test" -test.run TestTheSafetyRulesHold -tallies "$scratch" "${@:3}"
"$scratch/test" -test.run TestEveryCheckApplies -tallies "$scratch"
echo "seeds $first to $((end - 1)): no rule was broken, apart from any known faults above"
