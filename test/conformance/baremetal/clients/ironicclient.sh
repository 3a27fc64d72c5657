#!/bin/bash
# python-ironicclient enrols, changes, deploys and deletes a node.
set -euxo pipefail
shows() { [[ $(baremetal node show by-client --format value --column "$1") == "$2" ]]; }

node=$(baremetal node create --driver fake-hardware --name by-client --format value --column uuid)
baremetal port create 52:54:00:00:00:01 --node "$node"
baremetal node set by-client --description changed --instance-info image_source=http://127.0.0.1/disk.raw
shows description changed

baremetal node manage by-client --wait 60
baremetal node provide by-client --wait 60
baremetal node deploy by-client --config-drive '{"meta_data": {"hello": "client"}}' --wait 60
shows provision_state active

baremetal node undeploy by-client --wait 60
baremetal node delete by-client
left=$(baremetal node list --format value --column UUID)
[[ $left != *"$node"* ]]
