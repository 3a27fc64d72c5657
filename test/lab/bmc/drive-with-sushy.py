"""Drives a BMC with sushy, and prints what it saw as JSON. Arguments: the BMC's URL, a feature, and a URL."""
import json
import sys

import sushy

url, feature, image = sys.argv[1:]
root = sushy.Sushy(url + "/redfish/v1", username="admin", password="s3cret")
system = root.get_system()


def restart():
    system.reset_system(sushy.RESET_FORCE_RESTART)
    system.refresh()


def boot():
    system.set_system_boot_options(
        sushy.BOOT_SOURCE_TARGET_PXE, sushy.BOOT_SOURCE_ENABLED_CONTINUOUS, sushy.BOOT_SOURCE_MODE_BIOS
    )
    system.reset_system(sushy.RESET_ON)
    system.reset_system(sushy.RESET_NMI)
    system.refresh()
    return [system.power_state.value, system.boot.target.value, system.boot.mode.value, system.status.health.value]


def secure_boot():
    resource = system.secure_boot
    resource.set_enabled(True)
    resource.reset_keys(sushy.SECURE_BOOT_RESET_KEYS_DELETE_ALL)
    resource.refresh()
    return [resource.enabled, resource.mode.value]


def media():
    slots = system.managers[0].virtual_media.get_members()
    slot = next(each for each in slots if sushy.VIRTUAL_MEDIA_CD in each.media_types)
    slot.insert_media(image + "?first")
    slot.eject_media()
    slot.refresh()
    empty = not slot.inserted
    slot.insert_media(image)
    slot.refresh()
    return [empty, slot.inserted, slot.image]


def bios():
    resource = system.bios
    resource.set_attributes({"BootDelaySeconds": 9}, apply_time=sushy.APPLY_TIME_ON_RESET)
    resource.refresh()
    seen = [resource.attributes["BootDelaySeconds"], resource.pending_attributes["BootDelaySeconds"]]
    for change in (lambda: None, resource.reset_bios):
        change()
        restart()
        resource.refresh()
        seen.append(resource.attributes["BootDelaySeconds"])
    # Debian leaves out DMTF's message registries, without which sushy's shortcut to this one fails.
    [file] = root._get_registry_collection().get_members()
    entries = file.get_attribute_registry("en", None).registry_entries.attributes
    return seen + [next(each.upper_bound for each in entries if each.name == "BootDelaySeconds")]


def raid():
    storage = system.storage.get_members()[0]
    drives = [{"@odata.id": each.path} for each in storage.drives[:2]]
    payload = {"RAIDType": "RAID1", "CapacityBytes": 2**30, "Links": {"Drives": drives}}
    storage.volumes.create(payload, apply_time=sushy.APPLY_TIME_IMMEDIATE)
    storage.volumes.refresh()
    [volume] = storage.volumes.get_members()
    seen = [volume.raid_type.value, volume.capacity_bytes]
    volume.delete(apply_time=sushy.APPLY_TIME_IMMEDIATE)
    return seen + [len(root.get_system().storage.get_members()[0].volumes.members_identities)]


def firmware():
    service = root.get_update_service()
    monitor = service.simple_update(image)
    monitor.wait(30)
    manager = system.managers[0]
    manager.refresh()
    versions = {each.identity: each.version for each in service.firmware_inventory.get_members()}
    return [monitor.get_task().task_state.value, manager.firmware_version, versions["bmc"]]


def indicators():
    lights = [system.chassis[0], system.storage.get_members()[0].drives[0]]
    for each in lights:
        each.set_indicator_led(sushy.INDICATOR_LED_BLINKING)
        each.refresh()
    return [each.indicator_led.value for each in lights + [system]]


def subscriptions():
    collection = root.get_event_service().subscriptions
    wanted = {"Destination": image, "Protocol": "Redfish", "Context": "rack", "EventTypes": ["Alert"]}
    first = collection.create(wanted)
    collection.create(wanted)
    first.delete()
    collection.refresh()
    return [each.destination for each in collection.get_members()]


def inventory():
    return [
        system.processors.summary.count,
        system.memory_summary.size_gib,
        system.ethernet_interfaces.get_members()[0].mac_address,
        len(system.storage.get_members()[0].drives),
    ]


print(json.dumps(globals()[feature]()))
