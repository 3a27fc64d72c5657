"""Gives two stopped instances LVM and DRBD disks in Ganeti's configuration, since the sandbox's kernel has neither."""
import json
import sys
import uuid

with open(sys.argv[1]) as file:
    config = json.load(file)
named = {each["name"]: each for kind in ("nodes", "instances") for each in config[kind].values()}


def disk_of(instance):
    return config["disks"][named[instance]["disks"][0]]


def volume(disk, suffix, size):
    return {**disk, "dev_type": "plain", "logical_id": ["xenvg", f"{disk['uuid']}.disk0{suffix}"], "size": size}


disk_of("volume").update(volume(disk_of("volume"), "", 4))

mirror = disk_of("mirrored")
children = [{**volume(mirror, *part), "uuid": str(uuid.uuid4())} for part in (("_data", 4), ("_meta", 128))]
# The secondary comes first, as after a failover.
nodes = [named[name]["uuid"] for name in ("node2", "node1")]
config["cluster"]["highest_used_port"] = 11002
mirror.update(dev_type="drbd", logical_id=[*nodes, 11002, 3, 0, "secret"], children=children, nodes=nodes)

config["cluster"]["enabled_disk_templates"] += ["plain", "drbd"]
config["cluster"]["volume_group_name"] = "xenvg"
with open(sys.argv[1], "w") as file:
    json.dump(config, file)
