#!/bin/busybox sh
# The storage host's /init. The kernel's command line sets $address, and $gateway, which leads to Rackwire.
/bin/busybox --install -s /bin
export PATH=/sbin:/bin
mount -t proc proc /proc
mount -t sysfs sysfs /sys
mount -t devtmpfs devtmpfs /dev
modules="virtio virtio_ring virtio_pci_modern_dev virtio_pci_legacy_dev virtio_pci virtio_blk failover net_failover virtio_net crc32c_generic libcrc32c lru_cache dm-mod dm-bufio dm-snapshot drbd"
for module in $modules; do insmod "/modules/$module.ko"; done
# DRBD drops its peer at the start of a resync if it cannot run this.
echo -n /bin/true >/sys/module/drbd/parameters/usermode_helper
echo 'activation { udev_sync = 0 udev_rules = 0 monitoring = 0 } devices { obtain_device_list_from_udev = 0 }' >/etc/lvm/lvm.conf
lvm vgs guests || lvm vgcreate guests /dev/vda /dev/vdb

ip link set lo up
ip link set eth0 up
ip address add "$address/24" dev eth0
# The bridge speaks plain HTTP only to loopback.
nc -ll -p 8787 -e nc "$gateway" 8787 &
exec nc -ll -p 23 -e sh -c 'read -r line; sh -ec "$line" 2>&1; echo "status $?"'
