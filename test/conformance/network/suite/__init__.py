"""The network API tests of tempest itself and of neutron-tempest-plugin, without their scenarios."""
import os
import types
import unittest

import neutron_tempest_plugin.api
import tempest.api.network
from tempest.lib.services.network import subnets_client

# Debian's tempest sleeps ten seconds before it deletes a subnet, for the ports of servers. There are none.
subnets_client.time = types.SimpleNamespace(sleep=lambda seconds: None)


def load_tests(loader, tests, pattern):
    top = os.path.dirname(tempest.__path__[0])
    for package in tempest.api.network, neutron_tempest_plugin.api:
        tests.addTests(unittest.TestLoader().discover(package.__path__[0], top_level_dir=top))
    return tests
