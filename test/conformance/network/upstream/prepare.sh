#!/bin/bash
# Starts the real Neutron's MariaDB, with its state in the current directory. Arguments go to mariadbd.
set -euo pipefail

here=$(dirname "$0")
bash "$here/../../mariadb.sh" neutron "$@"
neutron-db-manage --config-file "$here/neutron.conf" upgrade heads

# Without the filter that checks tokens, Neutron believes the headers which that filter would have set.
sed '/^keystone = /s/ authtoken / /' /etc/neutron/api-paste.ini >api-paste.ini
