#!/bin/busybox sh
# The disk image's /init: says on the serial console how it was booted, what its config drive holds and
# what DHCP gives it.
/bin/busybox --install -s /bin
mount -t proc proc /proc
mount -t sysfs sysfs /sys
mount -t devtmpfs devtmpfs /dev
for module in virtio_blk cdrom isofs failover net_failover virtio_net; do insmod "/modules/$module.ko"; done

[ -d /sys/firmware/efi ] && firmware=uefi || firmware=bios
echo
if drive=$(findfs LABEL=config-2) && mount -t iso9660 -o ro "$drive" /mnt; then
  echo "LAB-IMAGE $firmware $drive $(tr -d '\n' </mnt/openstack/latest/meta_data.json)"
  data=/mnt/openstack/latest/network_data.json
  [ -f $data ] && echo "LAB-NETWORK-DATA $(cat $data)"
else
  echo "LAB-IMAGE $firmware has no config drive"
fi
printf '#!/bin/sh\n[ "$1" != bound ] || echo "LAB-LEASE $ip from $serverid"\n' >/lease
chmod +x /lease
ip link set eth0 up
udhcpc -q -n -t 10 -i eth0 -s /lease
exec setsid cttyhack sh
