"""openstacksdk enrols, changes, deploys and deletes a node."""
import openstack

baremetal = openstack.connect().baremetal

node = baremetal.create_node(name="by-sdk", driver="fake-hardware", resource_class="by-sdk")
baremetal.create_port(node_id=node.id, address="52:54:00:00:00:02")
baremetal.update_node(node, extra={"rack": "r1"}, instance_info={"image_source": "http://127.0.0.1/disk.raw"})
assert baremetal.get_node("by-sdk").extra == {"rack": "r1"}

baremetal.set_node_power_state(node, "power off", wait=True, timeout=60)
for verb in "manage", "provide":
    baremetal.set_node_provision_state(node, verb, wait=True, timeout=60)
allocation = baremetal.wait_for_allocation(baremetal.create_allocation(resource_class="by-sdk"), timeout=60)
assert allocation.node_id == node.id
baremetal.validate_node(node)
baremetal.set_node_provision_state(node, "active", config_drive={"meta_data": {}}, wait=True, timeout=60)
assert baremetal.get_node(node.id).provision_state == "active"

baremetal.set_node_provision_state(node, "deleted", wait=True, timeout=60)
baremetal.delete_node(node, ignore_missing=False)
assert baremetal.find_node("by-sdk") is None
