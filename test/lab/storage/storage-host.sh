#!/bin/bash
# Builds a host with LVM and DRBD from Debian bookworm packages, in the current directory: vmlinuz and initrd.
set -euo pipefail
recipes=$(dirname "$(readlink -f "$0")")

mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Label: Debian' | sed -n 1p)
mmdebstrap --variant=extract --include=busybox-static,drbd-utils,libc-bin,linux-image-amd64,lvm2 \
  --aptopt="$(apt-config dump Acquire::Check-Valid-Until Acquire::Check-Date; echo //)" bookworm full "$mirror"

version=$(ls full/lib/modules)
mv "full/boot/vmlinuz-$version" vmlinuz
mkdir -p root/{bin,dev,etc/lvm,modules,proc,run/lock,sbin,sys,tmp,var/lib/drbd}
ln -s /run/lock root/var/lock
install full/bin/busybox root/bin/
install "$recipes/storage-host-init.sh" root/init

# Only these programs and their libraries, since emulation makes every megabyte slow to unpack.
install full/sbin/{lvm,drbdmeta} root/sbin/
install full/lib/drbd/drbdsetup-84 root/sbin/drbdsetup
for program in /sbin/lvm /sbin/drbdmeta /lib/drbd/drbdsetup-84; do
  for library in $(chroot full /lib64/ld-linux-x86-64.so.2 --list $program | grep -o '/[^ ]*'); do
    mkdir -p "root${library%/*}"
    chroot full /bin/busybox cat "$library" >"root$library"
    chmod +x "root$library"
  done
done
for module in $(sed -n 's/^modules="\(.*\)"$/\1/p' root/init); do
  cp "$(find "full/lib/modules/$version" -name "$module.ko")" root/modules/
done

(cd root && find . | cpio --quiet -o -H newc) >initrd
rm -rf --one-file-system full root
