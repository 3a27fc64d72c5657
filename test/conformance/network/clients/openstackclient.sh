#!/bin/bash
# The openstack command builds the topology of topology.tf, reads it back, and deletes it.
set -euxo pipefail
inventory() { python3 "$(dirname "$0")/inventory.py"; }
value() { openstack "${@:2}" --format value --column "$1"; }
before=$(inventory)

openstack router create edge --external-gateway public
for tier in web=10.20.1.0/24 data=10.20.2.0/24; do
  name=${tier%=*}
  openstack network create "$name" --tag by-hand
  openstack subnet create "$name" --network "$name" --subnet-range "${tier#*=}" --dns-nameserver 192.0.2.53
  openstack router add subnet edge "$name"
  openstack security group create "$name"
  openstack port create "$name" --network "$name" --security-group "$name"
done
openstack security group rule create web --protocol tcp --dst-port 443
openstack security group rule create data --protocol tcp --dst-port 5432 --remote-group web
openstack network trunk create server --parent-port web --subport port=data,segmentation-type=vlan,segmentation-id=20
address=$(value floating_ip_address floating ip create public --port web)

[[ $(value fixed_ip_address floating ip show "$address") == 10.20.1.* ]]
[[ $(value "Floating IP Address" floating ip list --router edge) == "$address" ]]
[[ $(value "Segmentation ID" network subport list --trunk server) == 20 ]]
[[ $(value "Port Range" security group rule list data --ingress) == 5432:5432 ]]
[[ $(value Name network list --tags by-hand | sort | xargs) == "data web" ]]

openstack floating ip delete "$address"
openstack network trunk delete server
openstack port delete web data
openstack security group delete data web
openstack router remove subnet edge web
openstack router remove subnet edge data
openstack router delete edge
openstack network delete web data
after=$(inventory)
[[ $after == "$before" ]]
