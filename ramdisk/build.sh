#!/bin/bash
# Builds ipa.kernel, ipa.initramfs and loaders/ in the current directory. `rackwire ramdisk build` runs it
# in mount and PID namespaces of its own, with SUITE, ARCHITECTURE, MIRROR, EXTRA_PACKAGES, SSH_KEYS,
# FIRMWARE and VM_ONLY in the environment. An empty one is off.
set -euo pipefail
umask 022
RECIPE=$(dirname "$(readlink -f "$0")")
export RECIPE

# The agent's own Depends add 800 MB, so it is unpacked over just what it uses.
packages=(
  busybox-static udev kmod iproute2 mount fdisk procps psmisc gdisk parted dosfstools e2fsprogs efibootmgr
  dmidecode lshw pciutils hdparm ethtool mdadm qemu-utils bsdextrautils util-linux-extra file ca-certificates
  openssh-server sudo login passwd
  python3-{cheroot,cryptography,pbr,pint,psutil,pyudev,requests,stevedore,tenacity,tooz,werkzeug,zeroconf}
  python3-oslo.{concurrency,config,log,service,utils}
)
components=main
[[ $VM_ONLY ]] || packages+=(ipmitool nvme-cli smartmontools open-iscsi lvm2 xfsprogs chrony)
if [[ $FIRMWARE ]]; then
  components+=,non-free-firmware
  packages+=(firmware-{bnx2,bnx2x,cavium,intel-misc,misc-nonfree,myricom,netxen,qlogic,realtek})
fi

mmdebstrap --mode=root --variant=apt --architectures="$ARCHITECTURE" --components="$components" \
  --include="${packages[*]} $EXTRA_PACKAGES" \
  --dpkgopt=force-unsafe-io --dpkgopt='path-exclude=/usr/share/'{doc,man,locale}'/*' \
  --aptopt="$(apt-config dump Acquire::Check-Valid-Until Acquire::Check-Date Acquire::http{,s}::Proxy; echo //)" \
  --customize-hook='chroot "$1" bash <"$RECIPE/unpack.sh"' "$SUITE" root ${MIRROR:+"$MIRROR"} </dev/null

mv root/ipa.kernel root/loaders .
cp -r "$RECIPE/overlay/." root
# A package manager may have dropped the modes.
chmod 755 root/init root/usr/lib/ramdisk/*
[[ -z $SSH_KEYS ]] || install -D -m 600 <(echo "$SSH_KEYS") root/root/.ssh/authorized_keys

# What the packages learned of this host, and keys that every machine would share.
rm -f root/etc/{resolv.conf,hostname,mdadm/mdadm.conf,nvme/host{id,nqn},iscsi/initiatorname.iscsi,ssh/ssh_host_*}

(
  cd root
  find . -xdev \( -path ./etc/apt -o -path ./var/cache/apt -o -path ./var/lib/apt -o -path ./usr/share/ieee-data \
    -o -name 'hwdb*' -o -name '*locale*data' -o -path './usr/lib/python3*/tests' \) -prune -o -print0 |
    cpio --quiet --null -o -H newc
) | zstd -q >ipa.initramfs
