#!/bin/bash
# Starts what the real Neutron needs, with its state in the current directory: OVN's databases, northd and
# MariaDB. There is no chassis, as in a Rackwire with no OVN attached.
set -euo pipefail

here=$(dirname "$0")
export OVS_RUNDIR=$PWD OVN_RUNDIR=$PWD TMPDIR=$PWD

for db in nb:6641 sb:6642; do
  name=${db%:*}
  ovsdb-tool create "$name.db" "/usr/share/ovn/ovn-$name.ovsschema"
  ovsdb-server "$PWD/$name.db" --remote="ptcp:${db#*:}:127.0.0.1" --detach --log-file="$PWD/$name.log"
  "ovn-${name}ctl" --db="tcp:127.0.0.1:${db#*:}" init
done
ovn-northd --ovnnb-db=tcp:127.0.0.1:6641 --ovnsb-db=tcp:127.0.0.1:6642 --detach --log-file="$PWD/northd.log"

mariadb-install-db --no-defaults --datadir="$PWD/mysql" --skip-test-db --skip-name-resolve
mariadbd --no-defaults --user=root --datadir="$PWD/mysql" --socket="$PWD/mysql.sock" \
  --bind-address=127.0.0.1 --skip-name-resolve --innodb-flush-log-at-trx-commit=0 &
until mariadb-admin --no-defaults --socket="$PWD/mysql.sock" status 2>/dev/null; do
  kill -0 $!
  sleep 0.5
done
mariadb --no-defaults --socket="$PWD/mysql.sock" -e "CREATE DATABASE neutron CHARACTER SET utf8;
  GRANT ALL ON neutron.* TO neutron@'127.0.0.1' IDENTIFIED BY 'neutron'"
neutron-db-manage --config-file "$here/neutron.conf" upgrade heads

# Without the filter that checks tokens, Neutron believes the headers which that filter would have set.
sed '/^keystone = /s/ authtoken / /' /etc/neutron/api-paste.ini >api-paste.ini
