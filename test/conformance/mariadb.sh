#!/bin/bash
# mariadb.sh NAME [OPTION...]
# Starts MariaDB in the current directory, with a database, a user and a password that are all NAME.
set -euo pipefail

name=$1
shift
export TMPDIR=$PWD

mariadb-install-db --no-defaults --datadir="$PWD/mysql" --skip-test-db --skip-name-resolve
mariadbd --no-defaults --user=root --datadir="$PWD/mysql" --socket="$PWD/mysql.sock" \
  --bind-address=127.0.0.1 --skip-name-resolve "$@" &
until mariadb-admin --no-defaults --socket="$PWD/mysql.sock" status 2>/dev/null; do
  kill -0 $!
  sleep 0.2
done
mariadb --no-defaults --socket="$PWD/mysql.sock" -e "CREATE DATABASE $name CHARACTER SET utf8;
  GRANT ALL ON $name.* TO $name@'127.0.0.1' IDENTIFIED BY '$name'"
