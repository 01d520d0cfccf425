#!/usr/bin/env bash
# Evaluates the default on the public sets, and prints the row of each table.
#
#   bench/accuracy.sh SUBTEND [PATTERN [OPTION...]]
#
# PATTERN picks sets by name, and the options, such as --adapt all, go to every eval.
set -euo pipefail
program=$1 pattern=${2:-.} extra=("${@:3}")
data=${SUBTEND_DATA:-$(dirname "$0")/../../shared/data}
muse='subject{subject}/session{session}/*.csv'
TIMEFORMAT='  %U + %S CPU seconds'

run() {
  [[ $1 =~ $pattern ]] || return 0
  echo "$1"
  time "$program" eval "$data/$1" "${@:2}" "${extra[@]}" 2>&1 | grep -E -A1 '^(#|subtend:)' || true
}

run asl-radar
run mhomeges
run mhomeges-points/gestures --paths '{subject}/{label}_*.csv'
run range-doppler --var DS1 --axes channel,doppler,range,time --split by:block
run acconeer --split by:session
run sonar --split by:fold -p 'iq | auto'
run avletters
run eth80 --split given:split
run hdm05 --split given:split
run wand --paths '{label}.*.csv'
run myo --paths '{subject}-{session}/*.txt' --label 9 --window 50 --hop 200 --within subject --split by:session
run ssvep/covs.npy --labels "$data/ssvep/index.csv"
run muse/P300 --paths "$muse" --epoch 0:0.8 --events 1=other,2=target --channels TP9,AF7,AF8,TP10 --split by:session
run muse/SSVEP --paths "$muse" --epoch 1:3 --events 1=30Hz,2=20Hz
run imagery --var data --labels-var label --rate 250
run physionet --epoch 0.5:3.5 --events T1=fists,T2=feet --split by:recording
for name in $(cut -d, -f1 "$data/uea/peers.csv" | grep -vx -e set -e mean); do
  run "uea/$name"
done
