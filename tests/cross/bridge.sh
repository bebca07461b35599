#!/usr/bin/env bash
# Passes the virtual meter through a bridge and a broker on loopback. The arguments are the command for wattbench.
set -euo pipefail
work=$(mktemp -d)
started=()
clean_up() {
  kill "${started[@]}" 2>/dev/null || true
  rm -rf "$work"
}
trap clean_up EXIT

port=$((20000 + RANDOM % 10000))
/usr/sbin/mosquitto -p "$port" 2>"$work/broker.log" &
started+=($!)
"$@" simulate --link "$work/meter" --for 1min >/dev/null &
started+=($!)
until [ -e "$work/meter" ] && grep -q ' running' "$work/broker.log"; do
  kill -0 "${started[0]}"
  kill -0 "${started[1]}"
  sleep 0.2
done
"$@" bridge --source "serial:$work/meter" --to "mqtt://127.0.0.1:$port/emon/lab" --for 1min &
started+=($!)
mosquitto_sub -h 127.0.0.1 -p "$port" -t emon/lab/P1 -C 2 -W 30 -v
"$@" watch --source "mqtt://127.0.0.1:$port/emon/lab" --channel P1 --for 4s | grep SIMULATED
