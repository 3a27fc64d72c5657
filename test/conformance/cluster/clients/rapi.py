"""Calls every method of Ganeti's RAPI client, and checks what each did.

Usage: rapi.py PORT CERTIFICATE USER PASSWORD
"""
import sys
import traceback

from ganeti.rapi import client as rapi

METHODS = {name for name in vars(rapi.GanetiRapiClient) if name[0].isupper() and not name.isupper()}
UNCHECKED = {"name_check": False, "ip_check": False}


class Recorder:
    """The client, noting which of its methods this script calls."""

    def __init__(self, port, certificate, user, password):
        trust = rapi.GenericCurlConfig(cafile=certificate, verify_hostname=True)
        self.client = rapi.GanetiRapiClient("localhost", int(port), user, password, curl_config_fn=trust)
        self.called = set()

    def __getattr__(self, name):
        self.called.add(name)
        return getattr(self.client, name)


def same(found, expected):
    assert found == expected, f"{found!r} is not {expected!r}"


def ended(job):
    api.WaitForJobCompletion(job, period=0.02, retries=3000)
    return api.GetJobStatus(job)


def run(job):
    """The result of a job that must succeed, as must those that it submits."""
    status = ended(job)
    assert status["status"] == "success", status["opresult"]
    result = status["opresult"][0]
    for submitted, child in result.get("jobs", []) if isinstance(result, dict) else []:
        assert submitted, child
        run(child)
    return result


def refused(job, words):
    kind, (message, *_) = ended(job)["opresult"][0]
    same(kind, "OpPrereqError")
    assert words in message, message


def create(name, template="diskless", disks=(), nics=(), mode="create", **more):
    return run(api.CreateInstance(mode, name, template, list(disks), list(nics), os="noop", **UNCHECKED, **more))


def tags(kind, *name):
    run(getattr(api, f"Add{kind}Tags")(*name, ["a", "b:c"]))
    run(getattr(api, f"Delete{kind}Tags")(*name, ["a"]))
    same(getattr(api, f"Get{kind}Tags")(*name), ["b:c"])


def cluster():
    same(api.GetVersion(), 2)
    assert rapi.INST_CREATE_REQV1 in api.GetFeatures()
    assert "noop" in api.GetOperatingSystems()
    run(api.ModifyCluster(max_running_jobs=7, beparams={"vcpus": 2}))
    info = api.GetInfo()
    same((info["max_running_jobs"], info["beparams"]["default"]["vcpus"]), (7, 2))
    run(api.RedistributeConfig())
    tags("Cluster")


def groups():
    run(api.CreateGroup("rack", alloc_policy="unallocable"))
    run(api.ModifyGroup("rack", alloc_policy="last_resort"))
    same(run(api.RenameGroup("rack", "row")), "row")
    run(api.AssignGroupNodes("row", ["node3"]))
    group = api.GetGroup("row")
    same((group["alloc_policy"], group["node_list"]), ("last_resort", ["node3"]))
    tags("Group", "row")
    run(api.AssignGroupNodes("default", ["node3"]))
    run(api.DeleteGroup("row"))
    same(api.GetGroups(), ["default"])


def networks():
    run(api.CreateNetwork("lan", "10.0.0.0/29", gateway="10.0.0.1"))
    run(api.ModifyNetwork("lan", add_reserved_ips=["10.0.0.2"]))
    run(api.ConnectNetwork("lan", "default", "bridged", "br0"))
    create("pooled", nics=[{"network": "lan", "ip": "pool"}])
    same(api.GetInstance("pooled")["nic.ips"], ["10.0.0.3"])
    same(api.GetNetwork("lan")["map"], "XXXX...X")
    run(api.DeleteInstance("pooled"))
    run(api.DisconnectNetwork("lan", "default"))
    run(api.RenameNetwork("lan", "wan"))
    tags("Network", "wan")
    run(api.DeleteNetwork("wan"))
    same(api.GetNetworks(), [])


def nodes():
    same(api.GetNodes(), ["node1", "node2", "node3"])
    run(api.SetNodeRole("node3", rapi.NODE_ROLE_OFFLINE))
    same(api.GetNodeRole("node3"), rapi.NODE_ROLE_OFFLINE)
    run(api.ModifyNode("node3", offline=False))
    same(api.GetNode("node3")["offline"], False)
    tags("Node", "node3")
    same(run(api.GetNodeStorageUnits("node2", "file", "name")), [[api.GetInfo()["file_storage_dir"]]])
    # A fake host has no LVM.
    refused(api.ModifyNodeStorageUnits("node2", "lvm-pv", "/dev/sda", allocatable=False), "lvm-vg")
    refused(api.RepairNodeStorageUnits("node2", "lvm-vg", "xenvg"), "lvm-vg")
    same(run(api.PowercycleNode("node2", force=True)), "Node node2 has been power-cycled")


def instances():
    def shown(field):
        return api.GetInstance("vm")[field]

    same(create("first", "file", [{"size": 8}], [{}], pnode="node2", start=False), ["node2"])
    run(api.RenameInstance("first", "vm", **UNCHECKED))
    same(api.GetInstances(), ["vm"])
    run(api.ModifyInstance("vm", beparams={"maxmem": 256}))
    run(api.GrowInstanceDisk("vm", 0, 8))
    same((shown("beparams")["maxmem"], shown("disk.sizes")), (256, [16]))
    same([disk[:2] for disk in run(api.ActivateInstanceDisks("vm"))], [["node2", "disk/0"]])
    run(api.DeactivateInstanceDisks("vm"))
    run(api.RecreateInstanceDisks("vm", nodes=["node3"]))
    same(shown("pnode"), "node3")
    run(api.ReinstallInstance("vm", os="noop", no_startup=True))
    run(api.StartupInstance("vm"))
    run(api.RebootInstance("vm", reboot_type="hard"))
    same(shown("status"), "running")
    same(run(api.GetInstanceInfo("vm"))["vm"]["run_state"], "up")
    same(api.GetInstanceConsole("vm")["instance"], "vm")
    refused(api.ReplaceInstanceDisks("vm"), "expected one secondary")
    tags("Instance", "vm")
    run(api.ShutdownInstance("vm"))
    same(shown("status"), "ADMIN_down")
    run(api.PrepareExport("vm", "local"))
    same(run(api.ExportInstance("vm", "local", "node1")), [True, [True]])
    create("copy", "file", mode="import", src_node="node1", src_path="vm", pnode="node1", nics=[{"mac": "generate"}])
    same(api.GetInstance("copy")["disk.sizes"], [16])
    for name in "vm", "copy":
        run(api.DeleteInstance(name))


def moves():
    def nodes_of():
        return [row[0][1] for row in api.Query("instance", ["pnode"], ["=~", "name", "^m"])["data"]]

    wanted = [api.InstanceAllocation("create", name, "diskless", [], [], os="noop", **UNCHECKED) for name in ("m1", "m2")]
    same(run(api.InstancesMultiAlloc(wanted, iallocator="hail"))["allocatable"], ["m1", "m2"])
    first, second = nodes_of()
    run(api.MigrateInstance("m1", target_node=second))
    run(api.FailoverInstance("m2", target_node=first))
    same(nodes_of(), [second, first])
    run(api.MigrateNode(first, target_node=second))
    same(nodes_of(), [second, second])
    run(api.EvacuateNode(second, iallocator="hail", mode=rapi.NODE_EVAC_PRI))
    assert second not in nodes_of()
    same(api.QueryFields("instance", ["pnode"])["fields"][0]["kind"], "text")


def jobs():
    predicates = [["opcode", ["=", "OP_ID", "OP_CLUSTER_REDIST_CONF"]]]
    rule = api.AddFilter(0, predicates, "REJECT")
    api.ReplaceFilter(rule, 0, predicates, "PAUSE")
    same((api.GetFilters(), api.GetFilter(rule)["action"]), ([rule], "PAUSE"))
    canceled, held = api.RedistributeConfig(), api.RedistributeConfig()
    assert held in api.GetJobs()
    same(api.CancelJob(canceled)[0], True)
    same(ended(canceled)["status"], "canceled")
    same(api.WaitForJobChange(held, ["status"], None, None)["job_info"], ["queued"])
    api.DeleteFilter(rule)
    run(held)
    same(api.WaitForJobChange(held, ["status"], ["queued"], None)["job_info"], ["success"])


api = Recorder(*sys.argv[1:])
failed = []
for part in cluster, groups, networks, nodes, instances, moves, jobs:
    try:
        part()
    except Exception:
        traceback.print_exc()
        failed.append(part.__name__)
print(f"Called {len(api.called & METHODS)} of the client's {len(METHODS)} methods")
if failed or METHODS - api.called:
    sys.exit(f"Failed: {failed}. Never called: {sorted(METHODS - api.called)}")
