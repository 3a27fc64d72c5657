#!/bin/bash
# Builds a tiny guest from Debian bookworm packages, in the current directory: vmlinuz, an initrd that
# mounts the first disk, and in root/ what the OS definition installs there.
set -euo pipefail
recipes=$(dirname "$(readlink -f "$0")")

mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Label: Debian' | sed -n 1p)
mmdebstrap --variant=extract --include=busybox-static,linux-image-cloud-amd64 \
  --aptopt="$(apt-config dump Acquire::Check-Valid-Until Acquire::Check-Date; echo //)" bookworm full "$mirror"

version=$(ls full/lib/modules)
mv "full/boot/vmlinuz-$version" vmlinuz
mkdir -p {early,root}/{bin,dev,mnt,proc,sys} early/modules
install full/bin/busybox early/bin/
install full/bin/busybox root/bin/
install "$recipes/guest-initrd.sh" early/init
install "$recipes/guest-init.sh" root/init
for module in $(sed -n 's/^modules="\(.*\)"$/\1/p' early/init); do
  cp "$(find "full/lib/modules/$version" -name "$module.ko")" early/modules/
done

(cd early && find . | cpio --quiet -o -H newc) >initrd
rm -rf --one-file-system full early
