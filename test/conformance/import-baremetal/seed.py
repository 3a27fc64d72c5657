"""Gives the node `deployed` what only real hardware and a real Neutron would, through Ironic's own objects."""
import sys

from ironic import objects
from ironic.common import context, service

service.prepare_command(["seed", "--config-file", sys.argv[1]])
admin = context.get_admin_context()
node = objects.Node.get_by_name(admin, "deployed")

objects.BIOSSettingList.create(admin, node.id, [
    {"name": "BootMode", "value": "Uefi", "attribute_type": "Enumeration", "allowable_values": ["Uefi", "Bios"],
     "read_only": False, "reset_required": True, "unique": False},
    {"name": "Cores", "value": "8", "attribute_type": "Integer", "lower_bound": 0, "upper_bound": 64},
    {"name": "AssetTag", "value": None, "min_length": 0, "max_length": 63},
])
objects.FirmwareComponent(admin, node_id=node.id, component="bmc", initial_version="1.0", current_version="1.2",
                          last_version_flashed="1.2", vendor="Contoso", model="B7", serial_number="S1").create()
objects.NodeInventory(admin, node_id=node.id, plugin_data={"macs": ["52:54:00:00:00:01"]},
                      inventory_data={"cpu": {"count": 8, "frequency": 2400.0}, "disks": []}).create()
for severity in ("INFO", "WARNING", "ERROR"):
    objects.NodeHistory(admin, node_id=node.id, severity=severity, event="Long " * 60, event_type="monitoring",
                        conductor="local", user="someone").create()

node.raid_config = {"logical_disks": [{"size_gb": 100, "raid_level": "1"}], "last_updated": "2026-01-01 00:00:00"}
node.boot_mode, node.secure_boot = "uefi", True
node.save()

for nic, vif in ((objects.Port.get_by_address(admin, "52:54:00:00:00:01"), "1"),
                 (objects.Portgroup.get_by_name(admin, "bond0"), "2")):
    nic.internal_info = {"tenant_vif_port_id": "00000000-0000-4000-8000-00000000000" + vif}
    nic.save()

busy = objects.Node.get_by_name(admin, "busy")
busy.provision_state, busy.target_provision_state = "clean hold", "available"
busy.save()
