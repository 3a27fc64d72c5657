#!/bin/bash
# Starts a second OVN, for Rackwire, beside the real Neutron's, and gives both the same chassis. They are only
# rows, which count as alive because their nb_cfg is never behind.
set -euo pipefail

bash "$(dirname "$0")/../network/upstream/prepare.sh"

mkdir second
export OVS_RUNDIR=$PWD/second OVN_RUNDIR=$PWD/second
for db in nb:6643 sb:6644; do
  name=${db%:*}
  ovsdb-tool create "second/$name.db" "/usr/share/ovn/ovn-$name.ovsschema"
  ovsdb-server "$PWD/second/$name.db" --remote="ptcp:${db#*:}:127.0.0.1" --detach --log-file="$PWD/second/$name.log"
  "ovn-${name}ctl" --db="tcp:127.0.0.1:${db#*:}" init
done
ovn-northd --ovnnb-db=tcp:127.0.0.1:6643 --ovnsb-db=tcp:127.0.0.1:6644 --detach --log-file="$PWD/second/northd.log"

for port in 6642 6644; do
  count=0
  for name in gateway-1 gateway-2 compute-1 compute-2; do
    [[ $name == gateway-* ]] && role=enable-chassis-as-gw || role='""'
    ovn-sbctl --db="tcp:127.0.0.1:$port" \
      --id=@encap create Encap type=geneve "ip=127.0.0.$((++count))" "chassis_name=$name" \
      -- --id=@chassis create Chassis "name=$name" "hostname=$name" encaps=@encap \
      "other_config:ovn-cms-options=$role" 'other_config:ovn-bridge-mappings="public:br-ex,backup:br-backup"' \
      -- create Chassis_Private "name=$name" chassis=@chassis nb_cfg=1000000000
  done
done
