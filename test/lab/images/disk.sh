#!/bin/bash
# Builds a 32 MiB whole-disk image that boots under BIOS and UEFI, in the current directory: disk.raw
# and disk.qcow2. Its argument is the directory of the agent's ramdisk. It needs no mount or loop device.
set -euo pipefail
recipes=$(dirname "$(readlink -f "$0")")
ramdisk=$1
arguments="console=ttyS0 quiet"

mkdir -p work/initrd/{bin,dev,mnt,modules,proc,sys}
cd work
zstd -dc "$ramdisk/ipa.initramfs" | cpio --quiet -id usr/bin/busybox 'usr/lib/modules/*'
install usr/bin/busybox initrd/bin/busybox
install "$recipes/disk-init.sh" initrd/init
for module in virtio_blk cdrom isofs failover net_failover virtio_net; do
  xz -dc "$(find usr/lib/modules -name "$module.ko.xz")" >"initrd/modules/$module.ko"
done
(cd initrd && find . | cpio --quiet -o -H newc) >initrd.cpio

# One FAT partition serves both: syslinux boots it under BIOS, and systemd-boot under UEFI.
printf 'DEFAULT lab\nLABEL lab\nKERNEL /vmlinuz\nINITRD /initrd\nAPPEND %s\n' "$arguments" >syslinux.cfg
printf 'linux /vmlinuz\ninitrd /initrd\noptions %s\n' "$arguments" >lab.conf
mkfs.vfat -C esp.img 30720
mmd -i esp.img ::EFI ::EFI/BOOT ::loader ::loader/entries
mcopy -i esp.img "$ramdisk/ipa.kernel" ::vmlinuz
mcopy -i esp.img initrd.cpio ::initrd
mcopy -i esp.img syslinux.cfg ::
mcopy -i esp.img lab.conf ::loader/entries/
mcopy -i esp.img /usr/lib/systemd/boot/efi/systemd-bootx64.efi ::EFI/BOOT/BOOTX64.EFI
syslinux --install esp.img

cd ..
truncate -s 32M disk.raw
sgdisk -n 1:2048:+30M -t 1:ef00 -A 1:set:2 disk.raw
dd if=work/esp.img of=disk.raw bs=1M seek=1 conv=notrunc status=none
dd if=/usr/lib/syslinux/mbr/gptmbr.bin of=disk.raw bs=440 count=1 conv=notrunc status=none
qemu-img convert -O qcow2 disk.raw disk.qcow2
sha256sum disk.raw disk.qcow2 >SHA256SUMS
rm -r work
