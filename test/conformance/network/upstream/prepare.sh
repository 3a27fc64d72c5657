#!/bin/bash
# Starts the real Neutron's MariaDB, with its state in the current directory.
set -euo pipefail

here=$(dirname "$0")
export TMPDIR=$PWD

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
