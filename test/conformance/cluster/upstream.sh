#!/bin/bash
# Starts a Ganeti cluster of three virtual nodes, laid out like the fake hosts of `rackwire serve`.
# It runs in the sandbox, whose mounts, network and processes are its own.
#
#   upstream.sh FOLDER PORT USERS_FILE [https]
set -euo pipefail
folder=$1 port=$2 users=$3
[[ ${4:-} == https ]] && tls= || tls=--no-ssl
nodes=(node1 node2 node3)

# A node's powercycle writes here, and would restart the real machine.
[[ ! -e /proc/sysrq-trigger ]] || mount --bind /dev/null /proc/sysrq-trigger
mount -t tmpfs tmpfs /run
mount -t tmpfs -o mode=700 tmpfs /root
mount -t tmpfs tmpfs /srv
os=/srv/ganeti/os/noop
mkdir -p "$folder/files" $os /run/sshd /root/.ssh

hostname node1
ip link add br0 up type bridge
# Ganeti looks for the bridge there.
mount -t sysfs -o ro sysfs /sys
printf '127.0.0.1 localhost\n192.0.2.1 cluster\n' >"$folder/hosts"
for index in "${!nodes[@]}"; do
  ip address add "192.0.2.$((10 + index))/32" dev lo
  echo "192.0.2.$((10 + index)) ${nodes[index]}" >>"$folder/hosts"
done
mount --bind "$folder/hosts" /etc/hosts

# Nodes are added over SSH.
ssh-keygen -q -t rsa -N '' -f /root/.ssh/id_rsa
cp /root/.ssh/id_rsa.pub /root/.ssh/authorized_keys
/usr/sbin/sshd -o UsePAM=no

mend() {
  local module=/etc/ganeti/share/ganeti/$1 copy=$folder/${1##*/}
  sed "$2" "$module" >"$copy"
  mount --bind "$copy" "$module"
}
# Debian's pyOpenSSL no longer has X509Req, of which Ganeti uses only what X509 has too.
mend utils/x509.py 's/crypto\.X509Req()/crypto.X509()/'
# An export expects the node's name in the cluster's certificate, which has a fixed one.
mend impexpd/__init__.py 's/% x509_cert_cn]/% constants.X509_CERT_CN]/'

/usr/lib/ganeti/tools/vcluster-setup -E -N -c ${#nodes[@]} -p 192.0.2 -n lo "$folder"
for node in "${nodes[@]}"; do
  echo "$folder/files" >"$folder/$node/etc/ganeti/file-storage-paths"
  mkdir -p "$folder/$node/var/lib/ganeti/export"
done
echo 20 >$os/ganeti_api_version
touch $os/{variants,parameters}.list
for script in create export import rename verify; do ln -s /usr/bin/true "$os/$script"; done

echo "RAPI_ARGS='$tls --require-authentication -b 127.0.0.1 -p $port'" >>"$folder/node1/etc/default/ganeti"
install -D "$users" "$folder/node1/var/lib/ganeti/rapi/users"

export HOME=/root GANETI_ROOTDIR=$folder/node1 GANETI_HOSTNAME=node1
min=memory-size=4,disk-size=0,disk-count=0,cpu-count=1,nic-count=0,spindle-use=0
max=memory-size=262144,disk-size=1048576,disk-count=16,cpu-count=64,nic-count=8,spindle-use=12
gnt-cluster init --no-etc-hosts --no-ssh-init --master-netdev=lo --enabled-hypervisors=fake \
  --enabled-disk-templates=diskless,file --file-storage-dir="$folder/files" --nic-parameters=link=br0 \
  --default-iallocator=hail --ipolicy-bounds-specs="min:$min/max:$max" cluster
for node in "${nodes[@]:1}"; do gnt-node add --no-ssh-key-check "$node"; done
