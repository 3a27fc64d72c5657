"""Prints the id of everything that a topology could leave behind."""
import openstack

network = openstack.connect().network
# Groups come first, since listing them makes the project's default one.
for kind in "security_groups security_group_rules networks subnets ports routers ips trunks".split():
    print(kind, *sorted(each.id for each in getattr(network, kind)()))
