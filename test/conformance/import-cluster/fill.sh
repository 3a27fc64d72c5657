#!/bin/bash
# Starts a Ganeti cluster, fills it with every kind of object, and serves its RAPI over HTTPS.
#
#   fill.sh FOLDER PORT USERS_FILE
set -euo pipefail
here=$(dirname "$0")
source "$here/../cluster/upstream.sh" "$@"
add() { gnt-instance add --no-name-check --no-ip-check -o noop "$@"; }

gnt-cluster modify --enabled-hypervisors=fake,kvm -B maxmem=64,minmem=32 --candidate-pool-size=2 --mac-prefix=aa:bb:cc \
  -H kvm:kernel_path=,kvm_path=/usr/bin/qemu-system-x86_64,vhost_net=false,migration_bandwidth=512 \
  --node-parameters=spindle_count=3 -D drbd:resync-rate=1024 --ipolicy-vcpu-ratio=8.5
gnt-cluster add-tags env:test
gnt-os modify -H kvm:acpi=false --hidden=yes other
gnt-group add --alloc-policy=last_resort --node-parameters=cpu_speed=1.5 -D plain:stripes=2 --ipolicy-spindle-ratio=16 rack2
gnt-group assign-nodes rack2 node3
gnt-group add-tags rack2 row:b
gnt-node modify --node-parameters=spindle_count=5 node2
gnt-node add-tags node2 ssd

gnt-network add --network=10.7.0.0/26 --gateway=10.7.0.1 --network6=2001:db8::/64 --gateway6=2001:db8::1 \
  --mac-prefix=aa:07:00 --add-reserved-ips=10.7.0.9,10.7.0.10 --tags=public lan
gnt-network add --network=10.8.0.0/29 spare
gnt-network connect -N mode=bridged,link=br0 lan default
gnt-network connect -N mode=openvswitch,link=switch1,vlan=.20 lan rack2

add -n node1 -t file --disk 0:size=8,name=root --disk 1:size=4,mode=ro --net 0:network=lan,ip=pool,name=front \
  --net 1:mode=routed,link=100,ip=10.9.0.5 -B vcpus=2 --tags=web,tier:1 web.example.com
add -n node2 -t diskless --no-nics --no-start idle
add -n node3 -t diskless --no-start parked
gnt-instance modify --offline parked
add -n node2 -t file -s 4 --net 0:network=lan,ip=10.7.0.40 --forthcoming --no-start reserved
add -n node1 -t file -s 4 --no-nics -H kvm:cpu_type=qemu64,serial_speed=115200 guest
add -n node1 -t file -s 4 --no-nics --no-start -H kvm:vnc_bind_address=127.0.0.1,kvm_extra=-no-shutdown screen
add -n node1 -t file -s 4 --no-nics --no-start volume
add -n node1 -t file -s 4 --no-nics --no-start mirrored
gnt-node modify --drained=yes node3

gnt-filter add --priority=3 --predicates='[["opcode", ["=", "OP_ID", "OP_TEST_DELAY"]]]' --action=REJECT
gnt-filter add --predicates='[["jobid", [">", "id", "watermark"]], ["reason", ["=", "source", "batch"]]]' --action='RATE_LIMIT 2'

# Nothing reaps a daemon here, so daemon-util would wait for its end in vain.
for daemon in rapi luxid wconfd; do
  pid_file=$GANETI_ROOTDIR/var/run/ganeti/ganeti-$daemon.pid
  pid=$(<"$pid_file")
  kill -KILL "$pid"
  while [[ -e /proc/$pid/fd/0 ]]; do sleep 0.1; done
  rm "$pid_file"
done
python3 "$here/lvm.py" "$GANETI_ROOTDIR/var/lib/ganeti/config.data"
sed -i 's/--no-ssl //' "$GANETI_ROOTDIR/etc/default/ganeti"
for daemon in wconfd luxid rapi; do /usr/lib/ganeti/daemon-util start "ganeti-$daemon"; done
