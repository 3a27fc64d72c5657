# Runs in the ramdisk's chroot: unpacks the agent, the kernel, and the modules that a QEMU machine needs.
# It must leave the rest of /tmp alone: without its apt config there, mmdebstrap cleans the host's apt lists.
work=$(mktemp -d)
cd "$work"
apt-get download ironic-python-agent busybox-static \
  $(apt-cache depends --recurse --important linux-image-amd64 | grep -E '^linux-(image|binary|modules)-[0-9]')
dpkg-deb --fsys-tarfile ironic-python-agent*.deb | tar -x --keep-directory-symlink -C /
py3compile /usr/lib/python3/dist-packages/ironic_python_agent

dpkg -x busybox-static*.deb static
cp static/usr/bin/busybox /busybox-static

for package in linux-*.deb; do dpkg -x "$package" kernel; done
release=$(ls kernel/usr/lib/modules)
cp "$(find kernel -name 'vmlinuz*' -type f | head -1)" /ipa.kernel
mkdir -p "/usr/lib/modules/$release"
cd "kernel/usr/lib/modules/$release"
find kernel -type f |
  grep -E '^kernel/(lib|crypto)/|/(fat|nls|isofs|cdrom|efivarfs|ext4|jbd2|virtio|ipmi)/|/(mbcache|loop|virtio_(blk|net)|(net_)?failover)\.ko' |
  xargs cp --parents -t "/usr/lib/modules/$release"
depmod "$release"
rm -rf "$work"
