#!/usr/bin/env bash
# Runs as root inside the guest of scripts/test-vm, once on each boot. Lines that start with HOST: ask the host to act.
set -Eeuo pipefail
trap 'journalctl -u wattbenchd -u wattbench-peer -n 40 --no-pager -o cat; echo "FAILED at line $LINENO: $BASH_COMMAND"' ERR
cd /

member() { runuser -u alice -- "$@"; }
sql() { runuser -u wattbenchd -- sqlite3 -readonly -cmd '.timeout 10000' /var/lib/wattbench/wattbench.db "$1"; }
holds() { [ "$(sql "SELECT $1")" = 1 ]; }
status_is() { member wattbench status --json | jq -e "$1" >/dev/null; }
refused() { ! "$@" 2>/tmp/refusal; }
await() {
  local deadline=$((SECONDS + 900))
  until "$@"; do
    [ "$SECONDS" -lt "$deadline" ] && status_is '.latest.status != "failed"' || return 1
    sleep 5
  done
}

install_and_configure() {
  echo "Installing the package"
  dpkg -i /root/package.deb >/dev/null
  useradd -m -G wattbench alice
  useradd -m outsider
  systemctl is-active wattbenchd
  status_is '.warnings[0] | contains("No source is configured")'

  echo "A bad configuration leaves the service running; a good one is picked up"
  echo 'sources = "usb"' >/etc/wattbench/wattbench.toml
  refused systemctl reload wattbenchd
  systemctl is-active wattbenchd
  printf 'sources = ["serial:%s"]\nchannel = "P1"\n[peers]\nnear = "10.77.0.2"\n' /dev/serial/by-id/*EMON1* \
    >/etc/wattbench/wattbench.toml
  systemctl reload wattbenchd
  await status_is '.sources[0].state == "recording"'
  udevadm info /dev/ttyUSB0 | grep ID_MM_DEVICE_IGNORE=1
}

check_access() {
  echo "Only members reach the service, and nobody reaches its database"
  [ "$(ps -o user:20=,group:20= -C wattbenchd | xargs)" = 'wattbenchd wattbenchd' ]
  [ "$(find / /run -xdev -group wattbench)" = /run/wattbench/wattbench.sock ]
  refused runuser -u outsider -- wattbench list
  grep 'usermod -aG wattbench' /tmp/refusal
  refused member cat /var/lib/wattbench/wattbench.db
  refused member wattbench run --loads net:elsewhere
  member curl -sSf --unix-socket /run/wattbench/wattbench.sock http://localhost/v1/status | jq -e .service >/dev/null
  ss -Hltnp | refused grep wattbenchd
}

# The peer's own unit runs in a second network namespace, so that it counts as another machine.
start_peer() {
  ip netns add peer
  ip link add to-peer type veth peer name to-rig netns peer
  ip address add 10.77.0.1/24 dev to-peer
  ip link set to-peer up
  ip -netns peer address add 10.77.0.2/24 dev to-rig
  ip -netns peer link set to-rig up
  ip -netns peer link set lo up
  mkdir -p /run/systemd/system/wattbench-peer.service.d
  printf '[Service]\nNetworkNamespacePath=/run/netns/peer\n' >/run/systemd/system/wattbench-peer.service.d/namespace.conf
  systemctl daemon-reload
  systemctl start wattbench-peer
  await peer_listens
}

peer_listens() { [ -n "$(ss --net peer -Hltn 'sport = 5201')" ]; }

check_bridge() {
  echo "The bridge's unit finds the meter by itself, and publishes it"
  systemctl stop wattbenchd
  echo 'to = "mqtt://localhost/emon/lab"' >/etc/wattbench/bridge.toml
  systemctl enable --now wattbench-bridge
  mosquitto_sub -t emon/lab/P1 -C 1 -W 120
  journalctl -u wattbench-bridge -o cat | grep 'found an emonTx4.*/dev/serial/by-id/'
  wattbench doctor --source mqtt://localhost/emon/lab | tail -n 1 | grep -- '--channel P1'
  wattbench doctor --source serial:/dev/ttyUSB0 | grep 'in use by wattbench'
  systemd-analyze security wattbench-bridge --no-pager | tail -n 1
  systemctl start wattbenchd
}

check_rapl_grant() {
  echo "RAPL is granted to a group; the guest has none, so a file stands in for its counter"
  local counter=/run/sys/class/powercap/intel-rapl:0/energy_uj
  install -D -m 400 /proc/sys/kernel/pid_max "$counter"
  refused member cat "$counter"
  WATTBENCH_SYSFS=/run/sys wattbench-grant-rapl alice
  member cat "$counter" && runuser -u wattbenchd -- cat "$counter"
  refused runuser -u outsider -- cat "$counter"
  udevadm test /sys/class/tty/ttyS0 2>&1 | grep wattbench-rapl.rules | refused grep -iE 'invalid|ignoring'
}

first_boot() {
  install_and_configure
  check_access
  start_peer
  # The installation must survive the power cut.
  sync
  echo "Running all five loads"
  member wattbench run --detach --blocks 2 --phase 4s --no-awake --no-repeat --lag 30ms --loads cpu,memory,disk,net,gpu --combinations cpu+disk,memory+net
  await holds "count(*) > 0 FROM phases WHERE status = 'done'"
  systemd-inhibit --list --no-pager | grep 'wattbenchd.*sleep'

  echo "HOST: unplug"
  await status_is '.sources[0].gap_reason // "" | contains("unplugged")'
  echo "HOST: replug"
  await holds "count(*) = 1 FROM gaps WHERE reason LIKE '%unplugged%' AND end_s IS NOT NULL"

  await holds "count(*) > 0 FROM phases WHERE block = 2 AND status = 'done'"
  # Only this file is synced, so the database gets no help in surviving.
  sql "SELECT count(*) FROM phases WHERE status = 'done'" | dd of=/root/finished-phases conv=fsync status=none
  echo "HOST: cut the power"
}

second_boot() {
  echo "After the power cut"
  start_peer
  await status_is '.latest.status == "interrupted" and .sources[0].state == "recording"'
  [ "$(sql 'PRAGMA integrity_check')" = ok ]
  holds "count(*) >= $(cat /root/finished-phases) FROM phases WHERE status = 'done'"
  holds "count(*) = 1 FROM gaps WHERE reason LIKE '%lost power%' AND end_s > start_s"

  member wattbench resume
  member wattbench results --json >/tmp/before.json
  jq -e '.status == "done" and .blocks == 2 and .simulated and (.superposition | length) == 2
         and ([.profile[] | select(.rate > 0 and .runs == 2)] | length) == 5
         and any(.profile[]; .condition == "net")
         and any(.warnings[]; contains("Block 2 was interrupted"))' /tmp/before.json
  [ "$(pgrep -c -u wattbenchd)" = 1 ]

  echo "The service stores activity from inside its sandbox"
  holds "max(value) > 0 FROM activity JOIN phases USING (phase_id) WHERE counter = 'cpu.busy_threads' AND condition = 'cpu'"
  holds "max(value) > 0 FROM activity WHERE counter LIKE 'disk.%.written_bytes_per_s'"

  echo "An upgrade keeps the configuration and the data"
  dpkg -i /root/upgrade.deb >/dev/null
  await status_is '.sources[0].state == "recording"'
  member wattbench results --json | cmp - /tmp/before.json
  [ "$(journalctl -b -u wattbenchd -o cat | grep -c '^Ready')" = 2 ]
  systemd-analyze security wattbenchd --no-pager | tail -n 1

  check_rapl_grant
  check_bridge

  echo "A purge stops the service and keeps the measurements"
  dpkg --purge wattbench
  refused pgrep wattbench
  [ -s /var/lib/wattbench/wattbench.db ]
  echo PASSED
}

if [ -e /root/finished-phases ]; then second_boot; else first_boot; fi
