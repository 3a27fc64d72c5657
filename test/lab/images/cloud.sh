#!/bin/bash
# Builds debian.raw in the current directory: Debian trixie with cloud-init and sshd, as in a cloud image.
# It boots under BIOS, with root logged in on the serial console. It needs no mount or loop device.
set -euo pipefail
mirror=$1

mmdebstrap --variant=apt --dpkgopt=force-unsafe-io --dpkgopt='path-exclude=/usr/share/'{doc,man,locale}'/*' \
  --include=linux-image-cloud-amd64,tiny-initramfs,systemd-sysv,udev,cloud-init,openssh-server,sudo,ifupdown,iproute2,login \
  --aptopt="$(apt-config dump Acquire::Check-Valid-Until Acquire::Check-Date; echo //)" \
  --customize-hook='chroot "$1" mktirfs -o /boot/initrd -m no -M no --include-modules=virtio_blk $(ls "$1/lib/modules")' \
  trixie root "$mirror"

: >root/etc/machine-id
rm -f root/etc/{resolv.conf,hostname,ssh/ssh_host_*}
# Under emulation RSA keys and locales take minutes, and systemd's usual patience is too short.
printf '%s\n' 'datasource_list: [ConfigDrive, NoCloud]' 'ssh_genkeytypes: [ed25519]' 'locale: false' 'resize_rootfs: false' \
  >root/etc/cloud/cloud.cfg.d/90-lab.cfg
ln -sf /dev/null root/etc/systemd/system/sshd-keygen.service
printf '%s\n' '[Manager]' Default{DeviceTimeout,TimeoutStart}Sec=900 >root/etc/systemd/system.conf
echo 'LABEL=root / ext4 defaults 0 0' >root/etc/fstab
mkdir -p root/etc/systemd/system/serial-getty@.service.d
printf '[Service]\nExecStart=\nExecStart=-/sbin/agetty --autologin root --keep-baud 115200 - dumb\n' \
  >root/etc/systemd/system/serial-getty@.service.d/autologin.conf

echo 'DEFAULT debian
LABEL debian
KERNEL /vmlinuz
INITRD /initrd
APPEND root=/dev/vda2 rw console=ttyS0 quiet no_timer_check net.ifnames=0' >syslinux.cfg
mkfs.vfat -C boot.img 20480
mcopy -i boot.img root/boot/vmlinuz-* ::vmlinuz
mcopy -i boot.img root/boot/initrd ::initrd
mcopy -i boot.img syslinux.cfg ::
syslinux --install boot.img
rm root/boot/*

root_mib=$(($(du -sm root | cut -f1) * 5 / 4 + 20))
truncate -s $((root_mib + 22))M debian.raw
sgdisk -n 1:1M:+20M -A 1:set:2 -n "2:21M:+${root_mib}M" debian.raw
dd if=boot.img of=debian.raw bs=1M seek=1 conv=notrunc status=none
dd if=/usr/lib/syslinux/mbr/gptmbr.bin of=debian.raw bs=440 count=1 conv=notrunc status=none
mkfs.ext4 -q -L root -d root -E offset=$((21 << 20)) debian.raw "${root_mib}M"
sha256sum debian.raw >debian.raw.sha256
rm -r --one-file-system root boot.img syslinux.cfg
