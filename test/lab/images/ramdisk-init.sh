#!/bin/sh
# The ramdisk's /init. The agent erases disks and reboots: it must only ever run in a guest.
export PATH=/usr/sbin:/usr/bin LANG=C.UTF-8
mount -t proc proc /proc
mount -t sysfs sysfs /sys
mount -t devtmpfs devtmpfs /dev
mount -t tmpfs tmpfs /run
# erase_devices uses POSIX semaphores.
mkdir /dev/shm
mount -t tmpfs tmpfs /dev/shm
[ -d /sys/firmware/efi ] && modprobe efivarfs && mount -t efivarfs efivarfs /sys/firmware/efi/efivars

/usr/lib/systemd/systemd-udevd --daemon
udevadm trigger -c add -s pci -s virtio -s block -s net
udevadm settle
modprobe loop

ip link set lo up
ip link set eth0 up
busybox udhcpc -q -i eth0 -s /etc/lease.sh

ironic-python-agent --config-file /etc/ipa.conf
exec sh
