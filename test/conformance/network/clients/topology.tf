# A web server's port behind a router, with a floating IP, and a VLAN to its database's network.
terraform {
  required_providers {
    openstack = { source = "registry.terraform.io/hashicorp/openstack" }
  }
}

data "openstack_networking_network_v2" "public" {
  name     = "public"
  external = true
}

resource "openstack_networking_router_v2" "edge" {
  name                = "tofu-edge"
  admin_state_up      = true
  external_network_id = data.openstack_networking_network_v2.public.id
  tags                = ["tofu"]
}

resource "openstack_networking_network_v2" "tier" {
  for_each       = toset(["web", "data"])
  name           = "tofu-${each.key}"
  admin_state_up = true
  tags           = ["tofu", each.key]
}

resource "openstack_networking_subnet_v2" "tier" {
  for_each        = { web = "10.10.1.0/24", data = "10.10.2.0/24" }
  name            = "tofu-${each.key}"
  network_id      = openstack_networking_network_v2.tier[each.key].id
  cidr            = each.value
  dns_nameservers = ["192.0.2.53"]
}

resource "openstack_networking_router_interface_v2" "tier" {
  for_each  = openstack_networking_subnet_v2.tier
  router_id = openstack_networking_router_v2.edge.id
  subnet_id = each.value.id
}

resource "openstack_networking_secgroup_v2" "tier" {
  for_each = openstack_networking_network_v2.tier
  name     = "tofu-${each.key}"
}

resource "openstack_networking_secgroup_rule_v2" "https" {
  security_group_id = openstack_networking_secgroup_v2.tier["web"].id
  direction         = "ingress"
  ethertype         = "IPv4"
  protocol          = "tcp"
  port_range_min    = 443
  port_range_max    = 443
  remote_ip_prefix  = "0.0.0.0/0"
}

resource "openstack_networking_secgroup_rule_v2" "database" {
  security_group_id = openstack_networking_secgroup_v2.tier["data"].id
  direction         = "ingress"
  ethertype         = "IPv4"
  protocol          = "tcp"
  port_range_min    = 5432
  port_range_max    = 5432
  remote_group_id   = openstack_networking_secgroup_v2.tier["web"].id
}

resource "openstack_networking_port_v2" "tier" {
  for_each           = openstack_networking_subnet_v2.tier
  name               = "tofu-${each.key}"
  network_id         = each.value.network_id
  admin_state_up     = true
  security_group_ids = [openstack_networking_secgroup_v2.tier[each.key].id]
  fixed_ip {
    subnet_id = each.value.id
  }
}

resource "openstack_networking_trunk_v2" "server" {
  name           = "tofu-server"
  admin_state_up = true
  port_id        = openstack_networking_port_v2.tier["web"].id
  sub_port {
    port_id           = openstack_networking_port_v2.tier["data"].id
    segmentation_type = "vlan"
    segmentation_id   = 20
  }
}

resource "openstack_networking_floatingip_v2" "web" {
  pool       = data.openstack_networking_network_v2.public.name
  port_id    = openstack_networking_port_v2.tier["web"].id
  depends_on = [openstack_networking_router_interface_v2.tier]
}
