#!/bin/sh
# For udhcpc: applies a lease and prints it. The stock script would rewrite the host's resolv.conf.
[ "$1" = bound ] || exit 0
ip link set "$interface" mtu "$mtu"
ip address replace "$ip/$mask" dev "$interface"
# Classless routes come in pairs, and take the place of the router option.
set -- ${staticroutes:-${router:+0.0.0.0/0 $router}}
while [ $# -gt 1 ]; do
  ip route replace "$1" via "$2"
  shift 2
done
env
