#!/bin/bash
# OpenTofu applies topology.tf, plans no change, and destroys it.
set -euxo pipefail
sources=$(dirname "$0")
if [[ ! -x opentofu/bin/tofu ]]; then
  echo "opentofu and terraform-provider-openstack are missing: micromamba did not install them from conda-forge." >&2
  exit 1
fi
cd opentofu
cp "$sources/topology.tf" .
export TF_CLI_ARGS=-no-color TF_INPUT=0

bin/tofu init -plugin-dir plugins
before=$(python3 "$sources/inventory.py")
bin/tofu apply -auto-approve
bin/tofu plan -detailed-exitcode
bin/tofu destroy -auto-approve
after=$(python3 "$sources/inventory.py")
[[ $after == "$before" ]]
