#!/bin/bash
# Builds the real ironic-python-agent ramdisk from Debian trixie packages, in the current directory:
# ipa.kernel, ipa.initramfs, and for disk.sh that kernel's modules/ and busybox-static.
set -euo pipefail
recipes=$(dirname "$(readlink -f "$0")")

# The agent's own Depends add 800 MB, so it is unpacked over just what it uses.
packages=(
  busybox udev kmod iproute2 mount fdisk procps psmisc gdisk parted dosfstools e2fsprogs efibootmgr
  dmidecode lshw pciutils hdparm ethtool mdadm qemu-utils bsdextrautils ca-certificates
  python3-{cheroot,cryptography,pbr,pint,psutil,pyudev,requests,stevedore,tenacity,tooz,werkzeug,zeroconf}
  python3-oslo.{concurrency,config,log,service,utils}
)

mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Label: Debian' | sed -n 1p)
if [[ -z $mirror ]]; then
  echo "apt knows no Debian mirror. Check its sources, and run apt-get update." >&2
  exit 1
fi

RECIPES=$recipes mmdebstrap --variant=apt --include="${packages[*]}" \
  --dpkgopt=force-unsafe-io --dpkgopt='path-exclude=/usr/share/'{doc,man,locale}'/*' \
  --aptopt="$(apt-config dump Acquire::Check-Valid-Until Acquire::Check-Date; echo //)" \
  --customize-hook='chroot "$1" sh -e <"$RECIPES/ramdisk-unpack.sh"' trixie root "$mirror"

mv root/ipa.kernel root/busybox-static .
cp -a root/usr/lib/modules modules
install "$recipes/ramdisk-init.sh" root/init
install "$recipes/ramdisk-lease.sh" root/etc/lease.sh
: >root/etc/resolv.conf
printf '[mdns]\nuse_mdns = false\n' >root/etc/ipa.conf

(
  cd root
  find . \( -path ./var/cache/apt -o -path ./var/lib/apt -o -path ./usr/share/ieee-data \
    -o -name 'hwdb*' -o -name locale-data -o -name tests \) -prune -o -print | cpio --quiet -o -H newc
) | zstd -q >ipa.initramfs
rm -rf --one-file-system root
