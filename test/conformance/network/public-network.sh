#!/bin/bash
# Makes the external network that the tests and the clients use, and notes what tempest must be told.
set -euxo pipefail

openstack network create public --external --default \
  --provider-network-type flat --provider-physical-network public --format value --column id >public-id.txt
openstack subnet create public-4 --network public --no-dhcp --subnet-range 172.24.4.0/22
openstack subnet create public-6 --network public --no-dhcp --subnet-range 2001:db8:ffff::/64 --ip-version 6
openstack extension list --network --format value --column Alias | paste -sd, >extensions.txt
