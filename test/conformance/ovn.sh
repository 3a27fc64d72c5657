#!/bin/bash
# ovn.sh FOLDER PORT [HOST...]
# Starts OVN's databases, on PORT and the next, and northd. It has a gateway chassis on the physical network
# `public`, and a plain one for each HOST. They forward nothing, and are alive since nb_cfg is never behind.
set -euo pipefail

mkdir "$1"
cd "$1"
export OVS_RUNDIR=$PWD OVN_RUNDIR=$PWD
nb=$2 sb=$(($2 + 1))
shift 2

for name in nb sb; do
  ovsdb-tool create "$name.db" "/usr/share/ovn/ovn-$name.ovsschema"
  ovsdb-server "$PWD/$name.db" --remote="ptcp:${!name}:127.0.0.1" --detach --log-file="$PWD/$name.log"
  "ovn-${name}ctl" --db="tcp:127.0.0.1:${!name}" init
done
ovn-northd --ovnnb-db="tcp:127.0.0.1:$nb" --ovnsb-db="tcp:127.0.0.1:$sb" --detach --log-file="$PWD/northd.log"

count=0
add_chassis() {
  count=$((count + 1))
  ovn-sbctl --db="tcp:127.0.0.1:$sb" --id=@encap create Encap type=geneve "ip=127.0.0.$count" "chassis_name=$1" \
    -- --id=@chassis create Chassis "name=$1" "hostname=$1" encaps=@encap "${@:2}" \
    -- create Chassis_Private "name=$1" chassis=@chassis nb_cfg=1000000000
}
add_chassis gateway other_config:ovn-cms-options=enable-chassis-as-gw 'other_config:ovn-bridge-mappings="public:br-ex"'
for host; do add_chassis "$host"; done
