#!/bin/busybox sh
# The initrd's /init.
/bin/busybox --install -s /bin
mount -t proc proc /proc
mount -t devtmpfs devtmpfs /dev
modules="virtio virtio_ring virtio_pci_modern_dev virtio_pci_legacy_dev virtio_pci virtio_blk virtio_balloon failover net_failover virtio_net button evdev"
for module in $modules; do insmod "/modules/$module.ko"; done
mount -t ext4 "$(sed 's/.*root=\([^ ]*\).*/\1/' /proc/cmdline)" /mnt
exec switch_root /mnt /init
