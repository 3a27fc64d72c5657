"""Turns a run that stestr has stored into JSON: tempest-outcomes.py STREAM OUTPUT."""
import json
import sys

import subunit
import testtools

RESULTS = {"success": "passed", "xfail": "passed", "skip": "skipped"}
outcomes = []


def record(test):
    details = test["details"].items()
    reasons = [text.as_text() for name, text in details if name.startswith(("reason", "traceback"))]
    outcomes.append({
        "test": test["id"],
        "result": RESULTS.get(test["status"], "failed"),
        "reason": "\n".join(reasons).strip(),
    })


collector = testtools.ExtendedToStreamDecorator(testtools.StreamToDict(record))
collector.startTestRun()
with open(sys.argv[1], "rb") as stream:
    subunit.ProtocolTestCase(stream).run(collector)
collector.stopTestRun()
with open(sys.argv[2], "w") as output:
    json.dump(outcomes, output)
