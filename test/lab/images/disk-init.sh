#!/bin/busybox sh
# The disk image's /init: says on the serial console how it was booted and what its config drive holds.
/bin/busybox --install -s /bin
mount -t proc proc /proc
mount -t sysfs sysfs /sys
mount -t devtmpfs devtmpfs /dev
for module in virtio_blk cdrom isofs; do insmod "/modules/$module.ko"; done

[ -d /sys/firmware/efi ] && firmware=uefi || firmware=bios
echo
if drive=$(findfs LABEL=config-2) && mount -t iso9660 -o ro "$drive" /mnt; then
  echo "LAB-IMAGE $firmware $drive $(tr -d '\n' </mnt/openstack/latest/meta_data.json)"
else
  echo "LAB-IMAGE $firmware has no config drive"
fi
exec setsid cttyhack sh
