#!/bin/bash
# Builds a Debian unstable root with the given packages, in the current directory.
# Only unstable has the releases that Rackwire follows.
set -euo pipefail

mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Label: Debian' | sed -n 1p)
if [[ -z $mirror ]]; then
  echo "apt knows no Debian mirror. Check its sources, and run apt-get update." >&2
  exit 1
fi

mmdebstrap --variant=apt --include="$*" \
  --dpkgopt=force-unsafe-io --dpkgopt='path-exclude=/usr/share/'{doc,man,locale}'/*' \
  --aptopt="$(apt-config dump Acquire::Check-Valid-Until Acquire::Check-Date; echo //)" \
  sid . "$mirror"
