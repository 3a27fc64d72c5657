# Runs in the ramdisk's chroot: unpacks the agent, the kernel with its drivers, and the ISO's boot loaders.
# It must leave the rest of /tmp alone: without its apt config there, mmdebstrap cleans the host's apt lists.
set -euo pipefail
work=$(mktemp -d)
chown _apt "$work"
cd "$work"

loaders=(systemd-boot-efi)
[[ $ARCHITECTURE != amd64 ]] || loaders+=(isolinux syslinux-common)
mapfile -t kernel < <(
  apt-cache depends --recurse --important "linux-image-$ARCHITECTURE" | grep -E '^linux-(image|binary|modules)-[0-9]'
)
apt-get download ironic-python-agent "${loaders[@]}" "${kernel[@]}"

dpkg-deb --fsys-tarfile ironic-python-agent_*.deb | tar -x --keep-directory-symlink -C /
py3compile /usr/lib/python3/dist-packages/ironic_python_agent

for package in "${loaders[@]}" "${kernel[@]}"; do dpkg -x "$package"_*.deb files; done
mkdir /loaders
find files \( -name 'systemd-boot*.efi' -o -name isolinux.bin -o -name ldlinux.c32 \) -exec cp -t /loaders {} +
cp "$(find files -name 'vmlinuz*' -type f -print -quit)" /ipa.kernel

# Patterns for paths under the kernel's modules. What those depend on comes too.
wanted=(
  '^kernel/(lib|crypto)/' '/(fat|nls|isofs|efivarfs|ext4|virtio|ipmi|8021q|bonding)/'
  '/(loop|md-mod|raid[0-9]+|virtio_(blk|net|scsi)|virtio-rng|ahci|ata_piix|s[dr]_mod|nvme|e1000e?)\.ko'
)
[[ $VM_ONLY ]] || wanted+=(
  '^kernel/(arch|block)/' '^kernel/fs/(xfs|btrfs|udf|overlayfs|squashfs)/'
  '^kernel/drivers/(acpi|ata|block|bus|cdrom|char|crypto|dma|edac|firmware|hid|hv|iommu|md|message|mmc)/'
  '^kernel/drivers/(nvdimm|nvme|pci|phy|rtc|scsi|ufs|usb/(core|dwc3|host|storage)|input/(keyboard|serio))/'
  '^kernel/drivers/(net/(ethernet|hyperv|mdio|pcs|phy|usb|vmxnet3)|infiniband/(hw|ulp/ipoib))/'
)
release=$(ls files/usr/lib/modules)
modules=/usr/lib/modules/$release
depmod -b files/usr "$release"
mkdir -p "$modules"
cd "files$modules"
cp modules.{builtin,builtin.modinfo,order} "$modules"
cut -d: -f1 modules.dep | grep -E "${wanted[@]/#/-e}" | sed 's/$/:/' | grep -F -f - modules.dep |
  tr -s ': ' '\n' | sort -u | xargs cp --parents -t "$modules"
depmod "$release"

# These make folders in /dev/disk/by-path, at which the agent stops reading it, so no by_path hint would match.
sed -i '\|by-path/$env{ID_PATH}-part/|d' /usr/lib/udev/rules.d/60-persistent-storage.rules

for applet in poweroff reboot; do ln -sf ../bin/busybox "/usr/sbin/$applet"; done
# It has no password, and so no login, until the agent writes one.
useradd --create-home --shell /bin/bash rescue
echo 'rescue ALL=(ALL) NOPASSWD: ALL' >/etc/sudoers.d/rescue
chmod 440 /etc/sudoers.d/rescue
mkdir -p -m 700 /etc/ipa-rescue-config

cd /
rm -rf --one-file-system "$work"
