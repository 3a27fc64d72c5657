#!/bin/sh
# udhcpc calls this in the guest, with the lease in its environment.
[ "$1" = bound ] && ip addr add "$ip/$mask" dev "$interface"
exit 0
